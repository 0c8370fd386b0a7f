"""A tree in the languages of programs that lay out graphs: Graphviz's DOT, and Mermaid."""

import re
from collections.abc import Iterable

from purtree.base.choices import Lang, Orientation, TextStyle
from purtree.base.errors import OptionError
from purtree.core.expected.solve import Solution
from purtree.core.rules.titles import Titles
from purtree.core.tree.record import Tree
from purtree.core.tree.traversal import walk
from purtree.formats.pictures.sketch import Sketch, numbered, runs_down, sketch

_DOT_SHAPES = {"chance": "ellipse", "outcome": "plaintext", "more": "plaintext"}

_MOST_TEXT, _MOST_EDGES = 50_000, 500  # Past these, Mermaid draws only an error.
_MERMAID_SHAPES = {"leaf": '("{}")', "chance": '(("{}"))', "outcome": '>"{}"]'}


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
    titles: Titles = None,
    rows: object = None,
    node_names: bool = False,
) -> str:
    """The picture of `to_svg` as a Graphviz graph.

    >>> import purtree as pt
    >>> print(pt.export.to_dot(pt.id3(pt.examples.weather())))
    digraph ...Outlook...
    """
    drawing = sketch(tree, pruned, max_nodes, lang, style, titles, rows, node_names)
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


def _mermaid(lines: Iterable[str]) -> str:
    special = re.compile(r"[!-+/:-<>-@\[-`{-~]")  # Mermaid reads HTML, Markdown and $$ in labels.
    return "<br>".join(special.sub(lambda c: f"#{ord(c[0])};", line) for line in lines if line)


def to_mermaid(
    tree: Tree | Solution,
    *,
    pruned: Tree | None = None,
    max_nodes: int = 200,
    lang: Lang = "en",
    direction: Orientation = "right",
    style: TextStyle = "plain",
    titles: Titles = None,
    rows: object = None,
    node_names: bool = False,
) -> str:
    """The picture of `to_svg` as a Mermaid flowchart, with fewer nodes if Mermaid needs that.

    >>> import purtree as pt
    >>> print(pt.export.to_mermaid(pt.id3(pt.examples.weather())))
    flowchart LR...Outlook...
    """
    while True:
        drawing = sketch(tree, pruned, max_nodes, lang, style, titles, rows, node_names)
        text = _flowchart(drawing, direction)
        size = sum(1 for _ in walk(drawing.root))
        if len(text.encode("utf-16-le", "replace")) <= 2 * _MOST_TEXT and size <= _MOST_EDGES:
            return text
        if max_nodes <= 3:
            raise OptionError(f"The names alone pass Mermaid's limit of {_MOST_TEXT:,} characters.")
        max_nodes = max(min(max_nodes, size) * 4 // 5, 3)


def _flowchart(drawing: Sketch, direction: str) -> str:
    lines = []
    for number, parent, shape in numbered(drawing.root):
        form = _MERMAID_SHAPES.get(shape.kind, '["{}"]')
        lines.append(f"n{number}{form.format(_mermaid(shape.lines))}")
        if shape.faded:
            lines.append(f"style n{number} fill:#f5f5f5,stroke:#bbb,color:#888")
        elif shape.fill:
            lines.append(f"style n{number} fill:{shape.fill},stroke:#7b8794")
        if parent is not None:
            label = _mermaid([*shape.edge, "✗" if shape.struck else ""])
            link = "-.-" if shape.faded else "---"
            if label:
                link += f'|"{label}"|'
            lines.append(f"n{parent} {link} n{number}")
    if drawing.notes:
        lines += [f'note["{_mermaid(drawing.notes)}"]', "style note fill:none,stroke:none"]
    way = "TD" if runs_down(direction) else "LR"
    return f"flowchart {way}\n" + "".join(f"  {line}\n" for line in lines)
