"""Growing from count tables: the engine counts a level, and the usual step chooses.

A cell of a count table stands in for all its rows, as one row with their weight. Each column has
cells of its own, so each is searched as a level with a single column.

Where counts are whole numbers, a split's heaviest child is not counted: it has what its siblings
leave of their parent.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from attrs import asdict, evolve, frozen

from purtree._checks import listing
from purtree.data.values import Floats, Ints
from purtree.errors import OptionError
from purtree.induction.grow import blank_tree, held_out_rows
from purtree.induction.grower import Grower, Trail, path_of
from purtree.induction.intervals import with_intervals
from purtree.induction.level import Brood, Level
from purtree.induction.recipe import Recipe
from purtree.induction.scoring import ABSENT, NEW
from purtree.induction.searcher import Searcher, Survey, make_searcher
from purtree.induction.threads import Crew
from purtree.sql.queries import Cells, added, count, routing
from purtree.sql.remote import EngineDataset
from purtree.tree.costs import cost_matrix
from purtree.tree.record import Tree
from purtree.tree.splits import Test, branches_of
from purtree.tree.stats import Moments, Stats, weight_of

MAX_CELLS = 20_000_000  # In one level's count table.

# A level's count table, and the children of each of its nodes that was split.
Ancestry: TypeAlias = tuple[Cells, Mapping[int, range]]


@frozen(eq=False)
class Counter:
    """Counts levels of one dataset. `values[column][bin]` is the value that stands for a bin."""

    data: EngineDataset
    values: Sequence[Floats]
    class_weight: tuple[float, ...] | None

    def brood(self, stats: list[Stats], above: Ancestry | None = None) -> Brood:
        return stats, lambda trails: self.level(trails, stats, above)

    def level(
        self, trails: Mapping[int, Trail], stats: Sequence[Stats], above: Ancestry | None
    ) -> Any:
        self.refuse_large(trails)
        whole = self.data.classes and self.data.source.weights is None
        cells = counts = (
            self.subtracted(trails, stats, above)
            if above and whole
            else self.counted(trails, stats)
        )
        if self.class_weight:
            factors = np.take(self.class_weight, cells.y.astype(np.intp))
            cells = evolve(cells, weight=cells.weight * factors)
        cells = cells.take(np.flatnonzero(cells.weight > 0))
        columns = [cells.take(np.flatnonzero(cells.column == c)) for c in range(len(self.values))]
        return CountedLevel(self, counts, columns, len(stats))

    def refuse_large(self, trails: Mapping[int, Trail]) -> None:
        per_node = sum(len(own) + 1 for own in self.values) * max(len(self.data.classes), 1)
        size = min(len(trails) * per_node, len(self.data) * len(self.values))
        if size > MAX_CELLS:
            raise OptionError(
                f"The count table at depth {len(path_of(next(iter(trails.values()))))} could have "
                f"{size:,} cells, past the limit of {MAX_CELLS:,}. Lower max_depth or bins, or "
                "raise min_samples_leaf."
            )

    def counted(self, trails: Mapping[int, Trail], stats: Sequence[Stats]) -> Cells:
        schema, width = self.data.schema, max(map(len, self.values))
        rows, aliases = self.data.source.coded(schema, schema.positions)
        features = list(schema.features)
        order = sorted(range(len(features)), key=lambda column: features[column].is_discrete)
        cells = count(
            rows,
            routing(rows, aliases, *_skeleton(trails)),
            len(schema.classes),
            [own.mean for own in stats if isinstance(own, Moments)],
            [aliases[features[column].name][0] for column in order],
            [self.values[column] for column in order if not features[column].is_discrete],
            width,
        )
        return evolve(cells, column=np.take(order, cells.column))

    def subtracted(
        self, trails: Mapping[int, Trail], stats: Sequence[Stats], above: Ancestry
    ) -> Cells:
        (older, families), asked, weights = above, dict(trails), list(map(weight_of, stats))
        heir_of_parent, heir_of_sibling = np.full(older.node.max() + 1, -1), np.full(len(stats), -1)
        for parent, children in families.items():
            heir = max(children, key=lambda child: weights[child] * (child in trails))
            if heir in trails and weights[heir] > sum(
                weights[c] for c in children if c not in trails
            ):
                trail, test, _ = trails[heir]
                asked |= {child: (trail, test, branch) for branch, child in enumerate(children)}
                del asked[heir]
                heir_of_parent[parent] = heir_of_sibling[children] = heir
        cells = self.counted(asked, stats)
        given = evolve(older, node=heir_of_parent[older.node])
        taken = evolve(cells, node=heir_of_sibling[cells.node], weight=-cells.weight)
        return added([cells, given, taken])


def _skeleton(trails: Mapping[int, Trail]) -> tuple[tuple[int, ...], Any]:
    """The tests on the way to some nodes, as `routing` takes them."""
    found: dict[tuple[int, ...], Any] = {}
    for node, trail in trails.items():
        path = tuple(path_of(trail))
        found[path] = node
        while path and path[:-1] not in found:
            path, (trail, test, _) = path[:-1], trail
            found[path] = test, [(*path, branch) for branch in range(test.n_branches)]
    return (), found.get


@frozen(eq=False)
class CountedLevel:
    counter: Counter
    counts: Cells  # Of all columns, and without class weights.
    columns: Sequence[Cells]
    n_nodes: int

    def values(self, column: int, bins: Ints) -> Floats:
        own = self.counter.values[column]
        return np.append(own, np.nan)[np.minimum(bins, len(own))]

    def alone(self, column: int) -> Level:
        cells = self.columns[column]
        values, rows = self.values(column, cells.bin), np.arange(len(cells.y), dtype=np.int32)
        bounds = cells.node.searchsorted(np.arange(self.n_nodes + 1)).astype(np.int64)
        fresh = (np.diff(cells.bin, prepend=-1) != 0) | (np.diff(cells.node, prepend=-1) != 0)
        entries = (rows - bounds[cells.node]) << 2 | fresh * NEW | np.isnan(values) * ABSENT
        table, y = values.reshape(1, -1), cells.y.copy()
        table.flags.writeable = y.flags.writeable = False  # As a dataset's, for the same kernels.
        packed = entries.astype(np.int32).reshape(1, -1)
        return Level(
            self.counter.data.schema, table, y, rows, cells.weight, bounds, packed, bounds, Crew(1)
        )

    def divide(self, nodes: Sequence[int], tests: Sequence[Test], _fractional: bool) -> Brood:
        schema, families = self.counter.data.schema, {}
        stats: list[Stats] = []
        for node, test in zip(nodes, tests, strict=True):
            column = schema.positions[test.feature]
            cells = self.columns[column]
            cells = cells.take(slice(*cells.node.searchsorted([node, node + 1])))
            values = self.values(column, cells.bin)
            branches = branches_of(test, schema.features[column], values, test.missing)
            families[node] = range(len(stats), len(stats) + test.n_branches)
            stats += cells.stats(len(schema.classes), branches, test.n_branches)
        return self.counter.brood(stats, (self.counts, families))


@frozen(eq=False)
class ColumnSearcher(Searcher):
    """Searches each column alone. A survey's `sides` holds the columns' own surveys."""

    singles: Sequence[Searcher]

    def survey(self, level: Any, nodes: Ints, variances: Floats) -> Survey:
        parts = [
            with_intervals(single, single.survey(level.alone(column), nodes, variances))
            for column, single in enumerate(self.singles)
        ]
        table = np.concatenate([part.table for part in parts], axis=1)
        return Survey(level, nodes, variances, table, parts, {})

    def test(self, survey: Survey, i: int, column: int, finding: Sequence[float]) -> Test:
        return self.singles[column].test(survey.sides[column], i, 0, finding)


def _single(searcher: Searcher, column: int, exact: bool) -> Searcher:
    """The searcher of one column. Between quantiles, a cut is the lower bin's greatest value."""
    one = slice(column, column + 1)
    return evolve(
        searcher,
        features=searcher.features[one],
        ways=searcher.ways[one],
        gaps=searcher.gaps[one],
        intervals={0: searcher.intervals[column]} if column in searcher.intervals else {},
        cut=lambda _, low, high: searcher.cut(column, low, high) if exact else low,
    )


def grow_counted(recipe: Recipe, data: EngineDataset) -> Tree:
    schema, stats = data.schema, data.stats
    if recipe.quinlan and any(data.missing):
        names = [name for name, n in zip(data.features, data.missing, strict=True) if n]
        raise OptionError(
            f"An engine cannot share out C4.5's fractional rows, and values are missing in "
            f'{listing(names)}. The nearest setting is id3 with criterion="gain_ratio" and '
            "min_samples_leaf=2."
        )
    tree = blank_tree(recipe, schema, () if isinstance(stats, Moments) else stats)
    if tree.class_weight:
        stats = tuple(np.multiply(tree.class_weight, stats).tolist())  # type: ignore[arg-type]
    values = [data.edges.get(f.name, np.arange(float(len(f.categories)))) for f in schema.features]
    searcher = make_searcher(recipe, schema, weight_of(stats), values.__getitem__)
    exact = [name in data.exact for name in data.features]
    for column, given in searcher.intervals.items():
        if isinstance(given, tuple) and not exact[column]:  # No bin may lie across a given cut.
            values[column] = np.union1d(values[column], [*given, np.finfo(np.float64).max])
    singles = [_single(searcher, column, own) for column, own in enumerate(exact)]
    settings: dict[str, Any] = asdict(searcher, recurse=False) | {"intervals": {}}
    whole = ColumnSearcher(**settings, singles=singles)
    grower = Grower(recipe, whole, cost_matrix(schema.target, tree.costs))
    rows = Counter(data, values, tree.class_weight).brood([stats])
    return evolve(tree, root=grower.grow(rows, held_out_rows(recipe, tree)))
