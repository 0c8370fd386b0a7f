"""Running the search on a level, and reading what it finds as tests."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache

import numpy as np
from attrs import frozen

from purtree.base.errors import OptionError
from purtree.base.values import Floats, Ints, Value
from purtree.core.data.schema import Feature
from purtree.core.grow.rows import Attribute, Search
from purtree.core.grow.search import impurity
from purtree.core.grow.search.layout import SortedLevel, run_values
from purtree.core.grow.search.scan import scan_for
from purtree.core.grow.search.search import (
    GROUPED,
    MULTIWAY,
    ORDERED,
    SKIPPED,
    Findings,
    Room,
    Settings,
)
from purtree.core.tree.splits import Cuts, Groups, Test

_WORTH_A_THREAD = 100_000  # Entries; below this, handing work over costs more than it saves.


@frozen(eq=False)
class ColumnPool:
    """Threads that start when first needed and end with this record."""

    size: int

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.size - 1)

    def spread(self, work: Callable[[int, int], None], n_columns: int, n_rows: int) -> None:
        """Call `work(first, last)` on ranges that cover the columns."""
        parts = max(min(self.size, n_columns, n_columns * n_rows // _WORTH_A_THREAD), 1)
        ends = [n_columns * part // parts for part in range(parts + 1)]
        others = [self._pool.submit(work, ends[part], ends[part + 1]) for part in range(1, parts)]
        work(0, ends[1])
        for other in others:
            other.result()


# Past this many categories, a test lists only those with rows; the rest follow missing values.
MAX_LISTED = 1000

_KINDS = {
    "gini": impurity.GINI,
    "entropy": impurity.ENTROPY,
    "error": impurity.ERROR,
    "variance": impurity.VARIANCE,
}


@frozen(eq=False)
class Scanner:
    """A search, set up for the kernel. No column of a node has more than `most_runs` runs."""

    search: Search
    settings: Settings
    most_runs: int
    pool: ColumnPool

    def scan(self, level: SortedLevel, nodes: Ints, variances: Floats) -> Findings:
        entries = level.entries
        shape = (len(nodes), len(level.entries))
        found = Findings(
            np.full(shape, np.nan), np.zeros(shape), np.zeros(shape), np.zeros(shape, np.int32),
            np.zeros(shape, np.int32), np.zeros(shape, np.int8), np.empty(entries.shape, bool),
        )  # fmt: skip
        custom = self.settings.measure.custom
        scan, parts = scan_for(self.settings, level)
        kernel = scan.plain if custom else scan.pick(entries.size)
        rows = int(np.diff(level.members.bounds).max())
        runs = min(rows, self.most_runs)
        width = max(self.settings.classes, 1) + 1

        def work(first: int, last: int) -> None:
            loads = impurity.Loads(
                np.empty((rows, 2)), np.empty(rows, np.int16), np.empty(rows, np.int8)
            )
            room = Room(loads, np.empty((5, width)), np.empty((runs, width)), np.empty((runs, 2)))
            kernel(level, nodes, variances, self.settings, room, first, last, found, *parts)

        self.pool.spread(work, len(entries), 0 if custom else entries.shape[1])
        return found

    def tests(
        self, level: SortedLevel, nodes: Ints, found: Findings, places: Ints, columns: Ints
    ) -> list[Test]:
        """The tests that the findings at some places describe."""
        nodes = nodes[places]
        at = found.at[places, columns]
        starts = level.spans[nodes]
        rows, _, bounds = level.members
        lows, highs = (
            level.values[columns, rows[bounds[nodes] + (level.entries[columns, starts + i] >> 2)]]
            for i in (np.maximum(at - 1, 0), at)
        )
        parts = (
            nodes,
            columns,
            lows,
            highs,
            found.missing[places, columns],
            found.heavier[places, columns],
        )
        listing = self.settings.ways[columns] != ORDERED
        categories = run_values(level, nodes[listing], columns[listing])
        ways = self.settings.ways.tolist()
        attributes = self.search.attributes
        tests = []
        for node, column, low, high, missing, heavier in zip(
            *(p.tolist() for p in parts), strict=True
        ):
            if ways[column] == ORDERED:
                tests.append(self.cut(attributes[column], low, high, missing))
                continue
            feature = attributes[column].feature
            runs = next(categories)
            codes = [int(code) for code in runs if code == code]
            if ways[column] == MULTIWAY:
                apart = len(codes) == len(runs) or self.search.rules.share_missing
                tests.append(_branch_each(feature, codes, missing, spare_branch=apart))
            else:
                sides = found.sides[column, level.spans[node] :][: len(codes)].tolist()
                tests.append(
                    two_groups(feature, dict(zip(codes, sides, strict=True)), missing, heavier)
                )
        return tests

    def cut(self, attribute: Attribute, low: float, high: float, missing: int) -> Test:
        """`high` is NaN where the cut only parts the known values from the missing."""
        name = attribute.feature.name
        levels = attribute.feature.categories
        if not levels:
            cuts = (self.search.threshold(attribute, low, high),) if high == high else ()
            return Cuts(name, cuts, missing)
        end = int(low + high) // 2 + 1 if high == high else len(levels)
        return Groups(name, (levels[:end], levels[end:]), missing)


def _branch_each(
    feature: Feature, codes: Sequence[int], missing: int, *, spare_branch: bool
) -> Test:
    levels = feature.categories
    if len(levels) <= MAX_LISTED:
        return Groups(feature.name, [(value,) for value in levels], codes[missing])
    groups = [(levels[code],) for code in codes]
    if spare_branch and len(codes) < len(levels):
        return Groups(feature.name, [*groups, ()], len(codes))
    return Groups(feature.name, groups, missing)


def two_groups(feature: Feature, sides: dict[int, bool], missing: int, heavier: int) -> Test:
    """A category without rows here goes with the most rows, but not with missing values alone."""
    levels = feature.categories
    usual = bool(heavier) and any(sides.values())
    halves: tuple[list[Value], list[Value]] = ([], [])
    for code in range(len(levels)) if len(levels) <= MAX_LISTED else sides:
        halves[sides.get(code, usual)].append(levels[code])
    return Groups(feature.name, halves, missing)


def make_scanner(search: Search) -> Scanner:
    given = search.impurity
    attributes = search.attributes
    logs = _logs(int(min(search.weight, 1 << 20)).bit_length() if given == "entropy" else 0)
    if isinstance(given, str):
        measure = impurity.Measure(_KINDS[given], logs, None)
    else:
        measure = impurity.Measure(impurity.CUSTOM, logs, _checked(given))
    settings = Settings(
        np.array([_way(attribute, search.multiway) for attribute in attributes], dtype=np.int64),
        search.gaps,
        len(search.schema.classes),
        float(search.least_leaf),
        float(search.split_penalty),
        search.wants_split_information,
        search.rules,
        measure,
    )
    most_runs = 1 + max(map(_most_branches, attributes), default=1)
    return Scanner(search, settings, most_runs, ColumnPool(search.threads))


@lru_cache(maxsize=2)
def _logs(bits: int) -> Floats:
    """x·log₂ x for the whole numbers of so many bits."""
    whole = np.arange(1.0, 1 << bits)
    return np.concatenate(([0.0], whole * np.log2(whole)))


def _way(attribute: Attribute, multiway: bool) -> int:
    if attribute.intervals is not None:
        return SKIPPED
    if attribute.feature.is_discrete and multiway:
        return MULTIWAY
    return GROUPED if attribute.feature.kind == "categorical" else ORDERED


def _most_branches(attribute: Attribute) -> int:
    if isinstance(attribute.intervals, tuple):
        return len(attribute.intervals) + 1
    return attribute.intervals or len(attribute.feature.categories) or 1


def _checked(function: Callable[[tuple[float, ...]], float]) -> Callable[[Floats], float]:
    def measure(tally: Floats) -> float:
        counts = tuple(np.maximum(tally, 0).tolist())
        value: object = function(counts) if any(counts) else 0.0
        if not isinstance(value, int | float | np.number) or not math.isfinite(value):
            raise OptionError(f"The criterion gave {value!r} for {counts}, not a finite number.")
        return float(value)

    return measure
