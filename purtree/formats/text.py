"""Rules, results and outlines as plain text or Markdown."""

from typing import cast, get_args

from pyrsistent import PVector

from purtree.base import checks
from purtree.base.blocks import written
from purtree.base.choices import Lang, TextStyle
from purtree.base.display import as_result
from purtree.base.tables import Table
from purtree.base.words import words
from purtree.core.expected.solve import RuleSource
from purtree.core.rules.model import to_rules
from purtree.core.rules.outline import outline_blocks
from purtree.core.rules.records import Rule
from purtree.core.rules.text import loose_rule_table
from purtree.core.tree.record import Tree, require_tree


def table_of(subject: object, lang: Lang, style: TextStyle = "exact") -> Table:
    """A result's own table, or else that of a model's rules."""
    checks.one_of("style", style, get_args(TextStyle))
    some = [subject] if isinstance(subject, Rule) else subject
    if isinstance(some, list | tuple | PVector) and all(isinstance(own, Rule) for own in some):
        return loose_rule_table(list(some), words(lang))
    result = as_result(subject)
    if result is None:
        result = to_rules(cast(RuleSource, subject))
    return result.table(words(lang), style)


def to_text(rules: object, *, lang: Lang = "en", style: TextStyle = "exact") -> str:
    """Rules as an aligned table, in "en", "zh" (Simplified) or "zh-TW" (Traditional).

    Thresholds and predictions are exactly the model's, and † marks where missing values go. The
    "plain" `style` is for reading, and says what it leaves out. Besides trees and rule lists, this
    takes a rule, a list of some, and what `why`, `compare`, `decide` and the scoring functions
    return.

    >>> import purtree as pt
    >>> print(pt.export.to_text(pt.cart(pt.examples.cheat_train(), max_depth=1)))
    2 rules for Cheat. Every row matches exactly one.
    <BLANKLINE>
    #  Support  Confidence  Rule
    1        6       50.0%  IF MaritalStatus in {Single, Divorced} † THEN Cheat = no
    2        4      100.0%  IF MaritalStatus = Married THEN Cheat = no
    <BLANKLINE>
    † also holds when the value is missing, or is a category that the model does not know.
    <BLANKLINE>
    """
    return written(table_of(rules, lang, style).blocks)


def to_markdown(rules: object, *, lang: Lang = "en", style: TextStyle = "exact") -> str:
    """What `to_text` gives, in Markdown, with every name and value escaped.

    >>> import purtree as pt
    >>> print(pt.export.to_markdown(pt.id3(pt.examples.weather())))
    5 rules for Play. ...
    | 3 | 4 | 100.0% | IF Outlook = overcast THEN Play = yes |
    ...
    """
    return written(table_of(rules, lang, style).blocks, "markdown")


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
