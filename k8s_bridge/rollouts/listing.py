"""Lists ChangePolicies and Approvals live, and records in the policy cache if that is refused."""

from collections.abc import Iterable

import structlog

from cluster_model.frontends.metadata import uid_of
from cluster_model.wire import Json
from k8s_bridge.kinds import APPROVAL, CHANGE_POLICY
from k8s_bridge.manager import Manager
from k8s_bridge.runtime.store import Store
from k8s_bridge.runtime.work_queue import TransientError
from plumbing.kube import KubeError

log = structlog.get_logger()


async def read_policies(manager: Manager) -> bool:
    """Updates the store's policies. Returns whether their CRD is installed."""
    cached, error = manager.store.all(CHANGE_POLICY), ""
    try:
        listed = await manager.client.read_all(CHANGE_POLICY, [None])
    except (KubeError, TransientError) as failure:
        if _is_outage(failure):
            raise
        # With no CRD there is no policy, whatever the bridge's role allows.
        has_crd = await manager.client.serves(CHANGE_POLICY)
        if has_crd and not isinstance(failure, KubeError):
            raise  # The CRD has only just been installed.
        if has_crd or cached:
            error = _with_fix(failure)
    else:
        has_crd = True
        _replace_policies(manager.store, cached, listed)
    if error != manager.policies.error:
        if error:
            log.warning("Change policies cannot be read, so gated steps wait", error=error)
        manager.policies.error = error
        manager.fleet_changed.set()
    return has_crd


async def check_approvals(manager: Manager) -> None:
    """Records whether Approvals can be listed. It does not update the store."""
    error = ""
    try:
        await manager.client.read_all(APPROVAL, manager.settings.scopes)
    except (KubeError, TransientError) as failure:
        if _is_outage(failure):
            raise
        error = _with_fix(failure)
    if error != manager.policies.approvals_error:
        manager.policies.approvals_error = error
        manager.fleet_changed.set()


def _replace_policies(store: Store, cached: Iterable[Json], listed: list[Json]) -> None:
    """Stores the list. `cached` is from before the request, so a newer policy is kept."""
    for obj in listed:
        store.upsert(CHANGE_POLICY, obj)
    uids = set(map(uid_of, listed))
    for obj in cached:
        if uid_of(obj) not in uids:
            store.tombstone(obj)


def _with_fix(failure: Exception) -> str:
    return f"{failure}. Install aksflow's current CRDs and roles"


def _is_outage(failure: Exception) -> bool:
    """False for a refusal, and for a kind that the API server does not have."""
    cause = failure.__cause__
    lacks_crd = isinstance(cause, KubeError) and cause.reason == "NotServed"
    return not isinstance(failure, KubeError) and not lacks_crd
