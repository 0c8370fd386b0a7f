"""Rules and results as plain text."""

from purtree.apps.report.subjects import blocks_of
from purtree.base.blocks import written
from purtree.base.choices import Lang, TextStyle
from purtree.base.words import words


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
    return written(blocks_of(rules, words(lang), style))
