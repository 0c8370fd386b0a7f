"""A tree as SVG, and as the PNG that resvg draws from it."""

import re
from pathlib import Path

from attrs import evolve

from purtree.base import checks
from purtree.base.choices import Lang, Orientation, TextStyle
from purtree.base.errors import OptionError
from purtree.core.expected.solve import Solution
from purtree.core.rules.titles import Titles
from purtree.core.tree.record import Tree
from purtree.formats.pictures.fonts import fonts_for
from purtree.formats.pictures.sketch import Sketch, runs_down, sketch
from purtree.formats.pictures.svg_layouts import drawn_downward, drawn_rightward
from purtree.formats.pictures.svg_list import drawn_as_list
from purtree.formats.pictures.svg_shapes import (
    INK,
    LEAD,
    LINE,
    SOFT,
    label_lines,
    text_at,
    text_span,
)

_FONTS = (
    "system-ui,'Segoe UI',Helvetica,Arial,'PingFang SC','Microsoft YaHei',"
    "'Noto Sans CJK SC',sans-serif"
)

_PAPER = (680, 900)  # Pixels within the margins of A4.
_MOST_SHRINKING = 1.15  # The smallest text is 11 pixels, or 8.25 pt.
_LIST = (760, 880)  # The room for a page of a list, without its notes.

_ZOOM = 2
_MOST_PIXELS = 60_000_000


def svg_of(drawing: Sketch, direction: str) -> str:
    layout = drawn_downward if runs_down(direction) else drawn_rightward
    return _document(drawing, *layout(drawing.root))


def on_paper(drawing: Sketch) -> list[str]:
    """A tree for A4, with text of at least 7 pt: branching if that fits, or else as a list."""

    def shrinking(svg: str) -> float:
        across, down = svg_size(svg)
        return max(across / _PAPER[0], down / _PAPER[1], 1)

    best = min((svg_of(drawing, direction) for direction in ("right", "down")), key=shrinking)
    if shrinking(best) <= _MOST_SHRINKING:
        return [best]
    *pages, last = drawn_as_list(drawing.root, *_LIST)
    bare = evolve(drawing, legend={}, notes=())
    return [*(_document(bare, *page) for page in pages), _document(drawing, *last)]


def _document(drawing: Sketch, right: float, bottom: float, parts: list[str]) -> str:
    """The elements, with the legend and the notes below them."""
    right = max(right, 420 if drawing.notes else 0)
    x, y = 12.0, bottom + 14
    for name, colour in drawing.legend.items():
        lines = label_lines(name, 60)[:1]
        span = text_span(lines) + 30
        x, y = (12.0, y + 18) if x > 12 and x + span > right else (x, y)
        swatch = f'x="{x:.0f}" y="{y + 1:.0f}" width="11" height="11" fill="{colour}"'
        parts.append(f'<rect {swatch} stroke="{LINE}"/>{text_at(x + 16, y, lines)}')
        x += span
        right = max(right, x)
    if drawing.legend:
        y += 20
    notes = [line for note in drawing.notes for line in label_lines(note, int(right / 6.4))]
    parts.append(text_at(12, y, notes, f' font-size="11" fill="{SOFT}"'))
    across, down = f"{right + 12:.0f}", f"{y + LEAD * len(notes) + 6:.0f}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" '
        f'viewBox="0 0 {across} {down}" font-family="{_FONTS}" font-size="12" fill="{INK}" '
        f'role="img">\n<rect width="100%" height="100%" fill="#fff"/>\n{"".join(parts)}\n</svg>\n'
    )


def svg_size(svg: str) -> tuple[int, int]:
    across, down = re.findall(r'="(\d+)"', svg[:200])[:2]
    return int(across), int(down)


def to_svg(
    tree: Tree | Solution,
    *,
    pruned: Tree | None = None,
    max_nodes: int = 120,
    lang: Lang = "en",
    direction: Orientation = "right",
    style: TextStyle = "plain",
    titles: Titles = None,
    rows: object = None,
    node_names: bool = False,
) -> str:
    """A picture of a tree, with class counts, or of a solution, with rejected options struck out.

    A policy is coloured by action, a regression by mean, and a tree with an event by its rate.
    `titles` says what to call some columns, in place of their names or a file's variable labels.
    The figures of any labelled `rows` stand below training's, and `node_names` shows names such as
    0.1. Each node's group has its name as the attribute `data-node`.

    `direction` is "right" or "down". With `style="exact"`, † marks where a missing value would go
    even in a column that had none. Given `pruned`, what a pruner removed from the tree is greyed
    out. A large tree shows its `max_nodes` heaviest nodes and counts the rest. Notebooks draw trees
    and solutions this way.

    >>> import purtree as pt
    >>> print(pt.export.to_svg(pt.id3(pt.examples.weather())))
    <svg ...Outlook...</svg>
    """
    return svg_of(sketch(tree, pruned, max_nodes, lang, style, titles, rows, node_names), direction)


def to_png(
    tree: Tree | Solution,
    *,
    pruned: Tree | None = None,
    max_nodes: int = 120,
    lang: Lang = "en",
    direction: Orientation = "right",
    style: TextStyle = "plain",
    titles: Titles = None,
    rows: object = None,
    node_names: bool = False,
) -> bytes:
    """The picture of `to_svg` as the bytes of a PNG file. It needs the plot extra.

    >>> import purtree as pt
    >>> pt.export.to_png(pt.id3(pt.examples.weather()))[1:4]
    b'PNG'
    """
    svg = svg_of(sketch(tree, pruned, max_nodes, lang, style, titles, rows, node_names), direction)
    resvg, plots = (checks.optional(name, "plot", "A PNG") for name in ("resvg_py", "matplotlib"))
    across, down = svg_size(svg)
    if across * down > _MOST_PIXELS:
        raise OptionError(
            f"The picture would pass {_MOST_PIXELS:,} pixels. Lower max_nodes, or use SVG."
        )
    fonts = Path(plots.get_data_path(), "fonts", "ttf").glob("DejaVuSans*.ttf")  # A last resort.
    picture = resvg.svg_to_bytes(
        svg_string=svg,
        zoom=_ZOOM if across * down * _ZOOM**2 <= _MOST_PIXELS else 1,
        font_files=[*map(str, fonts), *fonts_for(svg)],
        sans_serif_family="DejaVu Sans",
    )
    return bytes(picture)
