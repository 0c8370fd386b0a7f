"""A tree as an indented list, which fits the width of a page however many leaves it has."""

from collections.abc import Sequence
from itertools import accumulate, zip_longest
from typing import TypeAlias

from toolz import concat

from purtree.core.tree.traversal import fold, indented
from purtree.formats.pictures.sketch import Shape
from purtree.formats.pictures.svg_shapes import (
    BOLD,
    LEAD,
    LINE,
    SMALL,
    frame,
    grouped_as,
    label_lines,
    text_at,
    text_span,
)

_STEP, _INDENTS = 16, 130  # The indent of a level, and that of all levels together.
_LEAST_ROOM = 170  # For the deepest condition. With less, the figures are stacked.
_Cells: TypeAlias = list[list[str]]  # The lines of each.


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


def _fitted(text: str, room: float) -> list[str]:
    """In the longest lines that fit so many pixels, or else a word to a line."""
    for letters in range(int(room / 6), 0, -2):
        if text_span(lines := label_lines(text, letters, 12)) <= room:
            return lines
    return label_lines(text, 2, 12)


def _cells(shape: Shape, *, stacked: bool) -> _Cells:
    answer = label_lines(shape.title if shape.kind == "leaf" else "", 16)
    figures = [label_lines(text, 32) for text in shape.details]
    return [answer, list(concat(figures))] if stacked else [answer, *figures]


def _spans(table: Sequence[_Cells]) -> list[float]:
    answers, *figures = (list(concat(column)) for column in zip_longest(*table, fillvalue=()))
    return [text_span(answers, 13) + 8, *(text_span(lines, 10.5) + 8 for lines in figures)]


def drawn_as_list(root: Shape, across: int, down: int) -> list[tuple[float, float, list[str]]]:
    """Pages of this size, each with its width, its height and its elements."""
    depth = fold(lambda _, below: 1 + max(below, default=0), root)
    step = max(min(_STEP, _INDENTS / depth), 8)
    rows = list(indented(root, lambda shape: shape.children))
    indents = [12 + len(lead) // 3 * step for _, lead in rows]
    texts = [shape.condition or shape.title for shape, _ in rows]
    for stacked in (False, True):
        table = [_cells(shape, stacked=stacked) for shape, _ in rows]
        room = across - sum(_spans(table)) - 8
        conditions = [_fitted(text, room - x) for text, x in zip(texts, indents, strict=True)]
        left = max(x + text_span(lines) for x, lines in zip(indents, conditions, strict=True))
        if max(left, max(indents) + _LEAST_ROOM) <= room:
            break
    *starts, right = accumulate(_spans(table), initial=left + 8)

    pages: list[tuple[float, float, list[str]]] = []
    top, parts = 6, list[str]()
    for (shape, lead), x, condition, cells in zip(rows, indents, conditions, table, strict=True):
        height = LEAD * max(map(len, [condition, *cells])) + 9
        if top + height > down:
            pages.append((right, top, parts))
            top, parts = 6, []
        elements = [_branches(lead, step, top, height), text_at(x, top + 4, condition)]
        if shape.kind == "leaf":
            elements.append(frame(shape, left, top + 1, right - left, height - 3))
        for n, (start, cell) in enumerate(zip(starts, cells, strict=False)):
            elements.append(text_at(start, top + 4, cell, SMALL if n else BOLD))
        parts += grouped_as(shape, elements)
        top += height
    return [*pages, (right, top, parts)]
