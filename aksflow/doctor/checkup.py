"""Runs the checks in order. One that depends on a failed check is skipped, and the rest go on."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import AsyncExitStack
from dataclasses import replace

from activities.errors import FailureError
from aksflow import azure_access, kube_context, management
from aksflow.doctor import (
    credentials,
    identity,
    installation,
    kubernetes,
    permissions,
    region,
    services,
)
from aksflow.doctor import subscription as subscriptions
from aksflow.doctor.identity import Login
from aksflow.doctor.installation import Installation, UnknownInstallation
from aksflow.doctor.request import Request
from aksflow.doctor.results import Check, Result, Status, skipped
from aksflow.doctor.session import Session, describe, explain_sign_in
from aksflow.management import Management
from cluster_model.frontends.metadata import text
from cluster_model.wire import Json
from plumbing.errors import UserError
from plumbing.kube import KubeError


async def run(
    request: Request, areas: Collection[str], report: Callable[[Check], None] | None = None
) -> list[Check]:
    """Returns the checks of the areas, and reports each as soon as it is done."""
    checks = []
    async with AsyncExitStack() as stack:
        async for check in _checks(request, areas, stack):
            checks.append(check)
            if report:
                report(check)
    return checks


async def _checks(
    request: Request, areas: Collection[str], stack: AsyncExitStack
) -> AsyncIterator[Check]:
    cluster = None
    release: Installation | UnknownInstallation | None = None
    # With only these flags, the command also runs in the worker's pod, which has few rights.
    if set(areas) != {"azure"} or request.identity or request.credential:
        result, cluster = await _connect(request, stack)
        if "kubernetes" in areas or cluster is None:
            yield Check("Kubernetes", result)
        if "kubernetes" in areas:
            api = await kubernetes.check_api(cluster, request) if cluster else _needs("Kubernetes")
            yield Check("CRDs", api)
        if "kubernetes" in areas and request.self_managed:
            providers = await kubernetes.check_cluster_api(cluster, request) if cluster else None
            yield Check("Cluster API", providers or _needs("Kubernetes"))
        release = (
            await installation.find(cluster)
            if cluster
            else UnknownInstallation("Kubernetes is out of reach")
        )
    if "services" in areas:
        namespace = kube_context.namespace_for(request.target)
        async for check in services.check(request, release, namespace):
            yield check
    if "azure" in areas:
        if request.credential:
            login = await credentials.resolve(request, cluster, release)
            request = replace(request, subscription=login.subscription or request.subscription)
        else:
            if isinstance(release, Installation) and not request.subscription:
                request = replace(request, subscription=release.policy.default_subscription)
            login = await identity.resolve(request, cluster, release)
        yield Check("Identity", login.result)

        async def read_secret(namespace: str, name: str) -> Json | None:
            return login.secret

        azure = await stack.enter_async_context(azure_access.connect(read_secret))
        async for check in _azure_checks(Session(azure, login.credential, request), login):
            yield check


async def _connect(request: Request, stack: AsyncExitStack) -> tuple[Result, Management | None]:
    try:
        cluster = await stack.enter_async_context(management.connect(request.target))
        version = await cluster.call(cluster.kube.request("GET", "/version"))
    except (UserError, KubeError) as error:
        return kubernetes.unreachable(error), None
    return kubernetes.judge_version(cluster.kube.server, text(version, "gitVersion")), cluster


async def _azure_checks(session: Session, login: Login) -> AsyncIterator[Check]:
    of_roles, of_subscription = _role_checks(session.request), _subscription_checks(session.request)
    try:
        signed_in = await session.sign_in()
    except FailureError as error:
        signed_in = explain_sign_in(session.request, login.credential, error)
    yield Check("Sign-in", login.sign_in_result or signed_in)
    if signed_in.status is Status.FAILED:
        # Other checks can do with the user's own login.
        advice = ["az login"] if login.sign_in_result else []
        yield Check("Subscription", skipped("Needs a sign-in.", *advice))
        for name in (*of_roles, *of_subscription):
            yield Check(name, _needs("a sign-in"))
        return

    subscription = await subscriptions.check_subscription(
        session, as_identity=not login.sign_in_result
    )
    yield Check("Subscription", subscription)
    if subscription.status is Status.FAILED:
        for name in (*of_roles, *of_subscription):
            yield Check(name, _needs("the subscription"))
        return

    if login.sign_in_result:
        results = dict.fromkeys(of_roles, _needs("a sign-in as the identity"))
    else:
        results = await _check_roles(session)
    for name in of_roles:
        yield Check(name, results.get(name) or _needs("the permissions"))
    for name, check in of_subscription.items():
        yield Check(name, await _or_skipped(check(session)))


def _role_checks(request: Request) -> list[str]:
    """Returns the names of the checks that depend on the identity's roles."""
    if request.self_managed:
        return ["Permissions", "Node roles"]
    return ["Permissions", "Subnet access", *(["Entries"] if request.entries else [])]


def _subscription_checks(request: Request) -> dict[str, Callable[[Session], Awaitable[Result]]]:
    """Returns the checks that anyone who can read the subscription can make, by name."""
    version = {} if request.self_managed else {"Version": region.check_version}
    return {"Providers": subscriptions.check_providers, **version, "Quota": region.check_quota}


async def _check_roles(session: Session) -> dict[str, Result]:
    """Returns the results by name. If the roles cannot be read, only Permissions has one."""
    try:
        subscription, group = await permissions.read(session)
    except FailureError as error:
        return {"Permissions": skipped(describe(error))}
    principal, request, scope = session.principal, session.request, group or subscription
    needs = permissions.SELF_MANAGED if request.self_managed else permissions.AKS
    return {
        "Permissions": permissions.judge_permissions(
            principal, subscription, group, request.group, needs
        ),
        "Subnet access": permissions.judge_subnet_access(principal, scope),
        "Node roles": permissions.judge_node_roles(principal, scope),
        "Entries": permissions.judge_entries(principal, scope, request.resource_types),
    }


async def _or_skipped(check: Awaitable[Result]) -> Result:
    try:
        return await check
    except FailureError as error:
        return skipped(describe(error))


def _needs(what: str) -> Result:
    return skipped(f"Needs {what}.")
