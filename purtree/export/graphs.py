"""A tree in the graph languages DOT and Mermaid."""

import re
from collections.abc import Iterable, Iterator

from purtree.decide import Solution
from purtree.export.sketch import Shape, colour_of, sketch
from purtree.tree.record import Tree
from purtree.tree.traversal import walk

_DOT_SHAPES = {"chance": "ellipse", "outcome": "plaintext", "more": "plaintext"}
_MERMAID_SHAPES = {"leaf": '("{}")', "chance": '(("{}"))', "outcome": '>"{}"]'}


def _numbered(root: Shape) -> Iterator[tuple[int, int | None, Shape]]:
    """Each shape with its own number and its parent's."""
    parents: dict[int, int] = {}
    for number, shape in enumerate(walk(root)):
        parents.update(dict.fromkeys(map(id, shape.children), number))
        yield number, parents.get(id(shape)), shape


def _dot(lines: Iterable[str]) -> str:
    escaped = (re.sub(r'["\\]', r"\\\g<0>", line).replace("&", "&amp;") for line in lines if line)
    return '"' + r"\n".join(escaped) + '"'


def to_dot(
    tree: Tree | Solution, *, pruned: Tree | None = None, max_nodes: int = 500, lang: str = "en"
) -> str:
    """The picture of `to_svg` as a Graphviz graph."""
    drawing = sketch(tree, pruned, max_nodes, lang)
    font = 'fontname="Helvetica" fontsize=11'
    lines = [f"graph [rankdir=LR {font} label={_dot(drawing.notes)}]"]
    lines += [f"node [{font}]", f"edge [{font} arrowhead=none]"]
    for number, parent, shape in _numbered(drawing.root):
        grey = " color=gray60 fontcolor=gray50" * shape.faded
        style = f"shape={_DOT_SHAPES.get(shape.kind, 'box')}{grey}"
        if shape.colour is not None and not shape.faded:
            style += f' style="rounded,filled" fillcolor="{colour_of(shape.colour)}40"'
        lines.append(f"n{number} [label={_dot([shape.title, shape.detail])} {style}]")
        if parent is not None:
            label = _dot([*shape.edge, "✗" * shape.struck])
            lines.append(
                f"n{parent} -> n{number} [label={label}{grey}{' style=dashed' * shape.faded}]"
            )
    return "digraph tree {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _mermaid(lines: Iterable[str]) -> str:
    special = re.compile(r"[!-+/:-<>-@\[-`{-~]")  # Mermaid reads HTML, Markdown and $$ in labels.
    return "<br>".join(special.sub(lambda c: f"#{ord(c[0])};", line) for line in lines if line)


def to_mermaid(
    tree: Tree | Solution, *, pruned: Tree | None = None, max_nodes: int = 200, lang: str = "en"
) -> str:
    """The picture of `to_svg` as a Mermaid flowchart."""
    drawing, lines = sketch(tree, pruned, max_nodes, lang), []
    for number, parent, shape in _numbered(drawing.root):
        form = _MERMAID_SHAPES.get(shape.kind, '["{}"]')
        lines.append(f"n{number}{form.format(_mermaid([shape.title, shape.detail]))}")
        if shape.faded:
            lines.append(f"style n{number} fill:#f5f5f5,stroke:#bbb,color:#888")
        elif shape.colour is not None:
            tint = colour_of(shape.colour)
            lines.append(f"style n{number} fill:{tint}40,stroke:{tint}")
        if parent is not None:
            label = _mermaid([*shape.edge, "✗" * shape.struck])
            link = ("-.-" if shape.faded else "---") + f'|"{label}"|' * bool(label)
            lines.append(f"n{parent} {link} n{number}")
    for note in drawing.notes:
        lines += [f'note["{_mermaid([note])}"]', "style note fill:none,stroke:none"]
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)
