"""Rules and results as plain text and as Markdown."""

from typing import cast, get_args

from purtree.base import checks
from purtree.base.blocks import written
from purtree.base.choices import Lang, TextStyle
from purtree.base.display import as_result
from purtree.base.tables import Table
from purtree.base.words import words
from purtree.core.expected.solve import RuleSource
from purtree.core.rules.model import to_rules


def table_of(subject: object, lang: Lang, style: TextStyle = "exact") -> Table:
    """A result's own table, or else that of a model's rules."""
    checks.one_of("style", style, get_args(TextStyle))
    result = as_result(subject)
    if result is None:
        result = to_rules(cast(RuleSource, subject))
    return result.table(words(lang), style)


def to_text(rules: object, *, lang: Lang = "en", style: TextStyle = "exact") -> str:
    """Rules as an aligned table, in "en", "zh" (Simplified) or "zh-TW" (Traditional).

    Thresholds and predictions are exactly the model's, and † marks where missing values go. The
    "plain" `style` is for reading, and says what it leaves out. Besides trees and rule lists, this
    takes what `why`, `compare`, `decide` and the scoring functions return.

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
    """What `to_text` gives, in Markdown, with every name and value escaped."""
    return written(table_of(rules, lang, style).blocks, "markdown")
