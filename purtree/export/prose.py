"""Rules and results as text or Markdown."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from purtree.decide import Breakpoint, Case, Information, Solution, Strategy, Swing
from purtree.evaluation import CrossValidation, RuleScore, Score
from purtree.export import decisions, results
from purtree.export.document import Block, written
from purtree.export.models import Model, to_rules
from purtree.export.text import reason_blocks, rule_blocks
from purtree.export.words import words
from purtree.rules.why import Reason


def blocks_of(subject: Any, say: Mapping[str, str]) -> Sequence[Block]:
    match subject:
        case Reason():
            return reason_blocks(subject, say)
        case Solution():
            return decisions.solution_blocks(subject, say)
        case Information():
            return decisions.information_blocks(subject, say)
        case Score():
            name = say["validated" if isinstance(subject, CrossValidation) else "given"]
            return results.score_blocks({name: subject}, say)
        case dict() if subject and all(isinstance(item, Score) for item in subject.values()):
            return [results.comparison_table(subject, say)]
        case (RuleScore(), *_):
            return [results.rule_score_table(subject, say)]
        case (Strategy(), *_):
            return decisions.strategy_blocks(subject, say)
        case (Case(), *_):
            return decisions.case_blocks(subject, say)
        case (Swing(), *_):
            return decisions.swing_blocks(subject, say)
        case (Breakpoint(), *_):
            return decisions.breakpoint_blocks(subject, say)
        case tuple(()):
            return []
    return rule_blocks(to_rules(cast(Model, subject)), say)


def to_text(rules: Any, *, lang: str = "en") -> str:
    """Rules as an aligned table, in "en", "zh" (Simplified) or "zh-TW" (Traditional).

    Thresholds and predictions are exactly the model's. † marks where missing values go. Besides
    trees and rule lists, it takes what `why`, `decide` and the scoring functions return.

    >>> import purtree as pt
    >>> print(pt.export.to_text(pt.cart(pt.examples.cheat_train(), max_depth=1)))
    2 rules for Cheat. Every row matches exactly one.
    <BLANKLINE>
    #  Support  Confidence  Rule
    1        6       50.0%  IF MaritalStatus in {Divorced, Single} † THEN Cheat = no
    2        4      100.0%  IF MaritalStatus = Married THEN Cheat = no
    <BLANKLINE>
    † also holds when the value is missing, or is a category that the model does not know.
    <BLANKLINE>
    """
    return written(blocks_of(rules, words(lang)))


def to_markdown(rules: Any, *, lang: str = "en") -> str:
    """What `to_text` gives, in Markdown, with every name and value escaped."""
    return written(blocks_of(rules, words(lang)), "markdown")
