"""Decides when a field that comes from a Secret is written again.

Azure never shows such a value, and the planner never sees it. So it compares the Secret's version
with the one in the ledger. That version also changes with the Secret's metadata, and in a restore.
"""

import shlex

from cluster_model.arm.diff import Change
from cluster_model.contract.declared import Resource, SecretInput
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, stalled
from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.resources.paths import from_id, parse, show, to_id
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.transition_table import ANY_OTHER
from cluster_model.resources.transitions import Effect, Transition
from cluster_model.wire import Json, digest

_PRINCIPAL = to_id(parse("properties.servicePrincipalProfile.secret"))
"""A PUT cannot change it."""
_PASSWORD = to_id(parse("properties.windowsProfile.adminPassword"))
_REIMAGES_WINDOWS = Transition("windowsProfile.adminPassword", Effect.ROLLS_NODES, "windows-faq")


def assume_sent(ctx: PlanBuilder, resource: Resource) -> None:
    """Records that Azure has the present values, for a resource that is created or adopted."""
    if resource.secrets or ctx.entry(resource.ref).secrets:
        ctx.record(resource.ref, secrets=resource.secrets, retry=digest(ctx.spec.retry, 8))


def record_changes(ctx: PlanBuilder, resource: Resource) -> list[Change]:
    """Records the versions that need no write, and returns a change for each that does."""
    ref, entry = resource.ref, ctx.entry(resource.ref)
    if not (resource.secrets or entry.secrets):
        return []
    sent, retry = {each.path: each for each in entry.secrets}, digest(ctx.spec.retry, 8)
    changes: list[Change] = []
    for wanted in resource.secrets:
        last, row = sent.get(wanted.path), _transition(ctx, ref, wanted)
        is_disruptive = wanted.path == _PRINCIPAL or row.effect is Effect.ROLLS_NODES
        if last and _is_same(last, wanted):
            continue
        if last and is_disruptive and _is_restored(last, wanted):
            sent[wanted.path] = wanted
            _announce_restore(ctx, ref, wanted)
        elif wanted.path != _PRINCIPAL:
            have = _describe(last) if last else None
            changes.append(Change(from_id(wanted.path), _describe(wanted), have, transition=row))
        elif entry.retry != retry:
            sent[wanted.path] = wanted
    for path in sorted(sent.keys() - {each.path for each in resource.secrets}):
        if ref.type.echoed:
            del sent[path]  # Azure keeps it.
        else:
            changes.append(Change(from_id(path), None, _describe(sent[path])))
    ctx.record(ref, secrets=tuple(sent.values()), retry=retry)
    return changes


def refusal(ctx: PlanBuilder, ref: Ref) -> Blocker:
    """Stalls while a service principal, or its Secret, is not what Azure is known to have."""
    resource = ctx.declared.get(ref.key)
    if resource and (blocker := _other_principal(resource, ctx.body(ref))):
        return blocker
    for wanted in resource.secrets if resource else ():
        if wanted.path == _PRINCIPAL and not any(
            _is_same(last, wanted) for last in ctx.entry(ref).secrets
        ):
            return stalled(
                "SecretNotApplied",
                f"Secret {wanted.secret.name} has changed, and AKS takes no new service principal "
                f"secret in a write to the {ref}. If the value is new, run `{_reset_command(ref)} "
                "--service-principal ID --client-secret VALUE`, which reimages every node. Then, "
                "or if Azure has the value already, run `aksflow retry`.",
            )
    return None


def _other_principal(resource: Resource, body: Json | None) -> Blocker:
    """Stalls if the declared service principal is not the one that Azure shows.

    With a managed identity, Azure shows the client ID `msi` whatever it was sent.
    """
    ref, field = resource.ref, ("servicePrincipalProfile", "clientId")
    want, have = (str(live.prop(each, *field) or "") for each in (resource.initial, body))
    has_identity = dig(resource.body, "identity", "type") not in (None, "None")
    if has_identity or not have or want.lower() in ("", "msi", have.lower()):
        return None
    if have.lower() == "msi":
        fix = "It has a managed identity, and cannot go back. Remove servicePrincipalProfile."
    else:
        fix = (
            f"Set it to {have}, or run `{_reset_command(ref)} --service-principal "
            f"{shlex.quote(want)} --client-secret VALUE`, which reimages every node, and then "
            "`aksflow retry`."
        )
    return stalled(
        "ServicePrincipalDiffers",
        f"AKS takes no new servicePrincipalProfile.clientId in a write to the {ref}. {fix}",
    )


def _reset_command(ref: Ref) -> str:
    return shlex.join(
        [
            *("az", "aks", "update-credentials", "--subscription", ref.subscription),
            *("--resource-group", ref.group, "--name", ref.name),
            "--reset-service-principal",
        ]
    )


def _transition(ctx: PlanBuilder, cluster: Ref, wanted: SecretInput) -> Transition:
    pools = ctx.state.children(cluster, Kind.POOL).values() if wanted.path == _PASSWORD else ()
    has_windows = any(str(live.prop(pool, "osType")).lower() == "windows" for pool in pools)
    return _REIMAGES_WINDOWS if has_windows else ANY_OTHER


def _is_same(last: SecretInput, wanted: SecretInput) -> bool:
    """Whether the Secret is unchanged, as far as that can be known.

    A Secret in a file has no version, so `aksflow plan` cannot tell that it has changed.
    """
    return last == wanted or (_source(last) == _source(wanted) and not _version(wanted)[0])


def _is_restored(last: SecretInput, wanted: SecretInput) -> bool:
    """Whether the same Secret has come back from a backup, or from another management cluster."""
    (old_uid, old), (uid, new) = _version(last), _version(wanted)
    return _source(last) == _source(wanted) and (uid != old_uid or new < old)


def _announce_restore(ctx: PlanBuilder, ref: Ref, wanted: SecretInput) -> None:
    ctx.emit(
        "SecretNotSent",
        f"Secret {wanted.secret.name} was restored or created anew, so the {ref} keeps its "
        f"{show(from_id(wanted.path))}, and no node is reimaged. If the value is new, update the "
        "Secret in place, as with any annotation.",
    )


def _source(each: SecretInput) -> tuple[str, str, str]:
    return each.path, each.secret.name, each.key


def _version(each: SecretInput) -> tuple[str, int]:
    uid, _, number = each.secret.version.partition("/")
    return uid, int(number) if number.isdecimal() else 0


def _describe(each: SecretInput) -> str:
    key = f" key {each.key}" if each.key else ""
    return f"Secret {each.secret.name}{key} at version {_version(each)[1]}"
