"""A tree in LaTeX, drawn by the package forest; or a result as a table."""

from collections.abc import Iterable

from purtree.base.blocks import wrapped, written
from purtree.base.choices import Lang, Orientation, TextStyle
from purtree.base.display import Tabled, as_result
from purtree.base.errors import OptionError
from purtree.base.latex import latex_document, latex_tabular, latex_text
from purtree.core.expected.solve import Solution
from purtree.core.rules.records import RuleList
from purtree.core.rules.titles import Titles
from purtree.core.tree.record import Tree
from purtree.core.tree.traversal import fold
from purtree.formats.pictures.sketch import LONGEST_WORD, Shape, runs_down, sketch
from purtree.formats.text import table_of

_SHAPES = {"leaf": "draw, rounded corners", "chance": "draw, ellipse", "outcome": "", "more": ""}
_DEEPEST = 40  # TeX nests no deeper, and no page is so long.


def _lines(texts: Iterable[str]) -> str:
    return r"\\".join(
        latex_text(line) for text in texts for line in wrapped(text, 26, LONGEST_WORD)
    )


def _node(shape: Shape, children: tuple[list[str], ...]) -> list[str]:
    """A node is two of forest's: the label of its branch, which so gets room, and then itself."""
    style = [_SHAPES.get(shape.kind, "draw")]
    if shape.faded:
        style.append("dashed, text=gray")
    if shape.fill and not shape.faded:
        parts = bytes.fromhex(shape.fill[1:])
        style.append("node options={{fill={{rgb,255:red,{};green,{};blue,{}}}}}".format(*parts))
    opening = ", ".join([f"[{{{_lines(shape.lines)}}}", *filter(None, style)])
    if shape.edge:
        label = _lines([*shape.edge, "✗" if shape.struck else ""])
        opening = rf"[{{{label}}}, font=\scriptsize, inner sep=1pt {opening}"
    lines = [opening, *(f"  {line}" for child in children for line in child)]
    lines[-1] += "]]" if shape.edge else "]"
    return lines


def _result(result: object, lang: Lang, style: TextStyle, document: bool) -> str:
    table = table_of(result, lang, style)
    if document:
        return written(table.blocks, "latex")
    grid = table.grid
    return latex_tabular(grid.header, grid.rows, grid.align)


def to_latex(
    tree: Tree | Solution | Tabled,
    *,
    pruned: Tree | None = None,
    max_nodes: int = 60,
    lang: Lang = "en",
    direction: Orientation = "down",
    document: bool = True,
    style: TextStyle = "plain",
    titles: Titles = None,
    rows: object = None,
    node_names: bool = False,
) -> str:
    r"""The picture of `to_svg` for a paper or a slide, as a document that is cropped to it.

    With `document=False` it is the bare picture, which needs `\\usepackage[edges]{forest}`, amssymb
    and TikZ's library shapes.geometric. A result with rows, such as that of `compare_pruners`,
    gives a page with its table, or with `document=False` a bare `tabular`.

    >>> import purtree as pt
    >>> print(pt.export.to_latex(pt.id3(pt.examples.weather()), document=False))
    \begin{forest}...Outlook...\end{forest}
    """
    if as_result(tree) is not None and not isinstance(tree, Solution | RuleList):
        return _result(tree, lang, style, document)
    drawing = sketch(tree, pruned, max_nodes, lang, style, titles, rows, node_names)
    if fold(lambda _, below: 1 + max(below, default=0), drawing.root) > _DEEPEST:
        raise OptionError(f"TeX cannot draw a tree that is over {_DEEPEST} deep. Lower max_nodes.")
    way = "" if runs_down(direction) else ", grow'=east, anchor=west"
    options = rf"for tree={{align=center, font=\small, l sep=3mm, l=0{way}}}, forked edges,"
    picture = "\n".join(
        [r"\begin{forest}", options, *fold(_node, drawing.root), r"\end{forest}", ""]
    )
    if not document:
        return picture
    notes = (line for note in drawing.notes for line in wrapped(note, 70))
    below = "".join(rf"\\\scriptsize {latex_text(line)}" for line in notes)
    packages = [r"\usepackage[edges]{forest}", r"\usetikzlibrary{shapes.geometric}"]
    body = rf"\begin{{tabular}}{{@{{}}l@{{}}}}{picture}{below}\end{{tabular}}"
    return latex_document("[border=6pt]{standalone}", packages, body)
