"""Warns of what Kubernetes accepts in a ChangePolicy, but what has no effect."""

from collections.abc import Iterable, Iterator

from aksflow.manifests.reader import Document, ManifestError
from cluster_model.api import kinds
from cluster_model.api.change_policy import Selector, Stage
from cluster_model.api.validation import kind_of
from cluster_model.names import SKIP_ANNOTATION
from cluster_model.rollout.policy import CLUSTER_TITLE, Policy


def warnings(documents: Iterable[Document]) -> Iterator[ManifestError]:
    for document in documents:
        if kind_of(document.object) is kinds.CHANGE_POLICY:
            for path, message in _in_policy(Policy.of(document.object)):
                yield document.error(path, message, warning=True)


def _in_policy(policy: Policy) -> Iterator[tuple[str, str]]:
    if wrong := sorted(each for each in policy.skipped if not CLUSTER_TITLE.fullmatch(each)):
        message = f"has {wrong[0]}, which skips nothing; write it as NAMESPACE/NAME"
        yield f"metadata.annotations[{SKIP_ANNOTATION}]", message
    stages = [] if policy.error else policy.spec.stages
    for index, stage in enumerate(stages):
        if earlier := next((each for each in stages[:index] if _covers(each, stage)), None):
            message = (
                f"gets no cluster, since stage {earlier.name} selects them all first; "
                "narrow that stage, or put this one before it"
            )
            yield f"spec.stages[{index}]", message


def _covers(earlier: Stage, later: Stage) -> bool:
    return _requirements(earlier.selector) <= _requirements(later.selector) and (
        _requirements(earlier.namespaceSelector) <= _requirements(later.namespaceSelector)
    )


def _requirements(selector: Selector | None) -> set[object]:
    if selector is None:
        return set()
    expressions = (each.model_dump_json() for each in selector.matchExpressions or ())
    return {*(selector.matchLabels or {}).items(), *expressions}
