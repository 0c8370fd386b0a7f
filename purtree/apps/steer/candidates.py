"""Each column's best split at a node, by the search that growing uses."""

import math
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from attrs import evolve

from purtree.apps.sources import in_engine
from purtree.apps.steer.candidate_table import Candidate, RankedSplits
from purtree.apps.steer.edits import rows_at, training_rows
from purtree.apps.steer.missing import as_division
from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.base.frozen import FrozenDict
from purtree.base.values import Floats, Ints, ratio
from purtree.core.constraints.base import Band
from purtree.core.constraints.kinds import Limits
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Schema
from purtree.core.grow.by_name import recorded_recipe
from purtree.core.grow.criteria import Criterion, size_entropy
from purtree.core.grow.grow import partitions
from purtree.core.grow.learning import node_to_search
from purtree.core.grow.levels import divided
from purtree.core.grow.options import Recipe
from purtree.core.grow.partition import Root
from purtree.core.grow.rows import Candidates
from purtree.core.grow.search.rows import PresortedRows
from purtree.core.grow.second_look import allowed
from purtree.core.tree.nodes import Split
from purtree.core.tree.record import PathLike, Tree, require_tree
from purtree.core.tree.splits import Test, has_missing_branch
from purtree.core.tree.stats import Moments, Stats, scale_of
from purtree.core.tree.subset import Subset, all_rows
from purtree.formats.tables.conform import conform

_ONE_NODE = np.zeros(1, dtype=np.int64)

MAX_RESAMPLES = 10_000
MAX_RESAMPLED_CELLS = 2_000_000_000


def _best_first(found: Candidates, recipe: Recipe) -> list[int]:
    """The columns in the order in which the algorithm would take them."""
    gain, order = found.gain.copy(), []
    while (
        column := recipe.algorithm.choose(evolve(found, gain=gain), recipe.criterion).columns.item()
    ) >= 0:
        order.append(column)
        gain[0, column] = np.nan
    left = np.flatnonzero(~np.isnan(gain[0]))
    scores = recipe.criterion.scores(found)[0]
    return order + sorted(left.tolist(), key=lambda column: -scores[column])


def _gain_on(rows: Subset, test: Test, tree: Tree, criterion: Criterion) -> float:
    node = rows.stats()
    if not node.weight * scale_of(node):
        return 0.0 if node.weight else math.nan
    branching = rows.branching(test, tree.fractional)
    known = branching._replace(shares=None if branching.shares is None else 0 * branching.shares)
    division = as_division(known.stats())
    gain = criterion.gains(division, node).item() * scale_of(node)
    return gain / (size_entropy(division[0], node) or math.inf) if criterion.as_ratio else gain


def _share(gain: float, node: Stats, criterion: Criterion) -> float | None:
    """A gain as a share of all that there was to gain."""
    if criterion.score:
        return None
    if criterion.as_ratio:
        return gain
    if isinstance(node, Moments):
        return ratio(gain, node.variance)
    return ratio(gain, criterion.impurities(np.array([node.counts])).item() if node.weight else 0)


def _resampled(data: Dataset, rng: np.random.Generator) -> Floats:
    """A factor for each row's weight, in the Bayesian bootstrap (Rubin, 1981) of its units."""
    if data.groups is not None:
        return rng.exponential(size=int(data.groups.max()) + 1)[data.groups]
    if data.schema.sampling.weighting == "counts":
        counts = np.maximum(data.weights, 1)
        return rng.gamma(counts) / counts
    return rng.exponential(size=len(data))


def _winners(recipe: Recipe, root: Root, data: Dataset, resamples: int, seed: int) -> Ints:
    """The column that wins in each resample, or -1. No resample is sorted again."""
    most = min(max(MAX_RESAMPLED_CELLS // max(data.values.size, 1), 30), MAX_RESAMPLES)
    if resamples > most:
        raise OptionError(f"For these rows the limit is {most:,}, so lower resamples.")
    rng, rows = np.random.default_rng(seed), cast(PresortedRows, root.rows)
    roots = (root._replace(rows=rows.reweighted(_resampled(data, rng))) for _ in range(resamples))
    found = (next(partitions(recipe, [each])).findings.winners.columns for each in roots)
    return np.array([columns.item() if len(columns) else -1 for columns in found], dtype=np.intp)


def _blocker(
    limits: Limits, schema: Schema, band: Band, test: Test, branches: list[Stats]
) -> str | None:
    feature = schema.feature(test.feature)
    ranked = np.full((1, test.n_branches - 1), feature.kind != "categorical")
    ranked[0, -1] &= not has_missing_branch(test, feature)
    splits = limits.splits(schema.position(feature.name), band, as_division(branches), ranked)
    return next((each.name for each in limits.constraints if not each.allows(splits).all()), None)


def _as_observed(tree: Tree, rows: Subset, test: Test) -> Iterator[Stats]:
    values = rows.data.columns[test.feature]
    for part in rows.divide(test, tree.fractional):
        absent = float(part.weights[np.isnan(values[part.rows])].sum())
        yield evolve(part.stats(), missing=FrozenDict({test.feature: absent} if absent else {}))


def _held_out_at(tree: Tree, path: Sequence[int], source: object, schema: Schema) -> Subset:
    rows = all_rows(tree, conform(source, schema, schema.positions, "The test set", reader=tree))
    for depth, branch in enumerate(path):
        rows = rows.divide(cast(Split, tree.at(path[:depth])).test, tree.fractional)[branch]
    return rows


def candidates(
    tree: Tree,
    path: PathLike,
    data: Dataset,
    test: object = None,
    resamples: int = 30,
    *,
    seed: int = 0,
) -> RankedSplits:
    """One candidate for each column that can split the node at the path, the best first.

    `data` are the training rows, and `test` some others. The tree's own growing settings hold, so
    a gain is less any charge for the column's many splits.

    >>> import purtree as pt
    >>> data = pt.examples.weather()
    >>> found = pt.edit.candidates(pt.id3(data), [], data)
    >>> [(each.feature, round(each.gain, 3)) for each in found]
    [('Outlook', 0.247), ('Humidity', 0.152), ('Windy', 0.048), ('Temperature', 0.029)]
    """
    path = require_tree(tree, "candidates").site(path).path
    if in_engine(data) or in_engine(test):
        raise OptionError("candidates needs the rows in memory, and not in an engine.")
    resamples, seed = checks.integer("resamples", resamples), checks.integer("seed", seed)
    recipe = evolve(recorded_recipe(tree, {}), max_depth=None)
    rows = rows_at(tree, path, training_rows(tree, data, tree.schema.positions))
    if not scale_of(node := rows.stats()):
        return RankedSplits((), tree, rows.data.schema, tuple(path))
    here = rows_at(tree, path, Subset.of(rows.data, tree.class_weight))
    held_out = None if test is None else _held_out_at(tree, path, test, rows.data.schema)
    root = node_to_search(recipe, tree, rows, path)
    level, searched = divided([root]), root.rows.search(_ONE_NODE).candidates
    free = allowed(recipe, evolve(level, limits=None), [0], searched, every=recipe.rounds)
    winners = _winners(recipe, root, rows.data, resamples, seed)

    def candidate(found: Candidates, column: int) -> Candidate:
        [split] = found.tests(_ONE_NODE, np.array([column]))
        branches = rows.branching(split, tree.fractional).stats()
        gain = recipe.criterion.scores(found).item(0, column) * scale_of(node)
        held_gain = held_share = None
        if held_out:
            held_gain = _gain_on(held_out, split, tree, recipe.criterion)
            held_share = _share(held_gain, held_out.stats(), recipe.criterion)
        return Candidate(
            split.feature,
            split,
            gain,
            tuple(_as_observed(tree, here, split)),
            held_gain,
            float(np.mean(winners == column)) if resamples else None,
            _blocker(root.limits, rows.data.schema, root.band, split, branches)
            if root.limits
            else None,
            None,
            share=_share(gain, node, recipe.criterion),
            held_out_share=held_share,
        )

    best = {column: candidate(free, column) for column in _best_first(free, recipe)}
    if blocked := [column for column, each in best.items() if each.blocked]:
        only = np.where(np.isin(range(len(tree.schema.features)), blocked), searched.gain, np.nan)
        lawful = allowed(recipe, level, [0], evolve(searched, gain=only), every=True)
        for column in np.flatnonzero(~np.isnan(lawful.gain[0])).tolist():
            best[column] = evolve(best[column], allowed=candidate(lawful, column))
    return RankedSplits(best.values(), tree, rows.data.schema, tuple(path))
