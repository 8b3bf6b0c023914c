"""A picture as SVG inside a page: its text stays text, and its colours follow the page's."""

import re
import warnings
from collections.abc import Callable
from functools import lru_cache
from io import StringIO
from threading import Lock
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zlib import crc32

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from foldwise.report.plots import style

# A phone's column, in inches, so that the text is never scaled far below its own size.
_WIDTH, _HEIGHT = 3.6, 2.9
_POINTS, _MARGIN = 72, 3  # to an inch; and around a picture
_SMALLEST = 0.4, 0.3, 0.55, 0.55  # of the figure: here the labels of the last ticks stick out the most
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_INK, _RULE = "#1c2229", "#e4e8ec"
_VARIABLES = {
    _INK: "ink",
    _RULE: "rule",
    style.GREY: "grey",
    style.PALE: "pale",
    **dict(zip(style.SERIES, ("blue", "orange", "green", "purple", "gold"), strict=True)),
}
_LOOK = {
    "svg.fonttype": "none",
    "svg.hashsalt": "foldwise",
    "font.size": 9,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), _INK),
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), style.PALE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": _RULE,
    "axes.facecolor": "none",
    "figure.frameon": False,
}
_SETTINGS = Lock()  # Matplotlib has one set for all threads


class Picture(NamedTuple):
    title: str
    svg: Markup
    caption: str


def picture(title: str, draw: Callable[[Axes, Any], str], shown: Any) -> Picture:
    with _SETTINGS, matplotlib.style.context(["default", _LOOK]), warnings.catch_warnings():
        # The browser's fonts draw the text, so a letter that Matplotlib's font lacks is no fault.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(dpi=_POINTS)
        FigureCanvasSVG(figure)
        ax = figure.add_axes(_SMALLEST)
        caption = draw(ax, shown)
        figure.set_size_inches(_WIDTH, _height(ax))
        drawn = StringIO()
        renderer: Any = RendererSVG(*figure.bbox.size, drawn, metadata=_NO_METADATA)  # type: ignore[no-untyped-call]
        _fill(figure, ax, renderer)
        figure.draw(renderer)
        renderer.finalize()
    return Picture(title, Markup(_inline(drawn.getvalue(), title)), caption.strip())


def _fill(figure: Figure, ax: Axes, renderer: RendererSVG) -> None:
    """Let the axes take all the room that their text leaves.

    This measures the text once. A layout engine and `savefig` would go over it three times.
    """
    inner, legend = ax.bbox, ax.get_legend()
    texts = (axis.get_tightbbox(renderer, for_layout_only=True) for axis in (ax.xaxis, ax.yaxis))
    outer = Bbox.union([inner, *filter(None, texts)])
    top = legend.get_window_extent(renderer).y1 if legend else outer.y1
    right, above = outer.x1 - inner.x1, top - inner.y1
    room = Bbox.from_extents(
        inner.x0 - outer.x0, inner.y0 - outer.y0, figure.bbox.x1 - right, figure.bbox.y1 - above
    )
    ax.set_position(room.padded(-_MARGIN).transformed(figure.transFigure.inverted()))


def _height(ax: Axes) -> float:
    """A chart that reads downwards grows with its rows."""
    if not ax.yaxis_inverted():
        return _HEIGHT
    if ax.texts:  # a matrix
        return _HEIGHT + (0.7 if ax.get_xticklabels()[0].get_rotation() else 0)
    labels = [label.get_text() for label in ax.get_yticklabels()]
    tall = len(labels) <= 5 or any("\n" in label for label in labels)
    return 0.85 + len(labels) * (0.34 if tall else 0.23)


def _inline(drawn: str, title: str) -> str:
    key = f"{crc32(drawn.encode()):x}"  # keeps its ids apart from those of the other pictures
    root = ElementTree.fromstring(drawn)
    root.remove(root[0])  # Matplotlib's style sheet, which would reach the whole page
    for element in root.iter():
        element.tag, element.tail = element.tag.rpartition("}")[2], None
        named = {name.rpartition("}")[2]: value for name, value in element.items()}
        if element.tag == "g":
            named.pop("id", None)
        element.attrib = {name: _attribute(name, value, key) for name, value in named.items()}
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": title}
    return ElementTree.tostring(root, encoding="unicode")


def _attribute(name: str, value: str, key: str) -> str:
    match name:
        case "id":
            return key + value
        case "href" | "clip-path":
            return value.replace("#", f"#{key}")
        case "style":
            return _style(value)
        case "x" | "y":
            return f"{float(value):.2f}"
        case "d":
            return re.sub(r"(\.\d\d)\d+", r"\1", " ".join(value.split()))
    return value


@lru_cache(maxsize=1)  # the dots of a cloud all have the same
def _style(text: str) -> str:
    """With the page's font and colours."""
    for colour, variable in _VARIABLES.items():
        text = text.replace(colour, f"var(--{variable})")
    return re.sub(r"font-family:[^;]*;? ?", "", text)
