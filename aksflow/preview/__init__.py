"""`aksflow plan`: the workflow's own planner, run ahead against a forecast of Azure."""

from collections.abc import Sequence

from aksflow import terminal
from aksflow.commands.options import Target
from aksflow.manifests.reader import Document, ManifestError
from aksflow.preview.outcome import Preview


async def preview(
    documents: Sequence[Document], target: Target, *, destroy: bool, prune: bool = False
) -> tuple[list[Preview], list[ManifestError]]:
    """A plan for each cluster that the files touch, or why Kubernetes would not take them."""
    # Imported late: the Azure SDK takes a second, which faulty files should not have to wait for.
    from aksflow.preview import applying, dry_run

    applied = await applying.apply(documents, target, destroy=destroy, prune=prune)
    if applied.faults:
        return [], applied.faults
    if applied.offline:  # Said now, since Azure may take as long again to fail.
        terminal.warn(applied.offline.partition("\n")[0])
    return await dry_run.dry_run(applied, target.request_timeout, destroy=destroy), []
