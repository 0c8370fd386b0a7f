"""The top of a report: its warnings, what the model does, and what the report was made from."""

import datetime as dt
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from purtree.apps.judge.provenance import Provenance
from purtree.apps.judge.rated import event_text
from purtree.apps.judge.scores import Score
from purtree.apps.judge.segments import Segments
from purtree.apps.judge.shortfalls import Shortfall
from purtree.apps.judge.totals import Total, Totals, paired_totals
from purtree.base.blocks import Alert, Block, Grid, Heading
from purtree.base.phrases import percent, rounded, shown
from purtree.base.tables import Table
from purtree.base.values import TOLERANCE, ratio
from purtree.core.rules.records import RuleList
from purtree.core.rules.text import conclusion_writer

_NAMED = 5  # Answers in the opening sentence.


class Source(NamedTuple):
    """A model or a table that a report was made from. One in memory has no name."""

    role: str
    name: str | None
    rows: int | None


class Cover(NamedTuple):
    owner: str | None
    purpose: str | None
    date: dt.date
    sources: Sequence[Source]


def shortfall_alert(found: Sequence[Shortfall], say: Mapping[str, str]) -> list[Block]:
    def sentence(shortfall: Shortfall) -> str:
        measure, kind, *figures = shortfall
        digits = {"auc": "{:.2f}", "r2": "{:.2f}", "accuracy": "{:.1%}"}.get(measure, "{:.4g}")
        value, against = map(digits.format, figures)
        return say[f"{measure} {kind}"].format(value=value, against=against)

    return [Alert(say["warning"] + say["space"].join(map(sentence, found)))] if found else []


def provenance_block(found: Provenance, say: Mapping[str, str]) -> Block:
    """A warning if the model has seen the test rows, and otherwise what is known of them."""
    text = say[f"test {found.verdict}"].format(n=f"{found.shared:,}", rows=f"{found.rows:,}")
    return (
        Alert(say["warning"] + text)
        if found.verdict in ("training", "seen", "overlapping")
        else text
    )


def limit_block(
    terms: Mapping[str, Any], tested: Sequence[Total], say: Mapping[str, str], *, is_edited: bool
) -> Block:
    """`terms` are a cut-off's settings, and `tested` the totals of any test rows."""
    name = "max_rate" if "max_rate" in terms else "min_sensitivity"
    action, limit = terms.get("positive", terms["to"]), terms[name]
    text = say[f"limit {name}"].format(action=shown(action), limit=percent(limit))
    given = [total for total in tested if total.action == action]
    events = sum(total.events for total in given)
    if name == "max_rate":
        found = ratio(events, sum(total.rows for total in given))
        is_broken = found > limit + TOLERANCE
    else:
        found = ratio(events, sum(total.events for total in tested))
        is_broken = found < limit - TOLERANCE
    doubts = [say["edited after cut_off"]] if is_edited else []
    if is_broken:
        doubts.append(say["limit broken"].format(found=percent(found)))
    return Alert(say["warning"] + say["space"].join([text, *doubts])) if doubts else text


def _shares_sentence(totals: Sequence[Total], say: Mapping[str, str]) -> str:
    given = [total for total in totals if total.rows]
    if len(given) == 1:
        return say["does one"].format(answer=shown(given[0].action))
    if len(given) > _NAMED:
        return say["does many"].format(n=len(given))
    first, *middle, last = (
        say["answer share" if place else "first answer share"].format(
            answer=shown(total.action), share=percent(total.share)
        )
        for place, total in enumerate(given)
    )
    return say["does"].format(answers=say["comma"].join([first, *middle]), last=last)


def rate_range(found: Segments, say: Mapping[str, str]) -> list[str]:
    """What a model with one answer still tells apart."""
    rates = [segment.predicted for segment in found if not math.isnan(segment.predicted)]
    if len(set(rates)) < 2:
        return []
    low, high, event = percent(min(rates)), percent(max(rates)), event_text(found.rules)
    return [say["does rates"].format(event=event, low=low, high=high)]


def totals_table(totals: Totals, earlier: Totals | None, say: Mapping[str, str]) -> Table:
    """Actions keep their order. Of classes, the highest rate comes first, or else the most rows."""
    if totals.rules.concludes != "action":
        totals = totals.with_rows(
            sorted(totals, key=lambda total: (-np.nan_to_num(total.rate), -total.rows))
        )
    table = totals.table(say)
    if earlier:
        table = paired_totals({say["earlier model"]: earlier, say["this model"]: totals}, say)
    return evolve(table, before=[_shares_sentence(totals, say)])


def range_answer(rules: RuleList, say: Mapping[str, str]) -> str:
    """What a regression does."""
    answers = [rules.answer.encode(rule.conclusion) for rule in rules]
    low, high = map(conclusion_writer(rules), (min(answers), max(answers)))
    sentence = say["does one number" if low == high else "does numbers"]
    return sentence.format(target=shown(rules.answer.heading), low=low, high=high)


def score_answer(score: Score, say: Mapping[str, str]) -> str:
    if score.classes:
        return say["answer labels"].format(accuracy=percent(score.accuracy))
    return say["answer numbers"].format(rmse=rounded(score.rmse), r2=f"{score.r2:.2f}")


def cover_blocks(cover: Cover, say: Mapping[str, str]) -> list[Block]:
    facts = {"purpose": cover.purpose, "owner": cover.owner}
    blocks: list[Block] = [Heading(say["about"])]
    blocks += [f"{say[key]}{say['colon']}{text}" for key, text in facts.items() if text]
    blocks.append(say["written on"].format(date=cover.date.isoformat()))
    rows = [
        [say[f"source {role}"], name or say["in memory"], "" if size is None else f"{size:,}"]
        for role, name, size in cover.sources
    ]
    if rows:
        blocks.append(Grid([say["source"], say["file"], say["n rows"]], rows, "<<>"))
    return blocks
