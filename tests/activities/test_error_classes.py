import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cluster_model.arm.errors import (
    MESSAGE_LIMIT,
    classify,
    classify_entra,
    classify_operation,
    means_absent,
    tidy,
)
from cluster_model.contract.failure import ErrorClass

CONFLICT, RETRY, PATIENCE, PERSON, SPEC = ErrorClass


@pytest.mark.parametrize("wrapped", [True, False])
@pytest.mark.parametrize(
    ("status", "code", "error_class"),
    [
        (409, "AnotherOperationInProgress", CONFLICT),
        (409, "EtagMismatch", CONFLICT),
        (412, "PreconditionFailed", CONFLICT),
        (429, "Throttled", RETRY),
        (429, "OperationNotAllowed", RETRY),
        (503, "QuotaExceeded", RETRY),
        (400, "PrincipalNotFound", RETRY),
        (409, "ResourceGroupBeingDeleted", RETRY),
        (403, "AuthorizationFailed", PATIENCE),
        (400, "InUseSubnetCannotBeDeleted", PATIENCE),
        (404, "ParentResourceNotFound", PATIENCE),
        (404, "SubscriptionNotFound", PERSON),
        (401, "InvalidAuthenticationToken", PERSON),
        (400, "ErrCode_InsufficientVCPUQuota", PERSON),
        (403, "RequestDisallowedByPolicy", PERSON),
        (409, "MissingSubscriptionRegistration", PERSON),
        (409, "NeverSeenBefore", PERSON),
        (409, "InvalidResourceGroupLocation", SPEC),
        (400, "PropertyChangeNotAllowed", SPEC),
        (400, "NeverSeenBefore", SPEC),
    ],
)
def test_a_refusal_is_sorted_by_remedy_in_either_shape(status, code, error_class, wrapped):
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
        ("The cluster is not in the Running power state", PERSON, "Start the cluster"),
        ("It would exceed the approved cores quota", PERSON, "quota"),
        ("Too many requests have been received", RETRY, "limiting"),
        ("The cluster is being deleted", PATIENCE, "deletion"),
        ("Upgrading version 1.31.1 to 1.34.0 is not allowed", SPEC, "version"),
        ("There has to be at least one system agent pool", SPEC, "System pool"),
        ("No.", PERSON, "cause"),
    ],
)
def test_operation_not_allowed_is_read_by_its_text(message, error_class, advice):
    failure = classify(409, {"code": "OperationNotAllowed", "message": message})
    assert failure.error_class is error_class
    assert advice in failure.advice


@pytest.mark.parametrize(
    ("error", "code", "error_class"),
    [
        ({"code": "AKSOperationPreempted"}, "AKSOperationPreempted", CONFLICT),
        ({"code": "Wrap", "subcode": "AllocationFailed"}, "AllocationFailed", PATIENCE),
        ({"code": "Wrap", "details": [{"code": "SubnetIsFull"}]}, "SubnetIsFull", SPEC),
        ({"code": "Wrap", "message": 'Status=409 Code="QuotaExceeded"'}, "QuotaExceeded", PERSON),
        ({"code": "Wrap", "message": r"{\"code\": \"ScopeLocked\"}"}, "ScopeLocked", PERSON),
        ({"code": "Wrap", "message": "It met PodDrainFailure."}, "PodDrainFailure", PERSON),
        ({"code": "Wrap", "message": "It was not throttled."}, "Wrap", PATIENCE),
        (None, "OperationFailed", PATIENCE),
    ],
)
def test_a_failed_operation_gives_up_its_real_cause(error, code, error_class):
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
    ("status", "error", "error_class"),
    [
        (401, "invalid_client", PERSON),
        (400, "temporarily_unavailable", RETRY),
        (429, "invalid_request", RETRY),
        (503, "server_error", RETRY),
    ],
)
def test_entra_is_sorted_by_status_and_error(status, error, error_class):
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
def test_secrets_are_taken_out_of_messages(text):
    assert "MARKER" not in tidy(text)


KEYS = st.sampled_from(["error", "code", "subcode", "message", "details"])
LEAVES = st.none() | st.integers() | st.text() | st.just("x" * 5000)
BODIES = st.recursive(LEAVES, lambda x: st.lists(x) | st.dictionaries(KEYS, x), max_leaves=8)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(300, 599), BODIES)
def test_any_body_gives_a_bounded_failure(status, body):
    for failure in classify(status, body), classify_operation("Failed", body):
        assert failure.code
        assert 0 < len(failure.message) <= MESSAGE_LIMIT
