"""The values that a test row may have in a column of numbers or times."""

import datetime as dt
import math
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Literal, TypeAlias

from attrs import frozen

from purtree.base import checks
from purtree.base.errors import DataError, OptionError
from purtree.base.values import DAY, SECOND, as_microseconds
from purtree.core.data.schema import Feature
from purtree.core.rules.records import RuleList
from purtree.core.tree.algebra import one_of, span
from purtree.core.tree.conditions import Condition, Interval, comparisons
from purtree.core.tree.regions import value_in
from purtree.formats.tables.cells.numbers import value_of

Decimals: TypeAlias = int | Mapping[str, int | None] | None
Way: TypeAlias = Literal[-1, 1]

_TINY = 1e-9  # Zero's neighbours, since its neighbouring floats are too small for databases.
_ALL_TIME = as_microseconds(dt.datetime.min) or 0, as_microseconds(dt.date.max) or 0


@frozen
class Scale:
    """The multiples of `step`, or all floats but those nearer to 0 than `tiny`.

    The `barred` values are left out, since a file's cell with one is read as something else.
    """

    feature: Feature
    step: Fraction | None
    tiny: float
    barred: frozenset[float]

    def _snapped(self, number: float, way: Way) -> float:
        if self.step is None:
            is_too_small = 0 < abs(number) < self.tiny
            return (way * self.tiny if way * number > 0 else 0.0) if is_too_small else number
        steps = round(Fraction(number) / self.step)
        falls_short = way * float(steps * self.step) < way * number
        return float((steps + way * falls_short) * self.step)

    def onward(self, number: float, way: Way) -> float:
        """The first value from a number on, upward or downward."""
        while math.isfinite(number) and (number := self._snapped(number, way)) in self.barred:
            number = math.nextafter(number, way * math.inf)
        return number

    def beyond(self, number: float, way: Way) -> float:
        return self.onward(math.nextafter(number, way * math.inf), way)

    def has(self, number: float) -> bool:
        if self.feature.kind == "numeric":
            return math.isfinite(number)
        least, most = (0, DAY - 1) if self.feature.kind == "time" else _ALL_TIME
        return least <= number <= most

    def fitted(self, condition: Condition) -> Condition | None:
        """The same values as low ≤ x < high. Any piece of such intervals then holds a value."""
        if not isinstance(condition, Interval):
            return condition
        least, most = span(condition, self.feature)
        low = condition.low if math.isinf(condition.low) else self.onward(least, 1)
        high = condition.high if math.isinf(condition.high) else self.beyond(most, 1)
        if low >= high:
            return one_of(condition.feature, (), condition.missing)
        return Interval(condition.feature, low, high, True, math.isinf(high), condition.missing)

    def ordinary(self, condition: Condition | None) -> float:
        """A plain value that meets a fitted condition: NaN only where nothing else does."""
        low, high = span(condition, self.feature)
        number = self.onward(self.feature.encode(value_in(condition, self.feature)), 1)
        return self.onward(high, -1) if number > high else max(number, low)


def decimals_of(rules: RuleList, decimals: Decimals) -> dict[str, int | None]:
    """The decimals that each column of numbers keeps, and each of times in its seconds."""

    def checked(digits: object) -> int | None:
        if digits is None:
            return None
        return int(checks.number("decimals", checks.integer("decimals", digits), 0, 30))

    usual = None if isinstance(decimals, Mapping) else checked(decimals)
    found = {
        feature.name: 0 if feature.whole else usual if feature.kind == "numeric" else None
        for feature in rules.schema.features
        if not feature.is_discrete and feature.kind != "date"
    }
    for name, digits in decimals.items() if isinstance(decimals, Mapping) else ():
        feature = rules.schema.feature(name)
        if feature.name not in found:
            raise OptionError(f"Column {feature.name!r} is {feature.kind}, and has no decimals.")
        found[feature.name] = checked(digits)
    return found


def _replaced(feature: Feature) -> Iterator[float]:
    notation = feature.notation
    for cell in (*notation.missing_values, *dict(notation.recode)):
        with suppress(DataError):
            yield feature.encode(cell)
        if (number := value_of(cell, notation.decimal or ".")) is not None:
            yield number


def scales_of(rules: RuleList, decimals: Decimals) -> dict[str, Scale]:
    """One for each column that is not of categories."""
    digits = decimals_of(rules, decimals)
    intervals = {id(c): c for rule in rules for c in rule.conditions if isinstance(c, Interval)}
    tiny = dict.fromkeys(rules.schema.positions, _TINY)
    for interval in intervals.values():
        sizes = (abs(bound) / 1000 for _, bound in comparisons(interval) if bound)
        tiny[interval.feature] = max(min([tiny[interval.feature], *sizes]), sys.float_info.min)

    def step(feature: Feature) -> Fraction | None:
        kept = digits.get(feature.name)
        if feature.kind == "numeric":
            return None if kept is None else Fraction(1, 10**kept)
        return Fraction(
            DAY if feature.kind == "date" else SECOND // 10 ** min(6, 6 if kept is None else kept)
        )

    return {
        feature.name: Scale(
            feature, step(feature), tiny[feature.name], frozenset(_replaced(feature))
        )
        for feature in rules.schema.features
        if not feature.is_discrete
    }
