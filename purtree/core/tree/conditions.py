"""What a branch or a rule asks of one column, and how that is written."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import TypeAlias

from attrs import field, frozen

from purtree.base.checks import short
from purtree.base.frozen import unlisted
from purtree.base.phrases import shown
from purtree.base.values import Value
from purtree.base.words import words
from purtree.core.data.schema import Feature, Kind


@frozen
class Interval:
    """A numeric or date column lies between two bounds, or with `missing` may also be missing.

    An infinite bound is no bound. Where the column's `kind` is a date or a time, the bounds are
    microseconds since 1970 or since midnight. `kind` repeats the column's, and only serves to
    print them.
    """

    feature: str
    low: float = -inf
    high: float = inf
    low_closed: bool = False
    high_closed: bool = True
    missing: bool = False
    kind: Kind = field(default="numeric", kw_only=True, repr=False, eq=False)

    def __str__(self) -> str:
        return worded_alone(self, words("en"))


@frozen
class OneOf:
    """A column has one of these categories, or with `missing` may also be missing or unknown."""

    feature: str
    values: tuple[Value, ...] = field(repr=short, converter=unlisted)
    missing: bool = False

    def __str__(self) -> str:
        return worded_alone(self, words("en"))


@frozen
class IsMissing:
    """A column is missing, or has a category that the model does not know."""

    feature: str

    @property
    def missing(self) -> bool:
        return True

    def __str__(self) -> str:
        return worded_alone(self, words("en"))


Condition: TypeAlias = Interval | OneOf | IsMissing


def worded_alone(condition: Condition, say: Mapping[str, str]) -> str:
    """A condition whose column is not at hand."""
    name = shown(condition.feature)
    if isinstance(condition, OneOf):
        mark = f" {MARK}" if condition.missing else ""
        return f"{name} {membership(condition.values, say, None)}{mark}"
    kind = condition.kind if isinstance(condition, Interval) else "numeric"
    return predicate(condition, Feature(condition.feature, kind), say, name)


def comparisons(interval: Interval) -> list[tuple[str, float]]:
    """The sign and the number of each finite bound, the lower first."""
    found = []
    if interval.low > -inf:
        found.append((">=" if interval.low_closed else ">", interval.low))
    if interval.high < inf:
        found.append(("<=" if interval.high_closed else "<", interval.high))
    return found


def chained(
    interval: Interval,
    name: str,
    spell: Callable[[float], str],
    at_most: str = "<=",
    at_least: str = ">=",
) -> str:
    """An interval as in `1 < x <= 2` or `x > 1`, or nothing if it has no bound."""
    signs = {"<=": at_most, ">=": at_least, "<": "<", ">": ">"}
    match comparisons(interval):
        case [(lower, low), (upper, high)]:
            return (
                f"{spell(low)} {signs[lower.replace('>', '<')]} {name} {signs[upper]} {spell(high)}"
            )
        case [(sign, bound)]:
            return f"{name} {signs[sign]} {spell(bound)}"
    return ""


def excluded(condition: OneOf, feature: Feature) -> tuple[Value, ...]:
    """The known categories that fail the condition."""
    allowed = set(condition.values)
    return tuple(value for value in feature.categories if value not in allowed)


MARK = "†"  # On a condition that a missing value meets too.
_LONG_SET = 12  # A longer set is written by what it leaves out, if that is shorter.


def listed(values: Sequence[Value], say: Mapping[str, str], most: int | None = None) -> str:
    """Categories in braces, of which only so many are named."""
    names = [shown(value) for value in values[:most]]
    if len(values) > len(names):
        names[-1] = say["plus more"].format(n=len(values) - len(names) + 1)
    return f"{{{', '.join(names)}}}"


def membership(
    values: Sequence[Value], say: Mapping[str, str], most: int | None, *, negated: bool = False
) -> str:
    """What follows a column's name to say that it is one of these categories, or none of them."""
    if len(values) == 1:
        return f"{'≠' if negated else '='} {shown(values[0])}"
    return f"{say['not in' if negated else 'in']} {listed(values, say, most)}"


def range_text(interval: Interval, name: str, spell: Callable[[float], str]) -> str:
    if interval.low == interval.high and interval.low_closed and interval.high_closed:
        return f"{name} = {spell(interval.low)}"
    return chained(interval, name, spell, "≤", "≥")


def predicate(
    condition: Condition,
    feature: Feature,
    say: Mapping[str, str],
    name: str,
    most: int | None = None,
) -> str:
    """A condition, with `name` standing for its column. A picture names `most` categories."""
    if isinstance(condition, IsMissing):
        return f"{name} {say['is missing or unknown' if feature.is_discrete else 'is missing']}"
    mark = f" {MARK}" if condition.missing else ""
    if isinstance(condition, Interval):
        text = range_text(condition, name, feature.spell)
        return text + mark if text else f"{name} {say['is known']}"
    if condition.missing and len(condition.values) > max(_LONG_SET, len(feature.categories) / 2):
        return f"{name} {membership(excluded(condition, feature), say, most, negated=True)}{mark}"
    return f"{name} {membership(condition.values, say, most)}{mark}"
