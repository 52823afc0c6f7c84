"""`aksflow plan`: a dry run of the workflow's planner against a predicted state of Azure."""

from collections.abc import Sequence

from aksflow import terminal
from aksflow.inventory import key_of, members
from aksflow.manifests.reader import Document, ManifestError
from aksflow.preview.outcome import Finding, Preview, Report
from aksflow.target import Target


async def report(
    documents: Sequence[Document],
    target: Target,
    *,
    destroy: bool,
    prune: bool = False,
    prune_all: bool = False,
    unchecked: Sequence[Finding] = (),
) -> Report:
    """A plan for each cluster that the files touch, or the errors that Kubernetes would return.

    `unchecked` says what the files do that cannot be planned. They then need not touch a cluster.
    """
    # Imported late: the Azure SDK takes a second to load, which invalid files do not need.
    from aksflow.preview import notes
    from aksflow.preview.dangers import review
    from aksflow.preview.objects import applying
    from aksflow.preview.steps import dry_run

    applied = await applying.apply(
        documents,
        target,
        destroy=destroy,
        prune=prune,
        prune_all=prune_all,
        may_be_empty=bool(unchecked),
    )
    if applied.errors:
        return Report(errors=applied.errors)
    if applied.offline:  # Warn now, since the request to Azure may time out as well.
        terminal.warn(terminal.first_line(applied.offline))
    clusters = applied.clusters()
    if not destroy:
        applied.findings += notes.for_clusters(documents, clusters)
    applied.findings += review.of_objects(applied, destroy=destroy)
    planned = {key_of(obj) for objects in clusters for obj in members(objects)}
    general = [finding for key, finding in applied.findings if key not in planned]
    previews = await dry_run.dry_run(applied, target.request_timeout, destroy=destroy)
    return Report(previews, findings=list(dict.fromkeys([*general, *unchecked])))


async def preview(
    documents: Sequence[Document], target: Target, *, destroy: bool, prune: bool = False
) -> tuple[list[Preview], list[ManifestError]]:
    """The plans and the errors of `report`."""
    found = await report(documents, target, destroy=destroy, prune=prune)
    return found.previews, found.errors
