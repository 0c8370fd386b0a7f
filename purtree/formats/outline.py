"""A tree as an indented outline."""

from purtree.base import checks
from purtree.base.blocks import written
from purtree.base.choices import Lang, TextStyle
from purtree.base.words import words
from purtree.core.rules.outline import outline_blocks
from purtree.core.tree.record import Tree, require_tree


def to_outline(
    tree: Tree, *, lang: Lang = "en", style: TextStyle = "plain", width: int | None = None
) -> str:
    """A line for each branch, with each condition once, in the "plain" or the "exact" style.

    Given a `width`, long sets of categories end in "+3 more", and lines are wrapped.

    This shows a tree's shape, and is only for reading. `to_text` gives whole rules, which
    `parse_rules` reads back.

    >>> import purtree as pt
    >>> print(pt.export.to_outline(pt.id3(pt.examples.weather(), max_depth=1)))
    Node  #  Rows  Confidence  Play
    root       14              all rows
    0     1     5       60.0%  ├─ Outlook = sunny → no
    1     2     4      100.0%  ├─ Outlook = overcast → yes
    2     3     5       60.0%  └─ Outlook = rain → yes
    """
    room = None if width is None else checks.integer("width", width, 30)
    blocks = outline_blocks(require_tree(tree, "to_outline"), words(lang), style, room)
    return written(blocks, room=room)
