"""A training set whose rows stay in an engine."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from attrs import evolve, field, frozen

from purtree.apps.engines.counted import BinnedTable, CountedRows
from purtree.apps.engines.labelled import Labelled
from purtree.base.checks import listing
from purtree.base.errors import OptionError
from purtree.base.frozen import FrozenDict, read_only
from purtree.base.values import Floats, Value
from purtree.core.data.profiles import Profile
from purtree.core.data.schema import Schema
from purtree.core.grow.rows import Search
from purtree.core.grow.search.candidates import make_scanner
from purtree.core.rules.model import Model
from purtree.core.tree.record import Tree
from purtree.core.tree.stats import Stats, weighed


def _frozen_edges(edges: Mapping[str, Floats]) -> Mapping[str, Floats]:
    return FrozenDict({name: read_only(own) for name, own in edges.items()})


@frozen(eq=False, repr=False)
class EngineDataset:
    """Rows in DuckDB or Spark, with what is known of their columns. `purtree.dataset` builds one.

    `edges` holds the greatest value in each bin of a numeric column, and `exact` names the columns
    whose bins are single values. `missing` counts each feature's missing values. `identifiers` only
    tell rows apart, so growing sees them as blank.
    """

    schema: Schema
    source: Labelled
    n_rows: int
    stats: Stats
    edges: Mapping[str, Floats] = field(converter=_frozen_edges)
    exact: frozenset[str]
    missing: tuple[int, ...]
    identifiers: tuple[str, ...]

    def __len__(self) -> int:
        return self.n_rows

    def __repr__(self) -> str:
        size = f"{self.n_rows} rows in {self.source.rows.engine}, {len(self.features)} features"
        return (
            f"EngineDataset({size}, target={self.schema.target.name!r}, task={self.schema.task!r})"
        )

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(self.schema.positions)

    @property
    def classes(self) -> tuple[Value, ...]:
        return self.schema.classes

    def count_leaves(self, tree: Tree) -> tuple[tuple[Value, ...], list[Stats]]:
        return self.source.count_leaves(tree)

    def count_rules(self, model: Model) -> tuple[tuple[Value, ...], list[Stats]]:
        return self.source.count_rules(model)

    def under(self, schema: Schema, needed: Collection[str], what: str) -> Labelled:
        return self.source

    def squared(self) -> Labelled | None:
        return self.source.squared()

    @property
    def profiles(self) -> Mapping[str, Profile]:
        """Only the shares of missing values are known, and those only of rows without weights."""
        pairs = () if self.source.weights else zip(self.features, self.missing, strict=True)
        return FrozenDict({name: Profile((), (max(self.n_rows - n, 0), n)) for name, n in pairs})

    def distinct(self, column: int) -> Floats:
        feature = self.schema.features[column]
        return self.edges.get(feature.name, np.arange(float(len(feature.categories))))

    @contextmanager
    def root(
        self, search: Search, class_weight: Sequence[float] | None, row_weight: float
    ) -> Iterator[CountedRows]:
        gaps = zip(self.features, self.missing, strict=True)
        names = [name for name, n in gaps if n and name not in self.identifiers]
        if search.rules.share_missing and names:
            raise OptionError(
                f"An engine cannot share out fractional rows, and values are missing in "
                f'{listing(names)}. The nearest setting is id3 with criterion="gain_ratio" and '
                "min_samples_leaf=2."
            )
        stats = weighed(self.stats, class_weight, row_weight)
        values, scanners = [], []
        for column, attribute in enumerate(search.attributes):
            bins = self.distinct(column)
            alone = evolve(search, attributes=[attribute], gaps=search.gaps[column : column + 1])
            if attribute.feature.name not in self.exact:
                alone = evolve(alone, threshold=lambda _, low, high: low)  # The lower bin's top.
                if isinstance(attribute.intervals, tuple):  # No bin may lie across a given cut.
                    bins = np.union1d(bins, [*attribute.intervals, np.finfo(np.float64).max])
            values.append(bins)
            scanners.append(make_scanner(alone))
        source = evolve(self.source, row_weight=row_weight)
        rows, aliases = source.coded(self.schema, self.features, blank=self.identifiers)
        edges = {alias: own[:-1] for (alias, _), own in zip(aliases.values(), values, strict=True)}
        with rows.binned(edges) as binned:
            weighted = self.source.weights is not None
            table = BinnedTable(
                binned, aliases, weighted, self.n_rows, search, scanners, values, class_weight
            )
            yield CountedRows(table, [stats], [()])
