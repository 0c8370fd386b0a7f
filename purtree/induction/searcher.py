"""Running the split search on a partition, and reading its findings as tests."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import frozen

from purtree.data.midpoint import midpoint
from purtree.data.schema import Feature, Schema
from purtree.data.values import Floats, Ints
from purtree.errors import OptionError
from purtree.induction import scoring, search
from purtree.induction.level import Level
from purtree.induction.recipe import Recipe
from purtree.tree.splits import Cuts, Groups, Test

# Past this many categories, a test lists only those with rows; the rest follow missing values.
MAX_LISTED = 1000

_CODES = {
    "gini": scoring.GINI,
    "entropy": scoring.ENTROPY,
    "error": scoring.ERROR,
    "variance": scoring.VARIANCE,
    "custom": scoring.CUSTOM,
}
_GAP = 1e-5  # C4.5 does not cut between values this close,
_TINY_RANGE = 1e-3  # unless the column's whole range is this small.


@frozen(eq=False)
class Survey:
    """The findings for some nodes of a level: `table[i, column]` is about node `nodes[i]`.

    `sides` holds the sides of grouped runs, and `ready` the tests of interval columns.
    """

    level: Level
    nodes: Ints
    variances: Floats
    table: Floats
    sides: Any
    ready: Mapping[tuple[int, int], Test]


@frozen(eq=False)
class Searcher:
    """A recipe's settings as the kernels take them.

    `cut(column, low, high)` places a threshold between two neighbouring values of a node.
    `intervals` holds, for a column with multiway numeric splits, its cuts or their number.
    """

    features: Sequence[Feature]
    ways: Ints
    gaps: Floats
    settings: Floats
    order: Ints
    averaged: Any
    logs: Floats
    custom: Callable[[Floats], float] | None
    intervals: Mapping[int, int | tuple[float, ...]]
    cut: Callable[[int, float, float], float]

    def survey(self, level: Level, nodes: Ints, variances: Floats) -> Survey:
        entries = level.entries
        table = np.zeros((len(nodes), len(entries), search.WIDTH))
        sides = np.empty(entries.shape, dtype=bool)
        kernel = search.SURVEY.plain if self.custom else search.SURVEY.pick(2 * entries.size)
        most_rows = int(np.diff(level.bounds).max())
        most_runs = min(most_rows, self.most_runs)
        width = max(len(level.schema.classes), 1) + 1

        def work(first: int, last: int) -> None:
            room = (
                np.empty((most_rows, 2)), np.empty(most_rows, np.int16),
                np.empty(most_rows, np.int8), np.empty((5, width)),
                np.empty(most_runs * width), np.empty((most_runs, 2)),
            )  # fmt: skip
            kernel(
                entries, level.spans, level.rows, level.weights, level.bounds, level.values,
                level.y, nodes, variances, self.ways, self.gaps, self.settings, self.logs,
                self.custom,
                *room, first, last, table, sides,
            )  # fmt: skip

        level.crew.spread(work, len(entries), 0 if self.custom else entries.shape[1])
        return Survey(level, nodes, variances, table, sides, {})

    @cached_property
    def most_runs(self) -> int:
        counts = [n if isinstance(n, int) else len(n) + 1 for n in self.intervals.values()]
        return 1 + max([1, *counts, *(len(feature.categories) for feature in self.features)])

    def choose(self, survey: Survey) -> tuple[Ints, Floats]:
        """Each node's winning column or -1, and the gain that was required of it."""
        winners, required = np.empty(len(survey.nodes), np.int64), np.empty(len(survey.nodes))
        choose = search.CHOOSE.pick(len(winners) * len(self.order))
        choose(survey.table, self.order, self.averaged, self.settings, winners, required)
        return winners, required

    def test(self, survey: Survey, i: int, column: int, finding: Sequence[float]) -> Test:
        """The test that a finding for the survey's node i describes."""
        feature, way, taker = (
            self.features[column],
            self.ways.item(column),
            int(finding[search.TAKER]),
        )
        name, levels = feature.name, feature.categories
        if way == search.ORDERED:
            value = survey.level.values.item
            low, high = (
                value(column, int(finding[search.LOW])),
                value(column, int(finding[search.HIGH])),
            )
            if not levels:
                return Cuts(name, (self.cut(column, low, high),) if high == high else (), taker)
            end = int(low + high) // 2 + 1 if high == high else len(levels)
            return Groups(name, (levels[:end], levels[end:]), taker)
        if way == search.SKIPPED:
            return survey.ready[i, column]
        level, node = survey.level, survey.nodes.item(i)
        entries = level.column(node, column)
        runs = level.values_of(node, column, entries[entries & scoring.NEW > 0]).tolist()
        codes = [int(code) for code in runs if code == code]
        listed = len(levels) <= MAX_LISTED
        if way == search.MULTIWAY:
            if listed:
                return Groups(name, [(value,) for value in levels], codes[taker])
            groups = [(levels[code],) for code in codes]
            spare = len(codes) < len(levels) and (
                len(codes) == len(runs) or self.settings[search.QUINLAN]
            )
            return Groups(name, [*groups, ()] if spare else groups, len(codes) if spare else taker)
        start = level.spans.item(node)
        sides = dict(
            zip(codes, survey.sides[column, start : start + len(codes)].tolist(), strict=True)
        )
        if (
            listed
        ):  # A category without rows here goes with the most rows, but not with missing alone.
            usual = bool(finding[search.HEAVIER]) and any(sides.values())
            sides = {code: sides.get(code, usual) for code in range(len(levels))}
        halves = [
            [levels[code] for code, side in sides.items() if side == b] for b in (False, True)
        ]
        return Groups(name, halves, taker)


def make_searcher(
    recipe: Recipe,
    schema: Schema,
    weight: float,
    distinct: Callable[[int], Floats],
) -> Searcher:
    """`weight` is that of all training rows, and `distinct` gives a column's sorted values."""
    features = list(schema.features)
    ways = np.array([_way(feature, recipe) for feature in features], dtype=np.int64)
    intervals = {
        schema.position(name): _intervals(schema.feature(name), given)
        for name, given in recipe.cuts
    }
    ways[list(intervals)] = search.SKIPPED
    numeric = [c for c, f in enumerate(features) if recipe.quinlan and not f.is_discrete]
    seen = {column: distinct(column) for column in numeric}
    gaps = np.zeros(len(features))
    for column, values in seen.items():
        if len(values) > 1 and float(values[-1]) - float(values[0]) > _TINY_RANGE:
            with np.errstate(over="ignore"):
                gaps[column] = _GAP if (values[:-1] + _GAP >= values[1:]).any() else 0

    def cut(column: int, low: float, high: float) -> float:
        if not recipe.quinlan:
            return midpoint(features[column], low, high)
        values = seen[column]  # C4.5 lowers the midpoint to a value that occurs in training.
        middle = low / 2 + high / 2 + (1e-6 if high - low > _GAP else 0)
        below = float(values[max(int(values.searchsorted(middle, "right")) - 1, 0)])
        return (below if low <= below < high else low) + 0.0

    many = (ways == search.MULTIWAY) & np.array(
        [len(f.categories) > 0.3 * weight - 1e-6 for f in features], dtype=bool
    )
    preferred = dict.fromkeys([*map(schema.position, recipe.prefer), *range(len(features))])
    whole = np.arange(1.0, min(weight, 1 << 20) + 1 if recipe.impurity == "entropy" else 1)
    settings = [
        _CODES[recipe.impurity],
        len(schema.classes),
        recipe.min_samples_leaf,
        recipe.quinlan,
        recipe.criterion == "gain_ratio",
        recipe.split_penalty,
        recipe.criterion == "gain_ratio" or recipe.observe is not None,
    ]
    return Searcher(
        features,
        ways,
        gaps,
        np.array(settings, dtype=np.float64),
        np.array(list(preferred), dtype=np.int64),
        ~many | many.all(),
        np.concatenate(([0.0], whole * np.log2(whole))),
        _checked(recipe.criterion) if callable(recipe.criterion) else None,
        intervals,
        cut,
    )


def _way(feature: Feature, recipe: Recipe) -> int:
    if feature.is_discrete and recipe.splits == "multiway":
        return search.MULTIWAY
    return search.GROUPED if feature.kind == "categorical" else search.ORDERED


def _intervals(feature: Feature, given: Any) -> int | tuple[float, ...]:
    if feature.is_discrete:
        raise OptionError(f"cuts names {feature.name!r}, which holds categories.")
    if isinstance(given, int):
        return given
    cuts = tuple(map(feature.encode, given))
    if not cuts or not all(map(math.isfinite, cuts)) or any(a >= b for a, b in pairwise(cuts)):
        raise OptionError(f"cuts[{feature.name!r}] must be finite and rising, not {given!r}.")
    return cuts


def _checked(impurity: Callable[[tuple[float, ...]], float]) -> Callable[[Floats], float]:
    def measure(tally: Floats) -> float:
        counts = tuple(np.maximum(tally, 0).tolist())
        value: object = impurity(counts) if any(counts) else 0.0
        if not isinstance(value, int | float | np.number) or not math.isfinite(value):
            raise OptionError(f"The criterion gave {value!r} for {counts}, not a finite number.")
        return float(value)

    return measure
