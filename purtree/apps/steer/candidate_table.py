"""The candidates at a node, and a split as text that can be pasted."""

import re
from collections.abc import Iterator, Mapping, Sequence

from purtree.apps.judge.segments import ratio
from purtree.apps.steer.candidates import Candidate
from purtree.base.blocks import Block, Grid
from purtree.base.phrases import amount, percent, shown, whole
from purtree.base.tables import Column, Table, optional
from purtree.core.data.schema import Feature
from purtree.core.rules.plain import Held, plain_predicate
from purtree.core.rules.reading import json_word
from purtree.core.tree.algebra import branch_conditions
from purtree.core.tree.conditions import MARK
from purtree.core.tree.phrases import path_text
from purtree.core.tree.splits import Cuts, Test
from purtree.core.tree.stats import Moments, Stats

_NAMED = 6  # Categories on a branch.
_BRANCHES = 8  # Of one candidate.


def split_text(test: Test, feature: Feature) -> str:
    """A test as the command line reads it."""

    def word(text: str) -> str:
        is_bare = re.fullmatch(r'[^\s",，|]+( [^\s",，|=]+)*', text) and text.isprintable()
        return text if is_bare else json_word(text)

    def cut(number: float) -> str:
        text = feature.spell(number)
        has_two_readings = feature.notation.decimal == "," or feature.notation.thousands == "."
        return f"{text}0" if has_two_readings and text[-4:-3] == "." else text

    if isinstance(test, Cuts):
        parts = ", ".join(map(cut, test.cuts))
    else:
        groups = (
            ",".join(word(feature.spell(feature.codes[v])) for v in own) for own in test.groups
        )
        parts = "|".join(groups)
    return f"{feature.name}={parts} missing={test.missing or 0}"


def _outcome(stats: Stats, found: Candidate) -> str:
    tree = found._tree
    if isinstance(stats, Moments):
        return amount(stats.mean, 4)
    if tree.event is not None:
        return percent(ratio(stats[tree.classes.index(tree.event)], sum(stats)))
    return (
        f"{percent(ratio(max(stats), sum(stats)))} {shown(tree.classes[stats.index(max(stats))])}"
    )


def _branches(found: Candidate, say: Mapping[str, str]) -> Iterator[list[str]]:
    feature = found._tree.schema.feature(found.feature)
    pairs = zip(branch_conditions(found.split, feature), found.branches, strict=True)
    filled = [(condition, stats) for condition, stats in pairs if condition and stats.weight]
    for condition, stats in filled[:_BRANCHES]:
        held = Held(stats.weight, stats.missing)
        text = plain_predicate(condition, feature, say, shown(feature.name), _NAMED, held)
        yield [whole(held.rows), _outcome(stats, found), text.removesuffix(f" {MARK}")]
    if len(filled) > _BRANCHES:
        yield ["", "", say["more branches"].format(n=len(filled) - _BRANCHES)]


def with_allowed(found: Sequence[Candidate]) -> list[tuple[str, Candidate]]:
    ranked = (
        (f"{n}{part}", own)
        for n, each in enumerate(found, 1)
        for part, own in (("", each), ("a", each.allowed))
    )
    return [(number, own) for number, own in ranked if own]


def candidate_table(found: Sequence[Candidate], say: Mapping[str, str]) -> Table:
    """For reading, each candidate takes a line for each branch."""
    tree = found[0]._tree
    gain = optional(lambda number: amount(number, 4))
    columns = [
        Column("feature", say["column"], shown, "<"),
        Column("gain", say["gain"], gain),
        Column("held_out_gain", say["held"], gain).shown_if(found[0].held_out_gain is not None),
        Column("chosen", say["wins"], "{:.0%}".format).shown_if(found[0].chosen is not None),
        Column("blocked", say["blocked by"], optional(str, ""), "<").shown_if(
            any(f.blocked for f in found)
        ),
    ]
    listed = with_allowed(found)
    heads, rows = Table([own for _, own in listed], columns).grid, []
    for (number, own), head in zip(listed, heads.rows, strict=True):
        for place, branch in enumerate(_branches(own, say)):
            rows.append([*([""] * (len(head) + 1) if place else [number, *head]), *branch])
    outcome = say["mean" if not tree.classes else "confidence" if tree.event is None else "rate"]
    header = ["#", *heads.header, say["n rows"], outcome, say["branch"]]
    blocks: list[Block] = [
        say["candidates at"].format(path=path_text(found[0]._path)),
        Grid(header, rows, f"<{heads.align}>><"),
        *([say["allowed instead"]] if len(listed) > len(found) else []),
    ]
    data = [
        Column(
            "split",
            say["split"],
            get=lambda own: split_text(own.split, tree.schema.feature(own.feature)),
        ),
        Column("branches", say["branches"]),
    ]
    return Table(found, [*columns, *data], blocks, is_laid_out=True)
