"""Draws each tool's time to create one cluster as an SVG bar chart."""

from benchmarks.results import OneCluster, Peers

_WIDTH, _LABELS, _BARS, _ROW, _TOP = 720, 130, 520, 36, 44
_AKSFLOW, _PEER, _INK = "#2563eb", "#94a3b8", "#1e293b"


def draw(aksflow: OneCluster, peers: Peers) -> str:
    bars = (
        ("aksflow", aksflow.seconds, _AKSFLOW),
        ("Azure SDK script", peers.sdk_seconds, _PEER),
        ("OpenTofu", peers.opentofu_seconds, _PEER),
    )
    scale = _BARS / max(seconds for _, seconds, _ in bars)
    bottom, floor = _TOP + _ROW * len(bars), _LABELS + aksflow.floor_seconds * scale
    title = "Seconds to a cluster with two pools, on a simulated Azure"
    shapes = [
        f'<rect width="{_WIDTH}" height="{bottom + 32}" fill="white"/>',
        _text(_LABELS, 26, title, "start"),
    ]
    for row, (name, seconds, colour) in enumerate(bars):
        y, length = _TOP + _ROW * row, seconds * scale
        shapes += [
            _text(_LABELS - 8, y + 18, name, "end"),
            f'<rect x="{_LABELS}" y="{y}" width="{length:.1f}" height="26" fill="{colour}"/>',
            _text(_LABELS + length + 8, y + 18, f"{seconds:.0f} s", "start"),
        ]
    shapes += [
        f'<path d="M{floor:.1f} {_TOP - 6}V{bottom}" stroke="{_INK}" stroke-dasharray="4 3"/>',
        _text(floor, bottom + 18, f"Azure's own time: {aksflow.floor_seconds:.0f} s", "middle"),
    ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{bottom + 32}" '
        f'font-family="sans-serif" font-size="14" fill="{_INK}">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])


def _text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}">{words}</text>'
