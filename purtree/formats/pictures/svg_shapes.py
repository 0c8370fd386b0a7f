"""The nodes and labels of a tree in SVG."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from attrs import frozen

from purtree.base.blocks import width, wrapped
from purtree.formats.pictures.colours import colour_of
from purtree.formats.pictures.sketch import LONGEST_WORD, Shape

INK = "#111820"
SOFT = "#52606d"
LINE = "#7b8794"
BOLD = ' font-weight="600" font-size="13"'
SMALL = ' font-size="11"'
LEAD = 15  # The height of a line of text.
_PAD = 8
GAP = 10
ELBOW = 14
_MARK = 22
_WRAP, _LINES = 30, 4  # A longer label is cut, and shown whole on hovering.
_BINDING = re.compile(r"(?<=[=≤≥<>]) (?=[-\d])|(?<=\d) (?=[A-Za-z])")
_GLUE = "\u2060"  # It is not printable, so no label has one.


def label_lines(text: str, room: int = _WRAP, most: int = _LINES) -> list[str]:
    """A count stays with its class, and a sign with its number."""
    bound = _BINDING.sub(_GLUE, text)
    lines = [line.replace(_GLUE, " ") for line in wrapped(bound, room, LONGEST_WORD)]
    return lines if len(lines) <= most else [*lines[: most - 1], f"… {lines[-1]}"]


def text_span(lines: Sequence[str], size: float = 12) -> float:
    """A generous guess at the width of some lines, since the reader's font is unknown."""

    def ems(letter: str) -> float:
        if letter in "MWmw%@…" or width(letter) > 1:
            return 1.0
        return 0.36 if letter in " .,:;'iljI|!()" else 0.62 if letter.islower() else 0.72

    return size * max((sum(map(ems, line)) for line in lines), default=0)


def text_at(x: float, y: float, lines: Sequence[str], style: str = "") -> str:
    return "".join(
        f'<text x="{x:.0f}" y="{y + LEAD * n + 11:.0f}"{style}>{escape(line)}</text>'
        for n, line in enumerate(lines)
    )


@frozen(eq=False)
class Placed:
    """A shape with its wrapped text, and its middle as measured from the top of its subtree."""

    shape: Shape
    title: list[str]
    detail: list[str]
    edge: list[str]
    middle: float
    extent: float
    children: tuple["Placed", ...]
    tops: list[float]

    @property
    def boxed(self) -> bool:
        return self.shape.kind in ("split", "leaf")

    @property
    def width(self) -> float:
        text = max(text_span(self.title, 13.6), text_span(self.detail, 11))
        return max(text, 56) + 2 * _PAD if self.boxed else text + _MARK + _PAD


def box_height(shape: Shape, lines: int) -> float:
    return LEAD * lines + _PAD + (9 if shape.shares else 0)


def frame(shape: Shape, x: float, y: float, span: float, height: float) -> str:
    dashes = ' stroke-dasharray="4 3"' if shape.faded else ""
    fill = "#fff" if shape.faded else shape.fill or "#fff"
    return (
        f'<rect x="{x:.0f}" y="{y:.0f}" width="{span:.0f}" height="{height:.0f}" '
        f'rx="{9 if shape.kind == "leaf" else 2}" stroke="{LINE}"{dashes} fill="{fill}"/>'
    )


def _box(node: Placed, x: float, y: float, span: float) -> Iterator[str]:
    shape = node.shape
    height = box_height(shape, len(node.title) + len(node.detail))
    top = y - height / 2
    yield frame(shape, x, top, span, height)
    yield text_at(x + _PAD, top + 4, node.title, BOLD)
    yield text_at(x + _PAD, top + 4 + LEAD * len(node.title), node.detail, SMALL)
    left = x + _PAD
    for number, share in enumerate(shape.shares):
        length = share * (span - 2 * _PAD)
        fill = LINE if shape.faded else colour_of(number)
        if share:
            bar = f'x="{left:.1f}" y="{top + height - 11:.0f}" width="{length:.1f}" height="6"'
            yield f'<rect {bar} fill="{fill}" stroke="#fff" stroke-width="0.5"/>'
        left += length


def _symbol(node: Placed, x: float, y: float, span: float) -> Iterator[str]:
    kind = node.shape.kind
    if kind == "more":
        yield text_at(x + 4, y - 8, node.title, f' font-style="italic" fill="{SOFT}"')
        return
    outline, fill = {
        "decision": (f'rect x="{x:.0f}" y="{y - 9:.0f}" width="18" height="18"', "#b3d5e8"),
        "chance": (f'circle cx="{x + 9:.0f}" cy="{y:.0f}" r="9"', "#f8e2b3"),
        "outcome": (f'path d="M{x:.0f} {y:.0f}l15 -8v16z"', "#b3e2d5"),
    }[kind]
    yield f'<{outline} fill="{fill}" stroke="{INK}"/>'
    if node.children:
        yield f'<path d="M{x + 18:.0f} {y:.0f}H{x + span:.0f}" stroke="{LINE}"/>'
    yield text_at(x + _MARK, y - 2 - LEAD * len(node.title), node.title, BOLD)
    yield text_at(x + _MARK, y + 2, node.detail, f' font-size="11" fill="{SOFT}"')


def grouped_as(shape: Shape, elements: Iterable[str]) -> list[str]:
    """A node's elements in a group, which a style or a script can find by the node's name."""
    name = f' data-node="{shape.name}"' if shape.name else ""
    opacity = ' opacity="0.55"' if shape.faded else ""
    hint = escape(" · ".join([*shape.edge, shape.title]))
    return [f"<g{name}{opacity}><title>{hint}</title>", *elements, "</g>\n"]


def node_elements(node: Placed, x: float, y: float, span: float, edge: Iterable[str]) -> list[str]:
    """A node whose left end is at x and whose middle is at y, with the edge into it."""
    return grouped_as(node.shape, [*edge, *(_box if node.boxed else _symbol)(node, x, y, span)])


def strike(x: float, y: float) -> str:
    strokes = f"M{x:.0f} {y + 7:.0f}l6 -14m-1 14l6 -14"
    return f'<path d="{strokes}" stroke="#c62828" stroke-width="2"/>'
