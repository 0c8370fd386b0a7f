"""Counts, conditions and paths as people read them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

from purtree.base.phrases import amount, shown
from purtree.base.values import Value
from purtree.core.data.schema import Feature
from purtree.core.tree.conditions import Condition, Interval, IsMissing, chained, excluded
from purtree.core.tree.stats import Moments, Stats

MARK = "†"  # On a condition that a missing value meets too.
_LONG_SET = 12  # A longer set is written by what it leaves out, if that is shorter.


def stats_text(stats: Stats, classes: Sequence[Value], say: Mapping[str, str]) -> str:
    """The rows of each class that has any; or their number, mean and spread."""
    if isinstance(stats, Moments):
        mean = amount(stats.mean, 4)
        deviation = amount(math.sqrt(stats.variance), 4)
        return say["moments"].format(weight=amount(stats.weight), mean=mean, deviation=deviation)
    pairs = zip(classes, stats, strict=True)
    return say["comma"].join(f"{shown(c)} × {amount(n)}" for c, n in pairs if n) or "0"


def weights_note(
    classes: Sequence[Value], factors: Sequence[float] | None, key: str, say: Mapping[str, str]
) -> list[str]:
    """The sentence that says which figures include class weights, if there are any."""
    return [say[key].format(weights=stats_text(tuple(factors), classes, say))] if factors else []


def counts_text(stats: Stats) -> str:
    numbers = (stats.weight, stats.mean) if isinstance(stats, Moments) else stats
    return f"({', '.join(map(amount, numbers))})"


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


def path_text(path: Iterable[object]) -> str:
    """A node as the command line names it."""
    return ".".join(map(str, path)) or "root"
