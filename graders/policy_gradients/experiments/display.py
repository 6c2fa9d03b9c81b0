"""The look that all tables and plots share."""

import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabulate import tabulate

from rlgrade.common import outputs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# One hue in two shades, so that plots read the same in grey and to colour-blind readers.
BLUE, PALE_BLUE = "#0072B2", "#B5D9EF"
TARGET: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 1}
STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "legend.frameon": False,
    "svg.hashsalt": "rlgrade",  # With no date either, one result gives one file.
}
# A PNG has no room for a seal, and the first release set none in an SVG. They are known by how
# they start: with this figure's size and Matplotlib's mark, which an editor writes in another way.
PNG_START = re.compile(
    rb"\x89PNG.{8}IHDR\0\0\x04\x4c\0\0\x01\xef.{13}tEXtSoftware\0Matplotlib", re.S
)
SVG_START = re.compile(rb'<svg xmlns:xlink="[^"]*" width="720pt" height="324pt" ')


def grid(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Lay out labelled rows of formatted numbers. A short row ends in blanks."""
    full = [[*row, *[""] * (len(headers) - len(row))] for row in rows]
    align = ["left", *["right"] * (len(headers) - 1)]
    return tabulate(full, headers, disable_numparse=True, colalign=align)


def save_plot(draw: Callable[["Figure"], None], title: str, path: Path) -> None:
    """Save a figure, in the format of the path's suffix."""
    import matplotlib
    from matplotlib.figure import Figure

    stream = io.BytesIO()
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(10, 4.5), layout="constrained")
        figure.suptitle(title)
        draw(figure)
        figure.savefig(stream, format=path.suffix[1:], dpi=110, metadata={"Date": None})
    data = outputs.sealed_markup(stream.getvalue()) if path.suffix == ".svg" else stream.getvalue()
    outputs.write_outputs({path: data}, is_own_plot)


def is_own_plot(data: bytes) -> bool:
    if outputs.has_seal(data):
        return outputs.is_intact(data)
    is_undated_svg = SVG_START.search(data) is not None and b"<dc:date>" not in data
    return is_undated_svg or PNG_START.match(data) is not None
