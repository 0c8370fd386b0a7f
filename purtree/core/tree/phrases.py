"""Counts, conditions and paths as people read them."""

import math
from collections.abc import Iterable, Mapping, Sequence

from purtree.base.phrases import amount, shown
from purtree.base.values import Value
from purtree.core.tree.stats import Counts, Moments, Stats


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
