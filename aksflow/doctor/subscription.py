"""Checks that the subscription is enabled, and that its resource providers are registered."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus

from activities.arm import api_versions
from activities.arm.routes import Service
from activities.errors import FailureError
from aksflow.doctor.results import Result, command, failed, passed, skipped, warning
from aksflow.doctor.session import Session, describe, unanswered
from cluster_model.wire import Json

PROVIDERS = ("Microsoft.ContainerService", "Microsoft.Network", "Microsoft.Compute")
_BUILT_IN = "Microsoft.Authorization"
"""Every subscription has it."""
_API_VERSIONS = {
    "Microsoft.ContainerService/managedClusters": Service.AKS.api_version,
    "Microsoft.Network/virtualNetworks": Service.NETWORK.api_version,
}
_CHOOSE = ("az account list --output table", "export AZURE_SUBSCRIPTION_ID=ID")


async def check_subscription(session: Session, *, as_identity: bool) -> Result:
    if not session.request.subscription:
        return failed("None is given. Pass --subscription, or set the variable.", *_CHOOSE)
    try:
        return judge_subscription(session.request.subscription, await session.get("", "2022-12-01"))
    except FailureError as error:
        if error.is_transient:
            return unanswered(error)
        if error.status == HTTPStatus.FORBIDDEN:  # A custom role need not allow this read.
            return skipped(describe(error))
        if not as_identity:
            return skipped(f"Your own login cannot read it. {describe(error)}")
        # To a principal that has no role in a subscription, ARM says that it does not exist.
        return failed(
            f"{describe(error)} Check the ID, and that the identity has a role in it.",
            *_CHOOSE,
            session.principal.assign("Contributor", session.scope),
        )


def judge_subscription(subscription: str, body: Json) -> Result:
    subject, state = f"{body.get('displayName')} ({subscription})", body.get("state")
    if state in ("Enabled", "PastDue"):
        return passed(subject)
    message = f"{subject} is {state}, and allows no writes. Reactivate it, or choose another."
    return failed(message, *_CHOOSE)


async def check_providers(session: Session) -> Result:
    of_entries = (each.partition("/")[0] for each in session.request.resource_types)
    usual = PROVIDERS[1:] if session.request.self_managed else PROVIDERS
    names = dict.fromkeys((*usual, *(each for each in of_entries if each != _BUILT_IN)))
    bodies = {name: await session.get(f"/providers/{name}") for name in names}
    return judge_providers(
        session.request.subscription, bodies, session.azure.settings.max_api_versions
    )


def judge_providers(
    subscription: str, providers: Mapping[str, Json], limits: Sequence[str] = ()
) -> Result:
    def az(verb: str, name: str, *flags: str) -> str:
        words = ("--namespace", name, "--subscription", subscription, *flags)
        return command("az", "provider", verb, *words)

    states = {name: body.get("registrationState") for name, body in providers.items()}
    if absent := [name for name, state in states.items() if state != "Registered"]:
        return failed(
            " ".join(f"{name} is {states[name]}." for name in absent),
            *(az("register", name, "--wait") for name in absent),
        )
    for full_name, newest in _API_VERSIONS.items():
        name, _, kind = full_name.partition("/")
        wanted = api_versions.lowered_version(name, newest, limits)
        for listed in providers.get(name, {}).get("resourceTypes") or ():
            if (
                listed["resourceType"].lower() == kind.lower()
                and wanted not in listed["apiVersions"]
            ):
                query = f"resourceTypes[?resourceType=='{kind}'].apiVersions"
                return warning(
                    f"This cloud does not list api-version {wanted} of {full_name}, and may "
                    "refuse aksflow's calls. Give the worker and this command "
                    f"AKSFLOW_MAX_API_VERSIONS={name}=VERSION, with the newest that this lists:",
                    az("show", name, "--query", query),
                )
    return passed(f"Registered: {', '.join(providers)}")
