"""Rotates a cluster's certificates, and then renews its kubeconfigs.

The cluster's body does not show that a rotation has happened. Its CA, which is replaced, does.
"""

from cluster_model.contract import calls
from cluster_model.contract.cluster_operations import Target
from cluster_model.engine.planner import read_only
from cluster_model.engine.results import Blocker, Result, in_progress
from cluster_model.engine.steps import Action
from cluster_model.planning.aks import gated_work, outputs
from cluster_model.planning.aks.cluster_operations import records
from cluster_model.planning.aks.cluster_operations.procedure import Procedure
from cluster_model.planning.aks.step_keys import AUTHORITY_KEY
from cluster_model.resources.refs import Kind
from cluster_model.wire import digest


class CertificateRotation(Procedure):
    def describe(self, target: Target) -> str:
        return f"Rotate the certificates of {self._cluster}"

    def _read(self, target: Target) -> str | Result:
        ctx, ref = self._ctx, self._cluster
        found = ctx.cached_result(
            calls.GET_AUTHORITY,
            calls.GetAuthority(access=ctx.access, cluster=ref),
            f"Read the CA of {ref}",
            in_progress("ReadingAzure", f"Reading the CA of {ref}"),
            step_key=AUTHORITY_KEY,
            # It must be newer than the reading that shows the cluster idle.
            input_hash=digest([self._record.id, ctx.state.touched.get(ref.key)]),
        )
        return found if isinstance(found, Result) else found.digest

    def _prepare(self, target: Target) -> Blocker:
        if self._ctx.is_read_only(self._cluster):
            message = "The cluster's reconcile policy is skip, so nothing was changed."
            self._fail(target, read_only.REASON, message)
            return None
        work = gated_work.certificate_rotation(self._cluster, self._record.id, self._record.name)
        return self._hold(target, work)

    def _await_turn(self, target: Target) -> Blocker:
        """Blocks while the cluster or any of its pools is changing.

        A cluster that has failed does not have to recover first, since expired certificates may be
        the cause.
        """
        ctx, ref = self._ctx, self._cluster
        results = [*ctx.plan.parts.values(), *ctx.plan.pools.values()]
        drains = (step.call for step in (*ctx.plan.steps, *ctx.state.running_steps()))
        if any(isinstance(call, calls.Drain) for call in drains):
            results.append(in_progress("Draining", ""))
        refs = [ref, *ctx.state.children(ref, Kind.POOL), *ctx.state.being_written()]
        return self._await_changes(ref, results, refs)

    def _submit(self, target: Target) -> Result:
        return self._schedule(
            target,
            Action.ROTATE_CERTIFICATES,
            calls.Verb.ROTATE_CERTIFICATES,
            f"Rotating the certificates of {self._cluster}",
            expect_authority=target.before,
        )

    def _is_complete(self) -> bool:
        ctx, ref = self._ctx, self._cluster
        records.store(ctx, self.record)  # This outdates the kubeconfigs.
        result = self._await_changes(ref, [], [ref])
        result = result or outputs.write_kubeconfigs(ctx, ref, ctx.body(ref) or {})
        if not result.is_done:
            self.waits[""] = result
        return result.is_done

    def _summary(self) -> str:
        return (
            f"The certificates were rotated, and Secret {self._ctx.spec.cluster_name}-kubeconfig "
            "was renewed. Kubeconfigs from before no longer work."
        )
