"""Two rule lists laid over common columns, and where they give different answers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import compress, islice
from typing import NamedTuple, TypeAlias, cast

import numpy as np
from attrs import evolve

from purtree.base.errors import ModelError
from purtree.base.values import Bools, Floats, Ints, as_text
from purtree.core.data.schema import Feature
from purtree.core.rules.checking import regions_of
from purtree.core.rules.records import RuleList, per_condition
from purtree.core.tree.algebra import Region, holds, one_of
from purtree.core.tree.conditions import Condition
from purtree.core.tree.regions import Regions, TooManyPiecesError, as_bits, common, positions

MAX_REGIONS = 2_000_000
_CONDITIONS = 500_000  # In all the pieces that ordered lists are cut into.
_EXAMPLES = 100  # Of regions that are too many to list.

# The positions of a rule in each list, and regions whose intersection they both answer for.
Overlap: TypeAlias = tuple[int, int, tuple[Region, ...]]
# Whether the rules at some positions of the old list and of the new give different answers.
Differ: TypeAlias = Callable[[Ints, Ints], Bools]


class Found(NamedTuple):
    """Disjoint regions in which the lists differ: all of them, unless they are `partial`."""

    overlaps: list[Overlap]
    partial: bool


def _by_priority(rules: RuleList) -> dict[int, Region]:
    found = regions_of(rules, rules.tested)
    return dict(reversed(found.items())) if rules.match == "last" else found


def _overlaps(
    old: RuleList, new: RuleList, differ: Differ, *, each: int | None
) -> Iterator[Overlap]:
    """For every pair of rules that differ, all the regions that they share, or so many `each`."""
    if old.match != "one" and new.match == "one":  # A leaf is soon done with an ordered list.
        turned = _overlaps(new, old, lambda j, i: differ(i, j), each=each)
        yield from ((i, j, parts) for j, i, parts in turned)
        return
    mine, theirs = _by_priority(old), _by_priority(new)
    features = {**new.tested, **old.tested}
    both, places = Regions([*theirs.values(), *mine.values()], features), np.array(list(theirs))
    live, earlier = (1 << len(theirs)) - 1, 0
    for rank, (position, region) in enumerate(mine.items(), len(theirs)):
        met = both.overlapping(region, live)
        rivals = met & as_bits(differ(np.array(position), places))
        if new.match == "one":
            for k in positions(rivals).tolist():
                yield position, places.item(k), (region, both.items[k])
            continue
        for k in positions(met).tolist():
            if rivals >> k & 1:
                both.allowance -= 1
                box = common(region, both.items[k], features) or {}
                before = earlier | met & ((1 << k) - 1)
                for piece in islice(both.outside(box, before, searching=bool(each)), each):
                    yield position, places.item(k), (piece,)
            if both.holds(k, region):
                break
        if old.match != "one":  # No later rule of this list gets a row that this one matches.
            live &= ~both.inside(region, live)
            earlier |= 1 << rank


def examples(old: RuleList, new: RuleList, differ: Differ, most: int = _EXAMPLES) -> Found:
    """A region for each of some pairs of rules that differ. There are none only if none exist."""
    found: list[Overlap] = []
    with suppress(TooManyPiecesError):
        for overlap in islice(_overlaps(old, new, differ, each=1), most):
            found.append(overlap)  # Those before the limit is reached are kept.
        return Found(found, partial=bool(found))
    return Found(found, partial=True)


def disagreements(old: RuleList, new: RuleList, differ: Differ) -> Found:
    """All the regions in which the lists differ, or some where they are too many."""
    found, conditions = [], 0
    with suppress(TooManyPiecesError):
        for overlap in _overlaps(old, new, differ, each=None):
            found.append(overlap)
            is_piece = len(overlap[2]) == 1
            conditions += len(overlap[2][0]) * is_piece
            if len(found) > MAX_REGIONS or conditions > _CONDITIONS:
                raise TooManyPiecesError
        return Found(found, partial=False)
    return examples(old, new, differ)


_FAMILIES = {"ordinal": "categorical", "timestamp": "date"}


def _joint_feature(old: Feature | None, new: Feature | None) -> Feature:
    if old is None or new is None:
        return cast(Feature, old or new)
    if _FAMILIES.get(old.kind, old.kind) != _FAMILIES.get(new.kind, new.kind):
        raise ModelError(
            f"{old.name!r} is {old.kind} in one model and {new.kind} in the other, so they cannot "
            "be compared. Read it the same way for both."
        )
    categories = (*old.categories, *new.categories)
    if str in map(type, categories):
        categories = tuple(map(as_text, categories))
    kind = "timestamp" if new.kind == "timestamp" else old.kind
    return evolve(old, kind=kind, categories=tuple(dict.fromkeys(categories)))


def _with_default(rules: RuleList) -> RuleList:
    """Rules of whole days can leave out the hours between two. The last rule answers for those."""
    if rules.match == "last":
        return rules
    last = rules[-1]
    return rules.vouched(rules=[*rules, evolve(last, conditions=())], match="first")


def _lifted(rules: RuleList, features: Iterable[Feature]) -> RuleList:
    """The rules over more categories. Those that they do not know count as missing."""
    own_notations = (evolve(f, notation=rules.tested.get(f.name, f).notation) for f in features)
    schema = evolve(rules.schema, features=own_notations)
    if any(own.kind == "date" != schema.feature(own.name).kind for own in rules.tested.values()):
        rules = _with_default(rules)

    @cache
    def readings(name: str) -> Floats:
        return np.array(list(map(rules.tested[name].encode, schema.feature(name).categories)))

    def lift(condition: Condition, own: Feature) -> Condition:
        joint = schema.feature(own.name)
        if own.categories == joint.categories:
            return condition
        values = tuple(compress(joint.categories, holds(condition, own, readings(own.name))))
        return one_of(own.name, values, condition.missing) or condition

    if all(f.categories == schema.feature(name).categories for name, f in rules.tested.items()):
        return rules.vouched(schema=schema)
    lifted = per_condition(rules, lift)
    made = (evolve(rule, conditions=tuple(map(lifted, rule.conditions))) for rule in rules)
    return rules.vouched(rules=made, schema=schema)


def on_common_columns(old: RuleList, new: RuleList) -> tuple[RuleList, RuleList]:
    """The same two models, under one list of features: those that either tests.

    Each keeps its own way of reading their cells.
    """
    names = dict.fromkeys([*old.tested, *new.tested])
    features = [_joint_feature(old.tested.get(name), new.tested.get(name)) for name in names]
    return _lifted(old, features), _lifted(new, features)
