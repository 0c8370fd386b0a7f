"""Rows in an engine as growing sees them: the engine counts a level, and the usual kernel searches.

A cell of a count table stands in for all its rows, as one row with their weight. Each column has
cells of its own, so each is searched as a level with a single column.

Where counts are whole numbers, a split's heaviest child is not counted: it has what its siblings
leave of their parent.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from purtree.apps.engines.queries import CountTable, added, count, routing
from purtree.apps.engines.relations import Relation
from purtree.base.errors import OptionError
from purtree.base.values import Floats, Ints
from purtree.core.data.schema import Feature
from purtree.core.grow.rows import Candidates, Divisions, Search
from purtree.core.grow.search.candidates import Scanner
from purtree.core.grow.search.layout import ABSENT, NEW, Members, SortedLevel
from purtree.core.grow.search.rows import search_level
from purtree.core.tree.splits import Test, branches_of
from purtree.core.tree.stats import Moments, Stats

MAX_CELLS = 20_000_000  # In one level's count table.

Way = tuple[tuple[Test, int], ...]  # The tests from the root to a node, and the branches taken.


@frozen(eq=False)
class BinnedTable:
    """What all levels share. `values[column][bin]` is the value that stands for a bin."""

    rows: Relation  # As `Labelled.coded` gives them, but with bins in place of values.
    aliases: Mapping[str, tuple[str, Feature]]
    is_weighted: bool
    n_rows: int
    search: Search
    scanners: Sequence[Scanner]
    values: Sequence[Floats]
    class_weight: Sequence[float] | None

    def values_of(self, column: int, bins: Ints) -> Floats:
        own = self.values[column]
        return np.append(own, np.nan)[np.minimum(bins, len(own))]


class Above(NamedTuple):
    """The count table of the level above, and the children of each of its nodes that was split."""

    counts: CountTable
    families: Mapping[int, range]


@frozen(eq=False)
class CountedRows:
    table: BinnedTable
    stats: Sequence[Stats]
    ways: Sequence[Way]
    above: Above | None = None

    def search(self, nodes: Ints) -> "SearchedCounts":
        """Run the level's query, and search its counts."""
        table, listed = self.table, nodes.tolist()
        if not (listed and table.values):
            return SearchedCounts(self, Candidates.none(table.search, len(listed)), None, ())
        self._refuse_large(len(listed))
        whole = table.search.schema.classes and not table.is_weighted
        cells = (
            self._subtracted(listed, self.above) if self.above and whole else self._counted(listed)
        )
        counts = cells
        if table.class_weight:
            factors = np.take(table.class_weight, cells.y.astype(np.intp))
            cells = evolve(cells, weight=cells.weight * factors)
        cells = cells.take(np.flatnonzero(cells.weight > 0))
        by_column = [
            cells.take(np.flatnonzero(cells.column == c)) for c in range(len(table.values))
        ]
        stats = [self.stats[node] for node in listed]
        parts = [
            search_level(scanner, self._alone(column, by_column[column]), nodes, stats)
            for column, scanner in enumerate(table.scanners)
        ]

        def tests(places: Ints, columns: Ints) -> list[Test]:
            pairs = zip(places[:, None], columns.tolist(), strict=True)
            return [parts[column].tests(place, 0 * place)[0] for place, column in pairs]

        def divisions(place: int, column: int, apart: bool) -> Divisions:
            return parts[column].divisions(place, 0, apart)

        figures = zip(*((p.gain, p.charge, p.split_information) for p in parts), strict=True)
        gain, charge, information = map(np.hstack, figures)
        found = Candidates(
            table.search, parts[0].weights, gain, charge, information, tests, divisions
        )
        return SearchedCounts(self, found, counts, by_column)

    def _refuse_large(self, n_nodes: int) -> None:
        values, classes = self.table.values, self.table.search.schema.classes
        per_node = sum(len(own) + 1 for own in values) * max(len(classes), 1)
        size = min(n_nodes * per_node, self.table.n_rows * len(values))
        if size > MAX_CELLS:
            raise OptionError(
                f"The count table at depth {len(self.ways[0])} could have {size:,} cells, past the "
                f"limit of {MAX_CELLS:,}. Lower max_depth or bins, or raise min_samples_leaf."
            )

    def _counted(self, nodes: Sequence[int]) -> CountTable:
        table, skeleton = self.table, _skeleton({node: self.ways[node] for node in nodes})
        bins = dict(zip(table.aliases, table.values, strict=True))
        return count(
            table.rows,
            routing(table.rows, table.aliases, _ROOT, skeleton, bins),
            len(table.search.schema.classes),
            [own.mean for own in self.stats if isinstance(own, Moments)],
            [alias for alias, _ in table.aliases.values()],
            max(map(len, table.values)),
        )

    def _subtracted(self, nodes: Sequence[int], above: Above) -> CountTable:
        older, wanted, weights = above.counts, set(nodes), [own.weight for own in self.stats]
        heir_of_parent, heir_of_sibling = (
            np.full(older.node.max() + 1, -1),
            np.full(len(weights), -1),
        )
        asked = set(nodes)
        for parent, children in above.families.items():
            heir = max(children, key=lambda child: weights[child] * (child in wanted))
            unwanted = sum(weights[child] for child in children if child not in wanted)
            if heir in wanted and weights[heir] > unwanted:
                asked = (asked | set(children)) - {heir}
                heir_of_parent[parent] = heir_of_sibling[children] = heir
        cells = self._counted(sorted(asked))
        given = evolve(older, node=heir_of_parent[older.node])
        taken = evolve(cells, node=heir_of_sibling[cells.node], weight=-cells.weight)
        return added([cells, given, taken])

    def _alone(self, column: int, cells: CountTable) -> SortedLevel:
        values, rows = (
            self.table.values_of(column, cells.bin),
            np.arange(len(cells.y), dtype=np.int32),
        )
        bounds = cells.node.searchsorted(np.arange(len(self.stats) + 1)).astype(np.int64)
        fresh = (np.diff(cells.bin, prepend=-1) != 0) | (np.diff(cells.node, prepend=-1) != 0)
        entries = (rows - bounds[cells.node]) << 2 | fresh * NEW | np.isnan(values) * ABSENT
        table, y = values.reshape(1, -1), cells.y.copy()
        table.flags.writeable = y.flags.writeable = False  # As a dataset's, for the same kernels.
        packed = entries.astype(np.int32).reshape(1, -1)
        return SortedLevel(table, y, Members(rows, cells.weight, bounds), packed, bounds)


class SearchedCounts(NamedTuple):
    """`counts` are of all columns and without class weights, and `by_column` with them."""

    rows: CountedRows
    candidates: Candidates
    counts: CountTable | None
    by_column: Sequence[CountTable]

    def divide(self, tests: Mapping[int, Test]) -> CountedRows:
        table = self.rows.table
        schema = table.search.schema
        families: dict[int, range] = {}
        stats: list[Stats] = []
        ways: list[Way] = []
        for node, test in tests.items():
            column = schema.positions[test.feature]
            cells = self.by_column[column]
            cells = cells.take(slice(*cells.node.searchsorted([node, node + 1])))
            values = table.values_of(column, cells.bin)
            branches = branches_of(test, schema.features[column], values, test.missing or 0)
            families[node] = range(len(stats), len(stats) + test.n_branches)
            stats += cells.stats(len(schema.classes), branches, test.n_branches)
            ways += [(*self.rows.ways[node], (test, branch)) for branch in range(test.n_branches)]
        above = None if self.counts is None else Above(self.counts, families)
        return CountedRows(table, stats, ways, above)


_Place = tuple[int, ...]
_ROOT: _Place = ()


def _skeleton(
    ways: Mapping[int, Way],
) -> Callable[[_Place], tuple[Test, Sequence[_Place]] | int | None]:
    """The tests on the way to some nodes, as `routing` takes them."""
    found: dict[_Place, tuple[Test, Sequence[_Place]] | int] = {}
    for node, way in ways.items():
        path = tuple(branch for _, branch in way)
        found[path] = node
        for depth, (test, _) in enumerate(way):
            if path[:depth] not in found:
                found[path[:depth]] = test, [(*path[:depth], b) for b in range(test.n_branches)]
    return found.get
