"""Rules as text and as Markdown."""

import math
from collections.abc import Callable, Mapping

from purtree.export.document import Block, Grid, written
from purtree.export.models import Model, to_rules
from purtree.export.phrases import MARK, amount, percent, phrasing, shown
from purtree.export.words import words
from purtree.rules.records import Rule, RuleList
from purtree.tree.stats import Moments


def figures(rules: RuleList) -> dict[str, Callable[[Rule], str]]:
    """The numbers that stand beside each rule, by the key of their heading."""
    if rules.origin == "policy":
        return {"chance": lambda r: amount(r.support, 4), "value": lambda r: amount(r.value, 4)}
    support: dict[str, Callable[[Rule], str]] = {"support": lambda r: amount(r.support)}
    if rules.origin == "actions":
        return support | {"value": lambda r: amount(r.value, 4)}
    if rules.schema.classes:
        return support | {"confidence": lambda r: percent(r.confidence or 0) if r.support else "-"}
    return support | {"deviation": _deviation}


def _deviation(rule: Rule) -> str:
    known = isinstance(rule.stats, Moments) and rule.support
    return amount(math.sqrt(rule.stats.variance), 3) if known else "-"  # type: ignore[union-attr]


def sentences(rules: RuleList, say: Mapping[str, str]) -> Callable[[Rule], str]:
    phrase, joint = phrasing(rules, say), f" {say['and']} "
    target = "" if rules.origin == "policy" else f"{shown(rules.schema.target.name)} = "
    alone = len(rules) == 1 and rules.match != "view"
    bare = say["first" if rules.origin == "policy" else "always" if alone else "else"]

    def sentence(rule: Rule) -> str:
        premise = joint.join(map(phrase, rule.conditions))
        opening = f"{say['if']} {premise} {say['then']}" if premise else bare
        return f"{opening} {target}{shown(rule.conclusion)}"

    return sentence


def rule_blocks(rules: RuleList, lang: str) -> list[Block]:
    say = words(lang)
    title = say["title 1" if len(rules) == 1 else "title"]
    parts = [title.format(n=len(rules), target=shown(rules.schema.target.name))]
    parts += [say[f"match {rules.match}"], say.get(f"origin {rules.origin}", "")]
    columns, sentence = figures(rules), sentences(rules, say)
    rows = [
        [str(r.number), *(figure(r) for figure in columns.values()), sentence(r)] for r in rules
    ]
    header = ["#", *(say[key] for key in columns), say["rule"]]
    blocks: list[Block] = [say["space"].join(parts).strip(), Grid(header, rows, ">>><")]
    return [*blocks, say["footnote"]] if any(MARK in row[-1] for row in rows) else blocks


def to_text(rules: Model, *, lang: str = "en") -> str:
    """Rules as an aligned table, in "en", "zh" (Simplified) or "zh-TW" (Traditional).

    Thresholds and predictions are exactly the model's. † marks where missing values go.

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
    return written(rule_blocks(to_rules(rules), lang))


def to_markdown(rules: Model, *, lang: str = "en") -> str:
    """The table of `to_text` in Markdown, with every name and value escaped."""
    return written(rule_blocks(to_rules(rules), lang), "markdown")
