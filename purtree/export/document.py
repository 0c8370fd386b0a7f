"""Headings, paragraphs and tables, and their writing as plain text or Markdown."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from attrs import frozen

from purtree import _checks


@frozen
class Heading:
    text: str
    level: int = 2


@frozen
class Formula:
    text: str
    latex: str


@frozen
class Grid:
    """A table. `align` has "<" or ">" for each column."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str


@frozen
class Lines:
    """Text whose layout matters."""

    lines: Sequence[str]


Block: TypeAlias = str | Heading | Formula | Grid | Lines

_MARKUP = re.compile(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])")


def width(text: str) -> int:
    """The columns that text takes in a terminal, where a Chinese character takes two."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)


def aligned(grid: Grid) -> list[str]:
    rows = [grid.header, *grid.rows]
    padded = len(grid.align) - grid.align.endswith("<")  # A last column of text is left ragged.
    columns = [[row[i] for row in rows] for i in range(len(grid.align))]
    for column, side in zip(columns[:padded], grid.align, strict=False):
        widths = list(map(width, column))
        most = max(widths)
        column[:] = [
            cell + " " * (most - size) if side == "<" else " " * (most - size) + cell
            for cell, size in zip(column, widths, strict=True)
        ]
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    text = re.sub(r"<(?! )", "&lt;", text.replace("&", "&amp;"))
    return _MARKUP.sub(r"\\\g<0>", text)


def _text(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{text}\n{('=' if level == 1 else '-') * min(width(text), 100)}"
        case Formula(text, _):
            return f"    {text}"
        case Grid():
            return "\n".join(aligned(block))
        case Lines(lines):
            return "\n".join(lines)
    return block


def _markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {escaped(text)}"
        case Formula(_, latex):
            return f"$${latex}$$"
        case Grid(header, rows, align):
            lines = ["| " + " | ".join(map(escaped, row)) + " |" for row in (header, *rows)]
            lines.insert(
                1, "|" + "|".join("---:" if side == ">" else "---" for side in align) + "|"
            )
            return "\n".join(lines)
        case Lines(lines):
            return "\n".join(f"    {line}" for line in lines)
    return re.sub(r"^(\d*)([-+>.)])", r"\1\\\2", escaped(block))


def written(blocks: Iterable[Block], form: str = "text") -> str:
    write = _text if _checks.one_of("format", form, ("text", "markdown")) == "text" else _markdown
    return "\n\n".join(map(write, blocks)) + "\n"
