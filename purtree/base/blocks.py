"""Headings, paragraphs and tables, and their writing as text, Markdown, HTML or LaTeX."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeAlias, TypeVar

from attrs import frozen

from purtree.base.latex import latex_document, latex_math, latex_table, latex_text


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
class Picture:
    """SVG, which only HTML shows."""

    svg: str


class Alert(str):
    """A paragraph that HTML sets apart as a warning."""

    __slots__ = ()


Block: TypeAlias = str | Heading | Formula | Grid | Picture

T = TypeVar("T")
_LEAST_ROOM = 30
_SHORT, _LINE = 12, 100  # Characters.
_LONG_WORD = re.compile(r"[!-\u2e7f]{36}")
_LEGIBLE = 0.75  # Of a picture's own size.
_PHONE = 6  # Columns of figures that fit on one. A column of text takes the room of two.
_MARKUP = re.compile(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])")


def width(text: str) -> int:
    """The columns that text takes in a terminal, where a Chinese character takes two."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)


def wrapped(text: str, room: int, longest: int | None = None) -> list[str]:
    """Lines that break between words or Chinese characters. Punctuation stays with its word.

    A word is broken only if it passes the `longest` that a line can hold, by default the room.
    """
    lines = [""]
    pattern = rf"（?(?:[!-\u2e7f]{{1,{longest or room}}}|.)[，。、；：）]{{0,2}} ?(?:† ?)?"
    for word in re.findall(pattern, text):
        if lines[-1] and width(lines[-1] + word.rstrip()) > room:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines if line]


def _fitted(grid: Grid, room: int) -> list[str]:
    """The last column wrapped: beside the others if they leave it room, and else below them."""
    heads = aligned(Grid(grid.header[:-1], [row[:-1] for row in grid.rows], grid.align[:-1]))
    indent = max(map(width, heads)) + 2
    lines = []
    beside = room - indent >= _LEAST_ROOM
    indent = indent if beside else 4
    for head, (*_, cell) in zip(heads, [grid.header, *grid.rows], strict=True):
        text = cell.lstrip("│├└─ ")
        lead = cell[: len(cell) - len(text)]
        first, *rest = wrapped(text, max(room - indent - len(lead) - 2, 8)) or [""]
        hanging = " " * indent + lead.translate(str.maketrans("├└─", "│  ")) + "  "
        opening = head + " " * (indent - width(head)) if beside else f"{head}\n{' ' * indent}"
        lines += [opening + lead + first, *(hanging + line for line in rest)]
    return lines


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
            return f"{text}\n{'=-·'[level - 1] * min(width(text), 100)}"
        case Formula(text, _):
            return f"    {text}"
        case Grid():
            return "\n".join(aligned(block))
        case Picture():
            return ""
    return block


def _narrow(block: Block, room: int) -> str:
    text = _text(block)
    if all(width(line) <= room for line in text.splitlines()):
        return text
    if isinstance(block, Grid) and block.align[1:].endswith("<"):
        return "\n".join(_fitted(block, room))
    return "\n".join(wrapped(block, room)) if isinstance(block, str) else text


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
        case Picture():
            return ""
    return re.sub(r"^(\d*)([-+>.)])", r"\1\\\2", escaped(block))


def _mark(side: str, cells: Sequence[str]) -> str:
    """The class of a column: numbers, short texts, or long words, which a style must break."""
    if side == ">":
        return ' class="n"'
    if any(map(_LONG_WORD.search, cells)):
        return ' class="long"'
    return ' class="short"' if all(len(cell) <= _SHORT for cell in cells) else ""


def _ends_in_prose(grid: Grid) -> bool:
    """Whether the last column needs the width of a page, which the others leave it no part of."""
    return len(grid.align) > _PHONE and any(width(row[-1]) > _LINE for row in grid.rows)


def _least_width(svg: str) -> str:
    """How far a style may shrink a picture that is sized in pixels, so that it stays legible."""
    pixels = re.search(r' width="(\d+)"', svg[:200])
    return f' style="--least: {round(_LEGIBLE * int(pixels[1]))}px"' if pixels else ""


def _html(block: Block, *, stacking: bool = False) -> str:
    """With `stacking`, a wide table's cells name their columns, so that a style can stack them."""
    match block:
        case Alert():
            return f'<p class="warning" role="alert">{html.escape(block)}</p>'
        case Heading(text, level):
            return f"<h{level}>{html.escape(text)}</h{level}>"
        case Formula(text, _):
            return f"<pre>{html.escape(text)}</pre>"
        case Grid(header, rows, align):
            marks = [_mark(side, [row[k] for row in rows]) for k, side in enumerate(align)]
            if stacks := stacking and len(align) + align.count("<") > _PHONE:
                names = (f' data-name="{html.escape(name)}"' for name in header)
                marks = [mark + name for mark, name in zip(marks, names, strict=True)]

            def line(tag: str, cells: Sequence[str]) -> str:
                pairs = zip(marks, map(html.escape, cells), strict=True)
                return f"<tr>{''.join(f'<{tag}{mark}>{cell}</{tag}>' for mark, cell in pairs)}</tr>"

            head = f"<thead>{line('th', header)}</thead>"  # A printer repeats it on each page.
            lines = "\n".join([head, *(line("td", row) for row in rows)])
            kinds = " stacks" * stacks + " folds" * (stacks and _ends_in_prose(block))
            return f'<div class="wide{kinds}"><table>{lines}</table></div>'
        case Picture(svg):
            return f'<div class="wide"{_least_width(svg)}>{svg}</div>'
    return f"<p>{html.escape(block)}</p>"


def _latex(block: Block) -> str:
    match block:
        case Heading(text, level):
            return rf"\{'sub' * (level - 1)}section*{{{latex_text(text)}}}"
        case Formula(_, latex):
            return rf"{{\raggedright\leftskip=2em $\displaystyle {latex}$\par}}"
        case Grid(header, rows, align):
            return latex_table(header, rows, align)
        case Picture():
            return ""
    return latex_text(block)


def formula(text: str) -> Formula:
    return Formula(text, latex_math(text))


def written(blocks: Iterable[Block], form: str = "text", room: int | None = None) -> str:
    """Plain text is wrapped to fit any `room`, in a terminal's columns."""
    if form == "latex":
        page = [r"\usepackage[margin=2cm]{geometry}", r"\usepackage{array,longtable}"]
        page.append(r"\setlength{\parindent}{0pt}\setlength{\parskip}{5pt}\sloppy")
        return latex_document("[a4paper]{article}", page, "\n\n".join(map(_latex, blocks)))
    forms: dict[str, Callable[[Block], str]] = {"text": _text, "markdown": _markdown, "html": _html}
    forms["page"] = partial(_html, stacking=True)
    write = partial(_narrow, room=room) if room and form == "text" else forms[form]
    return "\n\n".join(filter(None, map(write, blocks))) + "\n"
