"""Counts, conditions and paths as people read them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from purtree.base.phrases import amount, rounded, shown
from purtree.base.values import Value
from purtree.core.tree.stats import Counts, Moments, Stats

_WITHOUT_SPREAD = 6  # The significant digits of a mean whose rows all agree.


def mean_writer(groups: Iterable[Stats | None]) -> Callable[[float], str]:
    """How the means of some groups of rows are written: as finely as the typical one is known."""
    errors = sorted(
        math.sqrt(own.variance * own.unit / own.weight)
        for own in groups
        if isinstance(own, Moments) and own.weight and own.variance
    )
    if not errors:
        return partial(rounded, digits=_WITHOUT_SPREAD)
    return partial(rounded, error=errors[(len(errors) - 1) // 2])


def stats_text(stats: Stats, classes: Sequence[Value], say: Mapping[str, str]) -> str:
    """The rows of each class that has any; or their number, mean and spread."""
    if isinstance(stats, Moments):
        mean, deviation = map(mean_writer([stats]), (stats.mean, math.sqrt(stats.variance)))
        return say["moments"].format(weight=amount(stats.weight), mean=mean, deviation=deviation)
    pairs = zip(classes, stats, strict=True)
    return say["comma"].join(f"{shown(c)} × {amount(n)}" for c, n in pairs if n) or "0"


def weights_note(
    classes: Sequence[Value], factors: Sequence[float] | None, key: str, say: Mapping[str, str]
) -> list[str]:
    """The sentence that says which figures include class weights, if there are any."""
    return (
        [say[key].format(weights=stats_text(Counts(tuple(factors)), classes, say))]
        if factors
        else []
    )


def counts_text(stats: Stats) -> str:
    numbers = (stats.weight, stats.mean) if isinstance(stats, Moments) else stats
    return f"({', '.join(map(amount, numbers))})"


def path_text(path: Iterable[object]) -> str:
    """A node as messages and the command line name it."""
    return ".".join(map(str, path)) or "root"
