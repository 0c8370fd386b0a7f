"""Which rule answers for a row, found from the rules' own conditions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from purtree.base.values import Floats, Ints
from purtree.core.data.schema import Feature
from purtree.core.tree.algebra import holds, span, union
from purtree.core.tree.conditions import Condition, Interval, OneOf

if TYPE_CHECKING:
    from purtree.core.rules.records import Rule

_BLOCK = 32  # Neighbouring rules are alike, so the rows that none could match are set aside first.


def covered(
    rules: Iterable["Rule"],
    features: Mapping[str, Feature],
    among: Ints,
    columns: Mapping[str, Floats],
) -> Iterator[Ints]:
    """The rows that meet each rule. Conditions shared with the rule before are tested once."""
    tested: list[Condition] = []
    rows: list[Ints] = [among]
    for rule in rules:
        shared = 0
        for mine, theirs in zip(rule.conditions, tested, strict=False):
            if mine is not theirs:
                break
            shared += 1
        del tested[shared:], rows[shared + 1 :]
        for condition in rule.conditions[shared:]:
            if not len(rows[-1]):
                break
            left, name = rows[-1], condition.feature
            tested.append(condition)
            rows.append(left[holds(condition, features[name], columns[name][left])])
        yield rows[-1]


class Gate(NamedTuple):
    """A condition on one encoded value: a range of numbers, or else the `codes` of categories."""

    feature: str
    low: float
    high: float
    codes: frozenset[int]
    missing: bool

    @classmethod
    def of(cls, condition: Condition, feature: Feature) -> "Gate":
        values = condition.values if isinstance(condition, OneOf) else ()
        codes = frozenset(feature.codes[value] for value in values)
        low, high = span(condition, Feature(feature.name))  # Exactly as written, for dates too.
        return cls(feature.name, low, high, codes, condition.missing)


def first_match(rules: Sequence[Sequence[Gate]], row: Mapping[str, float]) -> int:
    """As `first_matches` for one row, without the cost of arrays."""
    for position, gates in enumerate(rules):
        for name, low, high, codes, missing in gates:
            value = row[name]
            if not (low <= value <= high or value in codes or (missing and value != value)):
                break
        else:
            return position
    return -1


def _hull(rules: Sequence["Rule"], features: Mapping[str, Feature]) -> Iterator[Condition]:
    """Conditions that a row meets if it meets any of some rules."""
    regions = [{c.feature: c for c in rule.conditions} for rule in rules]
    for name in set(regions[0]).intersection(*regions):
        own = [region[name] for region in regions]
        if spans := [c for c in own if isinstance(c, Interval)]:
            low, high = min(c.low for c in spans), max(c.high for c in spans)
            yield Interval(name, low, high, True, True, any(c.missing for c in own))
        else:
            yield union(own, features[name])


def first_matches(
    ordered: Sequence["Rule"],
    features: Mapping[str, Feature],
    n_rows: int,
    columns: Mapping[str, Floats],
) -> Ints:
    """For each row, the position of the first rule that it meets."""
    found = np.full(n_rows, -1)
    for start in range(0, len(ordered), _BLOCK):
        block, left = ordered[start : start + _BLOCK], np.flatnonzero(found < 0)
        for condition in _hull(block, features) if len(left) > _BLOCK else ():
            name = condition.feature
            left = left[holds(condition, features[name], columns[name][left])]
        matches = covered(block, features, left, columns) if len(left) else ()
        for position, rows in enumerate(matches, start):
            found[rows[found[rows] < 0]] = position
    return found
