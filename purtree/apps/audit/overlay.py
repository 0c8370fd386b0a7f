"""Where two rule lists over the same columns give different answers."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from purtree.base.values import Bools, Ints
from purtree.core.rules.checking import regions_of
from purtree.core.rules.records import RuleList
from purtree.core.tree.algebra import Region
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
    features = {feature.name: feature for feature in old.schema.features}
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
