"""Laying a tree out: to the right, where long labels and many leaves stay legible, or down."""

from collections.abc import Iterator
from itertools import accumulate

from attrs import evolve

from purtree.core.tree.traversal import fold, walk
from purtree.formats.pictures.sketch import Shape
from purtree.formats.pictures.svg_shapes import (
    ELBOW,
    GAP,
    LEAD,
    LINE,
    SOFT,
    Placed,
    box_height,
    label_lines,
    node_elements,
    strike,
    text_at,
    text_span,
)

_NARROW = 20  # The characters in a line of a label above a node.


def _details(shape: Shape) -> list[str]:
    return [line for text in shape.lines[1:] for line in label_lines(text, 44)]


def _lines_above(shape: Shape) -> int:
    """A tree's condition stands above its edge, as does a branch's name, over what it pays."""
    parts = shape.edge if shape.kind in ("split", "leaf") else shape.edge[:1]
    return sum(len(label_lines(part)) for part in parts)


def _place(shape: Shape, children: tuple[Placed, ...]) -> Placed:
    title = label_lines(shape.title)
    detail = _details(shape)
    edge = [line for part in shape.edge for line in label_lines(part)]
    half = box_height(shape, len(title) + len(detail)) / 2
    tops = []
    end = 0.0
    for child in children:
        tops.append(end)
        end += child.extent + GAP
    middle = (children[0].middle + tops[-1] + children[-1].middle) / 2 if children else 0.0
    above = (
        LEAD * len(edge) + 3
        if shape.kind in ("split", "leaf")
        else LEAD * max(_lines_above(shape), len(title)) + 6
    )
    below = LEAD * (len(edge) - _lines_above(shape))
    shift = max(max(half, above) - middle, 0)
    extent = max(end - GAP + shift, middle + shift + max(half, below) + 2)
    return Placed(
        shape, title, detail, edge, middle + shift, extent, children, [t + shift for t in tops]
    )


def drawn_rightward(shape: Shape) -> tuple[float, float, list[str]]:
    """The width and the height of the tree, and its elements."""
    root = fold(_place, shape)

    def onward(
        place: tuple[Placed, float, float, float, float, float],
    ) -> Iterator[tuple[Placed, float, float, float, float, float]]:
        node, x, start, span, _, _ = place
        lead = 2 * ELBOW + max(
            (text_span(c.edge) + (ELBOW if c.shape.struck else 0) for c in node.children), default=0
        )
        forks = max((child.width for child in node.children if child.children), default=0)
        for child, offset in zip(node.children, node.tops, strict=True):
            own = forks if child.children else child.width
            yield child, x + span + lead, start + offset, own, x + span, start + node.middle

    right = 0.0
    parts = []
    for node, x, start, span, from_x, from_y in walk(
        (root, 12.0, 12.0, root.width, 0.0, 0.0), onward
    ):
        y = start + node.middle
        right = max(right, x + span)
        edge = []
        if node is not root:
            route = f"M{from_x:.0f} {from_y:.0f}h{ELBOW}V{y:.0f}H{x:.0f}"
            above = _lines_above(node.shape)
            edge = [
                f'<path d="{route}" fill="none" stroke="{LINE}"/>',
                text_at(from_x + ELBOW + 5, y - 2 - LEAD * above, node.edge[:above]),
                text_at(from_x + ELBOW + 5, y + 2, node.edge[above:], f' fill="{SOFT}"'),
            ]
        parts += node_elements(node, x, y, span, edge)
        parts.append(strike(x - 18, y) if node.shape.struck else "")
    return right, root.extent + 12, parts


def drawn_downward(root: Shape) -> tuple[float, float, list[str]]:
    """The width and the height of the tree, and its elements."""

    def place(shape: Shape, children: tuple[Placed, ...]) -> Placed:
        edge = [line for part in shape.edge for line in label_lines(part, _NARROW, 9)]
        node = Placed(shape, label_lines(shape.title), _details(shape), edge, 0, 0, children, [])
        ends = [0.0, *accumulate(child.extent + GAP for child in children)]
        middle = (children[0].middle + ends[-2] + children[-1].middle) / 2 if children else 0.0
        anchor = node.width / 2 if node.boxed else 9
        left, right = (max(own, text_span(edge) / 2) for own in (anchor, node.width - anchor))
        shift = max(left - middle, 0)
        extent = max(ends[-1] - GAP + shift, middle + shift + right)
        return evolve(
            node, middle=middle + shift, extent=extent, tops=[e + shift for e in ends[:-1]]
        )

    def height(node: Placed) -> float:
        return box_height(node.shape, len(node.title) + len(node.detail))

    top = fold(place, root)
    level = [(top, 12.0, 0.0, 0.0)]
    y = 12.0
    parts = []
    while level:
        fork = y
        below = []
        y += LEAD * max(len(node.edge) for node, *_ in level)
        if level[0][0] is not top:
            y += 14
        for node, start, from_x, from_y in level:
            x = start + node.middle
            middle = y + height(node) / 2
            reach = height(node) / 2 if node.boxed else 9
            route = f"M{from_x:.0f} {from_y:.0f}V{fork:.0f}H{x:.0f}v5m0 {LEAD * len(node.edge)}"
            edge = [
                f'<path d="{route}V{middle - reach:.0f}" fill="none" stroke="{LINE}"/>',
                text_at(x, fork + 5, node.edge, ' text-anchor="middle"'),
                strike(x - 22, middle) if node.shape.struck else "",
            ]
            left, span = (x - node.width / 2, node.width) if node.boxed else (x - 9, 18)
            parts += node_elements(node, left, middle, span, [] if node is top else edge)
            pairs = zip(node.children, node.tops, strict=True)
            below += [(child, start + offset, x, middle + reach) for child, offset in pairs]
        y = y + max(height(node) for node, *_ in level) + 12
        level = below
    return top.extent + 12, y - 12, parts
