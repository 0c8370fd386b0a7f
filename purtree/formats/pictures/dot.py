"""A tree in Graphviz's DOT language."""

import re
from collections.abc import Iterable

from purtree.base.choices import Lang, Orientation, TextStyle
from purtree.core.expected.solve import Solution
from purtree.core.tree.record import Tree
from purtree.formats.pictures.sketch import numbered, runs_down, sketch

_DOT_SHAPES = {"chance": "ellipse", "outcome": "plaintext", "more": "plaintext"}


def _dot(lines: Iterable[str]) -> str:
    escaped = (re.sub(r'["\\]', r"\\\g<0>", line).replace("&", "&amp;") for line in lines if line)
    return '"' + r"\n".join(escaped) + '"'


def to_dot(
    tree: Tree | Solution,
    *,
    pruned: Tree | None = None,
    max_nodes: int = 500,
    lang: Lang = "en",
    direction: Orientation = "right",
    style: TextStyle = "plain",
) -> str:
    """The picture of `to_svg` as a Graphviz graph."""
    drawing = sketch(tree, pruned, max_nodes, lang, style)
    font = 'fontname="Helvetica" fontsize=11'
    way = "TB" if runs_down(direction) else "LR"
    lines = [f"graph [rankdir={way} {font} label={_dot(drawing.notes)}]"]
    lines += [f"node [{font}]", f"edge [{font} arrowhead=none]"]
    for number, parent, shape in numbered(drawing.root):
        grey = " color=gray60 fontcolor=gray50" if shape.faded else ""
        look = f"shape={_DOT_SHAPES.get(shape.kind, 'box')}{grey}"
        if shape.fill and not shape.faded:
            look += f' style="rounded,filled" fillcolor="{shape.fill}"'
        lines.append(f"n{number} [label={_dot(shape.lines)} {look}]")
        if parent is not None:
            label = _dot([*shape.edge, "✗" if shape.struck else ""])
            dashes = " style=dashed" if shape.faded else ""
            lines.append(f"n{parent} -> n{number} [label={label}{grey}{dashes}]")
    return "digraph tree {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
