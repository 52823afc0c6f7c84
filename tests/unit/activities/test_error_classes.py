"""How errors from ARM and Entra ID are classified."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cluster_model.arm.errors import classify, classify_entra, classify_operation, means_absent
from cluster_model.arm.redaction import MESSAGE_LIMIT, sanitize
from cluster_model.contract.failure import ErrorClass

CONFLICT, TRANSIENT, SLOW_RETRY, NEEDS_OPERATOR, INVALID_SPEC = ErrorClass


@pytest.mark.parametrize("wrapped", [True, False])
@pytest.mark.parametrize(
    ("status", "code", "error_class"),
    [
        (409, "AnotherOperationInProgress", CONFLICT),
        (409, "EtagMismatch", CONFLICT),
        (412, "PreconditionFailed", CONFLICT),
        (429, "Throttled", TRANSIENT),
        (429, "OperationNotAllowed", TRANSIENT),
        (503, "QuotaExceeded", TRANSIENT),
        (400, "PrincipalNotFound", TRANSIENT),
        (409, "ResourceGroupBeingDeleted", TRANSIENT),
        (403, "AuthorizationFailed", SLOW_RETRY),
        (400, "InUseSubnetCannotBeDeleted", SLOW_RETRY),
        (404, "ParentResourceNotFound", SLOW_RETRY),
        (404, "SubscriptionNotFound", NEEDS_OPERATOR),
        (401, "InvalidAuthenticationToken", NEEDS_OPERATOR),
        (400, "ErrCode_InsufficientVCPUQuota", NEEDS_OPERATOR),
        (403, "RequestDisallowedByPolicy", NEEDS_OPERATOR),
        (409, "MissingSubscriptionRegistration", NEEDS_OPERATOR),
        (409, "NeverSeenBefore", NEEDS_OPERATOR),
        (409, "InvalidResourceGroupLocation", INVALID_SPEC),
        (400, "PropertyChangeNotAllowed", INVALID_SPEC),
        (400, "NeverSeenBefore", INVALID_SPEC),
    ],
)
def test_an_error_reply_is_classified_in_either_format(status, code, error_class, wrapped):
    error = {"code": code, "message": "Because."}
    failure = classify(status, {"error": error} if wrapped else error, "request-1")
    assert (failure.error_class, failure.code, failure.request_id) == (
        error_class,
        code,
        "request-1",
    )
    assert failure.refused == (status < 500)
    assert failure.advice.endswith(".")


@pytest.mark.parametrize(
    ("message", "error_class", "advice"),
    [
        ("There is an in progress upgrade of the cluster", CONFLICT, "Another change"),
        ("A stop operation is in-progress", CONFLICT, "Another change"),
        (
            "Cluster is in Provisioning State(Starting) and Power State(Running)",
            CONFLICT,
            "Another",
        ),
        ("The cluster is not in the Running power state", NEEDS_OPERATOR, "Start the cluster"),
        ("It would exceed the approved cores quota", NEEDS_OPERATOR, "quota"),
        ("Too many requests have been received", TRANSIENT, "limiting"),
        ("The cluster is being deleted", SLOW_RETRY, "deletion"),
        ("Upgrading version 1.31.1 to 1.34.0 is not allowed", INVALID_SPEC, "Kubernetes version"),
        ("There has to be at least one system agent pool", INVALID_SPEC, "System pool"),
        ("No.", NEEDS_OPERATOR, "cause"),
    ],
)
def test_operation_not_allowed_is_classified_by_its_message(message, error_class, advice):
    failure = classify(409, {"code": "OperationNotAllowed", "message": message})
    assert failure.error_class is error_class
    assert advice in failure.advice


@pytest.mark.parametrize(
    ("error", "code", "error_class"),
    [
        ({"code": "AKSOperationPreempted"}, "AKSOperationPreempted", CONFLICT),
        ({"code": "Wrap", "subcode": "AllocationFailed"}, "AllocationFailed", SLOW_RETRY),
        ({"code": "Wrap", "details": [{"code": "SubnetIsFull"}]}, "SubnetIsFull", INVALID_SPEC),
        (
            {"code": "Wrap", "message": 'Status=409 Code="QuotaExceeded"'},
            "QuotaExceeded",
            NEEDS_OPERATOR,
        ),
        (
            {"code": "Wrap", "message": r"{\"code\": \"ScopeLocked\"}"},
            "ScopeLocked",
            NEEDS_OPERATOR,
        ),
        ({"code": "Wrap", "message": "It met PodDrainFailure."}, "PodDrainFailure", NEEDS_OPERATOR),
        ({"code": "Wrap", "message": "It was not throttled."}, "Wrap", SLOW_RETRY),
        (None, "OperationFailed", SLOW_RETRY),
    ],
)
def test_a_failed_operation_reports_its_inner_cause(error, code, error_class):
    failure = classify_operation("Failed", error)
    assert (failure.code, failure.error_class, failure.refused) == (code, error_class, False)


@pytest.mark.parametrize(
    ("status", "body", "absent"),
    [
        (404, {"error": {"code": "ResourceNotFound"}}, True),
        (404, {"error": {"code": "ResourceGroupNotFound"}}, True),
        (404, {"code": "NotFound", "subcode": "GetAgentPool_NotFound"}, True),
        (404, {"error": {"code": "SubscriptionNotFound"}}, False),
        (404, None, False),
        (404, {"message": "NotFound"}, False),
        (500, {"code": "NotFound"}, False),
    ],
)
def test_only_a_definite_404_means_absent(status, body, absent):
    assert means_absent(status, body) == absent


@pytest.mark.parametrize(
    ("status", "body", "absent"),
    [
        (404, {"error": {"code": "EntityNotFound"}}, True),
        (404, {"code": "MaintenanceConfigurationNotFound"}, True),
        (404, {"error": {"code": "SubscriptionNotFound"}}, False),
        (404, {"error": {"code": "InvalidResourceType"}}, False),
        (404, None, False),
        (400, {"code": "EntityNotFound"}, False),
    ],
)
def test_an_unknown_code_means_absent_only_where_that_is_asked_for(status, body, absent):
    assert means_absent(status, body, any_code=True) == absent
    assert not means_absent(status, body)


@pytest.mark.parametrize(
    ("status", "error", "error_class"),
    [
        (401, "invalid_client", NEEDS_OPERATOR),
        (400, "temporarily_unavailable", TRANSIENT),
        (429, "invalid_request", TRANSIENT),
        (503, "server_error", TRANSIENT),
    ],
)
def test_entra_errors_are_classified_by_status_and_error(status, error, error_class):
    body = {"error": error, "error_description": "AADSTS7000222: Expired. Trace ID: 1 Time: 2"}
    failure = classify_entra(status, body)
    assert (failure.error_class, failure.code) == (error_class, "AADSTS7000222")
    assert "Trace ID" not in failure.message


@pytest.mark.parametrize(
    "text",
    [
        "token eyJhbGciOiJIUzI1NiJ9.MARKER.c2ln was bad",
        "Authorization: Bearer MARKER0123456789abcdefghij",
        'body {"adminPassword": "MARKER"}',
        "client_secret=MARKER&scope=x",
        "https://store/blob?sv=1&sig=MARKER",
        "proxy http://user:MARKER@proxy:3128 is invalid",
        "-----BEGIN RSA PRIVATE KEY-----\nMARKER\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_secrets_are_redacted_from_messages(text):
    assert "MARKER" not in sanitize(text)


KEYS = st.sampled_from(["error", "code", "subcode", "message", "details"])
LEAVES = st.none() | st.integers() | st.text() | st.just("x" * 5000)
BODIES = st.recursive(LEAVES, lambda x: st.lists(x) | st.dictionaries(KEYS, x), max_leaves=8)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(300, 599), BODIES)
def test_any_body_gives_a_bounded_failure(status, body):
    for failure in classify(status, body), classify_operation("Failed", body):
        assert failure.code
        assert 0 < len(failure.message) <= MESSAGE_LIMIT
