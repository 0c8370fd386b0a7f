"""Laying a tree out: to the right, down, or as a list that fits a page of any width."""

from collections.abc import Iterator
from itertools import accumulate, zip_longest

from attrs import evolve

from purtree.core.tree.traversal import fold, indented, walk
from purtree.formats.pictures.sketch import Shape
from purtree.formats.pictures.svg_shapes import (
    BOLD,
    ELBOW,
    GAP,
    LEAD,
    LINE,
    SMALL,
    SOFT,
    Placed,
    box_height,
    frame,
    grouped_as,
    label_lines,
    node_elements,
    strike,
    text_at,
    text_span,
)

_NARROW = 20  # The characters in a line of a label above a node.
_STEP, _INDENTS = 16, 130  # In a list, the indent of a level and that of all levels together.
_LETTER = 6.8  # The usual width of a letter.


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


def _branches(lead: str, step: float, top: float, height: float) -> str:
    """The lines that an outline has before a node, such as │  ├─."""
    moves = []
    for level, sign in enumerate(lead[::3]):
        x = 16 + level * step
        if sign != " ":
            moves.append(f"M{x:.0f} {top:.0f}v{12 if sign == '└' else height}")
        if sign in "├└":
            moves.append(f"M{x:.0f} {top + 12:.0f}h{step - 6:.0f}")
    return f'<path d="{"".join(moves)}" fill="none" stroke="{LINE}"/>'


def drawn_as_list(root: Shape, across: int, down: int) -> list[tuple[float, float, list[str]]]:
    """A line for each node, with its condition, any answer and its figures, on pages of a size."""
    depth = fold(lambda _, below: 1 + max(below, default=0), root)
    step = max(min(_STEP, _INDENTS / depth), 8)
    shapes, leads = zip(*indented(root, lambda shape: shape.children), strict=True)
    indents = [12 + len(lead) // 3 * step for lead in leads]

    def cells(shape: Shape) -> list[list[str]]:
        answer = shape.title if shape.kind == "leaf" else ""
        return [label_lines(answer, 16), *(label_lines(text, 26) for text in shape.details)]

    table = [cells(shape) for shape in shapes]
    columns = zip_longest(*table, fillvalue=[])
    spans = [
        max(text_span(cell, 10.5 if n else 13) for cell in column) + 8
        for n, column in enumerate(columns)
    ]
    conditions = [
        label_lines(
            shape.condition or shape.title, max(int((across - sum(spans) - x) / _LETTER), 14), 9
        )
        for shape, x in zip(shapes, indents, strict=True)
    ]
    left = max(x + text_span(lines, 11.5) for x, lines in zip(indents, conditions, strict=True)) + 6
    starts = list(accumulate(spans, initial=left + 8))

    pages: list[tuple[float, float, list[str]]] = [(starts[-1], 6, [])]
    for shape, lead, x, condition, row in zip(
        shapes, leads, indents, conditions, table, strict=True
    ):
        height = LEAD * max(map(len, [condition, *row])) + 9
        if pages[-1][1] + height > down:
            pages.append((starts[-1], 6, []))
        right, top, parts = pages.pop()
        elements = [_branches(lead, step, top, height), text_at(x, top + 4, condition)]
        if shape.kind == "leaf":
            elements.append(frame(shape, left, top + 1, right - left, height - 3))
        for n, (start, cell) in enumerate(zip(starts, row, strict=False)):
            elements.append(text_at(start, top + 4, cell, SMALL if n else BOLD))
        pages.append((right, top + height, parts + grouped_as(shape, elements)))
    return pages
