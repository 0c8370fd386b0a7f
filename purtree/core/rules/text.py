"""Rules, and the reason for one answer, as blocks of a document."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from purtree.base.blocks import Block
from purtree.base.languages import KEYWORDS
from purtree.base.phrases import KEYWORD, amount, is_plain, percent, shown
from purtree.base.tables import Column, Table, optional
from purtree.base.values import significant
from purtree.core.rules.plain import as_flag, plain_phrasing, rule_notes
from purtree.core.rules.records import Rule, RuleList, per_condition, sentence_alone
from purtree.core.rules.why import Check, Reason
from purtree.core.tree.conditions import MARK, Condition, predicate
from purtree.core.tree.phrases import mean_writer, stats_text, weights_note
from purtree.core.tree.stats import Moments

BARE_NAME = r"\w(?:[\w .-]*\w)?"


def json_word(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def settings_text(settings: Mapping[str, object]) -> str:
    """Settings by the names of the reader's options.

    >>> settings_text({"missing_values": ("-999",), "recode": (("m", "male"),)})
    'missing_values=["-999"], recode={"m": "male"}'
    """

    def spelled(value: object) -> str:
        are_pairs = isinstance(value, tuple | list) and not isinstance(value[0], str)
        return json_word(dict(value) if are_pairs else value)  # type: ignore[call-overload]

    return ", ".join(f"{key}={spelled(value)}" for key, value in settings.items())


def reading_lines(rules: RuleList, say: Mapping[str, str]) -> list[str]:
    return [
        f"{say['read']} {name if re.fullmatch(BARE_NAME, name) else json_word(name)}: "
        f"{settings_text(settings)}"
        for name, settings in rules.readings.items()
    ]


_OPENS = re.compile(rf"[\d.]*(?:{KEYWORDS.if_}|{KEYWORDS.else_}|{KEYWORDS.first})", re.IGNORECASE)
_OPEN_ENDED = re.compile(r"^['“”「」‘’＂＇]|//|[#＃.;．。；，、＝]")


def _figures(rules: RuleList, say: Mapping[str, str], is_rounded: bool) -> list[Column]:
    """The numbers that stand beside each rule."""
    precise = optional(partial(amount, digits=4))
    support = Column("support", say["support"], amount)
    if rules.concludes == "policy":
        return [Column("support", say["chance"], precise), Column("value", say["worth"], precise)]
    if rules.origin == "actions":
        return [support, Column("value", say["value"], precise)]
    if rules.origin == "written" and all(rule.stats is None for rule in rules):
        return []
    if rules.concludes == "action":
        return [support]
    if rules.concludes == "class":
        return [
            support,
            Column("confidence", say["confidence"], optional(percent), get=_confidence),
        ]
    spread = optional(lambda sd: amount(significant(sd, 3) if is_rounded else sd, 3))
    return [support, Column("deviation", say["deviation"], spread, get=_deviation)]


def _confidence(rule: Rule) -> float | None:
    return rule.confidence if rule.support else None


def _deviation(rule: Rule) -> float | None:
    return (
        math.sqrt(rule.stats.variance) if isinstance(rule.stats, Moments) and rule.support else None
    )


def _name_tags(rules: RuleList) -> dict[int, str]:
    """What stands before each named rule, by its identity. Further parts of one are numbered."""
    tags, seen = {}, Counter[str]()
    for rule in rules:
        if (name := rule.name) is not None:
            seen[name] += 1
            is_bare = re.fullmatch(r"\w[\w.-]*", name) and not _OPENS.match(name)
            part = f" ({seen[name]})" if seen[name] > 1 else ""
            tags[id(rule)] = f"{name if is_bare else json_word(name)}{part}: "
    return tags


def conclusion_writer(rules: RuleList) -> Callable[[Any], str]:
    """How conclusions are written for reading: a learned mean is rounded."""
    if rules.concludes != "number" or rules.origin == "written":
        return shown
    return mean_writer(rule.stats for rule in rules)


def _sentences(
    rules: RuleList, say: Mapping[str, str], plain: bool, write: Callable[[Any], str]
) -> Callable[[Rule], str]:
    phrase, joint = (plain_phrasing if plain else phrasing)(rules, say), f" {say['and']} "
    target = "" if rules.concludes == "policy" else f"{shown(rules.answer.name)} = "
    is_written = rules.origin in ("written", "tree") and rules.concludes == "action"
    names = _name_tags(rules)

    def sentence(rule: Rule) -> str:
        premise = joint.join(map(phrase, rule.conditions))
        opening = f"{say['if']} {premise} {say['then']}" if premise else say[rules.bare]
        answer = write(rule.conclusion)
        is_open = is_written and (
            _OPEN_ENDED.search(answer) or KEYWORD.search(answer) or not is_plain(answer)
        )
        if is_open and answer[0] != '"':
            answer = f'"{answer}"'  # No list of classes tells a reader where such an action ends.
        return f"{names.get(id(rule), '')}{opening} {target}{answer}"

    return sentence


def _opening(rules: RuleList, say: Mapping[str, str]) -> str:
    parts = [say[f"match {rules.match}"], say.get(f"origin {rules.origin}", "")]
    if rules.concludes != "policy":
        title = say["title 1" if len(rules) == 1 else "title"]
        parts.insert(0, title.format(n=len(rules), target=shown(rules.answer.name)))
    elif not rules:
        return say["no decision"]
    return say["space"].join(parts).strip()


def rule_table(
    rules: RuleList, say: Mapping[str, str], *, plain: bool = False, rounding: bool = False
) -> Table:
    """The `plain` style rounds a regression's answers, and `rounding` alone does only that."""
    write = conclusion_writer(rules) if plain or rounding else shown
    columns = [Column("number", "#", str)]
    columns.append(Column("conditions", say["conditions"], get=exact_premise(rules, say)))
    columns.append(Column("conclusion", rules.answer.name))
    columns += _figures(rules, say, write is not shown)
    columns.append(Column(None, say["rule"], str, "<", _sentences(rules, say, plain, write)))
    columns += [Column("name", say["name"])] if rules.is_named else []
    notes = rule_notes(rules, say) if plain else _footnote(rules, say)
    notes += weights_note(rules.schema.classes, rules.class_weight, "weighted", say)
    notes += [] if write is shown else [say["rounded"]]
    notes += [] if plain else reading_lines(rules, say)
    return Table(rules.rules, columns, [_opening(rules, say)], notes)


def loose_rule_table(rules: Sequence[Rule], say: Mapping[str, str]) -> Table:
    """Some rules that were taken out of their list."""
    confidence = Column("confidence", say["confidence"], optional(percent), get=_confidence)
    columns = [
        Column("number", "#", str),
        Column("support", say["support"], amount),
        confidence.shown_if(any(rule.confidence is not None for rule in rules)),
        Column("rule", say["rule"], str, "<", partial(sentence_alone, say=say)),
    ]
    is_marked = any(MARK in str(own) for rule in rules for own in rule.conditions)
    return Table(rules, columns, after=[say["footnote"]] if is_marked else [])


def _footnote(rules: RuleList, say: Mapping[str, str]) -> list[str]:
    phrase = phrasing(rules, say)
    marked = any(MARK in phrase(condition) for rule in rules for condition in rule.conditions)
    return [say["footnote"]] if marked else []


def reason_table(reason: Reason, say: Mapping[str, str]) -> Table:
    rules, rule = reason.rules, reason.rule
    conclusion = f"{shown(rules.answer.name)} = {shown(rule.conclusion)}"
    opening = [
        say["because"].format(
            conclusion=conclusion,
            n=rule.number if rule.name is None else f"{rule.number} ({shown(rule.name)})",
        )
    ]
    if rules.match == "first" and rule.number > 1:
        opening.append(say["no earlier"])
    phrase = phrasing(rules, say)

    def value(check: Check) -> str:
        if check.value is None:
            return say["missing"]
        text = shown(check.value)
        return say["unknown"].format(value=text) if check.missing else text

    def condition(check: Check) -> str:
        own, feature = check.condition, rules.tested[check.condition.feature]
        read = as_flag(own, feature) if check.value in (0, 1, None) else own
        return predicate(read, feature, say, shown(feature.name))

    columns = [
        Column("feature", say["column"], shown, "<", attrgetter("condition.feature")),
        Column("value", say["row value"]),
        Column(None, say["row value"], str, "<", value),
        Column("condition", say["condition"], str, "<", condition),
        Column("missing", say["missing"]),
    ]
    blocks: list[Block] = []
    if rule.value is not None:
        blocks.append(f"{say['worth']}{say['colon']}{amount(rule.value, 4)}")
    elif rule.stats is not None:
        stats = stats_text(rule.stats, rules.schema.classes, say)
        blocks.append(say["evidence" if rule.support else "borrowed"].format(stats=stats))
    if any(MARK in phrase(check.condition) for check in reason.checks):
        blocks.append(say["footnote"])
    return Table(reason.checks, columns, [say["space"].join(opening)], blocks)


def phrasing(rules: RuleList, say: Mapping[str, str]) -> Callable[[Condition], str]:
    names = {name: shown(name) for name in rules.tested}
    return per_condition(rules, lambda c, feature: predicate(c, feature, say, names[c.feature]))


def exact_premise(rules: RuleList, say: Mapping[str, str]) -> Callable[[Rule], str]:
    """A rule's exact conditions, in words that need no footnote."""
    phrase = phrasing(rules, say)

    def spelled(condition: Condition) -> str:
        text = phrase(condition)
        return f"{text[:-2]} {say['or missing']}" if text.endswith(f" {MARK}") else text

    return lambda rule: f" {say['and']} ".join(map(spelled, rule.conditions)) or say[rules.bare]
