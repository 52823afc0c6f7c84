"""Which Flux Kustomization, Argo CD Application or Helm release applied an object.

Each tool marks what it applies, and prunes what has its mark and is no longer in its files.
"""

import re
from dataclasses import dataclass

from cluster_model.frontends.metadata import annotations_of, labels_of, text
from cluster_model.wire import Json

_FLUX = "kustomize.toolkit.fluxcd.io"


@dataclass(frozen=True)
class _Tool:
    unit: str
    place: str
    """Whether its marks are labels or annotations."""
    marks: tuple[str, ...]
    """The keys whose values, up to any colon, name the unit."""
    keeps: tuple[tuple[str, str], ...]
    """Each key and value with which an object opts out of pruning."""


# An object can keep the marks of a tool that no longer manages it. That is most often Helm.
_TOOLS = (
    _Tool(
        "Flux Kustomization",
        "labels",
        (f"{_FLUX}/namespace", f"{_FLUX}/name"),
        (
            (f"{_FLUX}/prune", "disabled"),
            (f"{_FLUX}/reconcile", "disabled"),
            (f"{_FLUX}/ssa", "ignore"),
        ),
    ),
    _Tool(
        "Argo CD Application",
        "annotations",
        ("argocd.argoproj.io/tracking-id",),
        (("argocd.argoproj.io/sync-options", "Prune=false"),),
    ),
    _Tool(
        "Helm release",
        "annotations",
        ("meta.helm.sh/release-namespace", "meta.helm.sh/release-name"),
        (("helm.sh/resource-policy", "keep"),),
    ),
)

WITHOUT_MARKS: Json = {
    "metadata": {
        place: {key: None for tool in _TOOLS if tool.place == place for key in tool.marks}
        for place in ("labels", "annotations")
    }
}
"""A merge patch that removes every mark. The tools add them as they apply, so no file has them."""


def owner_of(obj: Json | None) -> str:
    """What applied the object, such as "Helm release team/web". Empty if it has no mark."""
    tool = _tool_of(obj)
    return f"{tool.unit} {'/'.join(_names(tool, obj))}" if tool else ""


def is_kept(obj: Json | None) -> bool:
    """Whether it tells the tool that applied it not to prune it."""
    tool = _tool_of(obj)
    if tool is None:
        return False
    if tool.place == "labels":  # Flux takes a label too, and ignores the value's case.
        sources = (labels_of(obj), annotations_of(obj))
        return any(text(s, key).lower() == value for s in sources for key, value in tool.keeps)
    given = annotations_of(obj)
    return any(value in re.split(r"[,\s]+", text(given, key)) for key, value in tool.keeps)


def _tool_of(obj: Json | None) -> _Tool | None:
    return next((tool for tool in _TOOLS if all(_names(tool, obj))), None)


def _names(tool: _Tool, obj: Json | None) -> list[str]:
    return [text(obj, "metadata", tool.place, key).partition(":")[0] for key in tool.marks]
