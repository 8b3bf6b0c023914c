"""A picture as SVG inside a page: its text stays text, and its colours follow the page's."""

import re
import warnings
from collections.abc import Callable
from io import BytesIO
from threading import Lock
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zlib import crc32

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from foldwise.report.plots import style

# A phone's column, in inches, so that the text is never scaled far below its own size.
_WIDTH, _HEIGHT = 3.6, 2.9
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
    "savefig.transparent": True,
}
_SETTINGS = Lock()  # Matplotlib has one set for all threads


class Picture(NamedTuple):
    title: str
    svg: Markup
    caption: str


def picture(title: str, draw: Callable[[Axes, Any], str], shown: Any) -> Picture:
    with _SETTINGS, matplotlib.style.context(["default", _LOOK]), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph .* missing|Matplotlib currently does not support"
        )  # the browser draws them
        figure = Figure(figsize=(_WIDTH, _HEIGHT), layout="constrained")
        FigureCanvasSVG(figure)
        ax = figure.subplots()
        caption = draw(ax, shown)
        figure.set_figheight(_height(ax))
        figure.savefig(drawn := BytesIO(), format="svg", metadata={"Date": None})
    return Picture(title, Markup(_inline(drawn.getvalue(), title)), caption.strip())


def _height(ax: Axes) -> float:
    """A chart that reads downwards grows with its rows."""
    if not ax.yaxis_inverted():
        return _HEIGHT
    if ax.texts:  # a matrix
        return _HEIGHT + (0.7 if ax.get_xticklabels()[0].get_rotation() else 0)
    labels = [label.get_text() for label in ax.get_yticklabels()]
    tall = len(labels) <= 5 or any("\n" in label for label in labels)
    return 0.85 + len(labels) * (0.34 if tall else 0.23)


def _inline(drawn: bytes, title: str) -> str:
    key = f"{crc32(drawn):x}"  # keeps its ids apart from those of the other pictures
    root = ElementTree.fromstring(drawn)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
        element.tail = None
        if element.tag == "g":
            element.attrib.pop("id", None)
        for name, value in element.items():
            element.set(name, _attribute(name, value, key))
    # Matplotlib's style sheet would reach the whole page.
    for part in [root.find("metadata"), root.find("defs")]:
        assert part is not None
        root.remove(part)
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": title}
    return ElementTree.tostring(root, encoding="unicode")


def _attribute(name: str, value: str, key: str) -> str:
    if name == "id":
        return key + value
    if name in ("href", "clip-path"):
        return value.replace("#", f"#{key}")
    if name == "style":
        value = re.sub(r"font-family:[^;]*;? ?", "", value)
        return re.sub(r"#[0-9a-f]{6}", lambda found: _variable(found[0]), value)
    return re.sub(r"(\.\d\d)\d+", r"\1", " ".join(value.split())) if name in ("d", "x", "y") else value


def _variable(colour: str) -> str:
    return f"var(--{_VARIABLES[colour]})" if colour in _VARIABLES else colour
