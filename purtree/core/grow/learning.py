"""From a training set and options to the rows that growing starts with, and on to the tree."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import pairwise
from typing import Literal, TypeAlias, cast

import numpy as np
from attrs import evolve
from toolz import valfilter

from purtree.base import checks
from purtree.base.errors import DataError, OptionError, warn
from purtree.base.kernels import available_threads
from purtree.base.remedies import remedy
from purtree.base.values import Floats
from purtree.core.constraints.base import Band
from purtree.core.constraints.kinds import (
    Limits,
    checked_constraints,
    constraints_of,
    limits_of,
    require_room,
)
from purtree.core.constraints.round_to import round_cut, rounded_up, roundest
from purtree.core.data.dataset import Dataset, require_dataset
from purtree.core.data.digest import digests
from purtree.core.data.profiles import profiles_of
from purtree.core.data.schema import Feature, Schema
from purtree.core.grow.algorithm import Algorithm
from purtree.core.grow.grow import grow, step
from purtree.core.grow.options import Recipe, make_recipe
from purtree.core.grow.partition import HeldOut, Root
from purtree.core.grow.rows import Attribute, CountedSource, Rows, Search
from purtree.core.grow.search.rows import presort
from purtree.core.grow.stopping import reason_to_stop
from purtree.core.tree.constraints import Constraints
from purtree.core.tree.costs import checked_costs, class_factors, cost_matrix
from purtree.core.tree.counting import in_memory, observed
from purtree.core.tree.nodes import Leaf, Node, Split
from purtree.core.tree.record import Step, Tree, as_path
from purtree.core.tree.splits import Test
from purtree.core.tree.subset import Subset, all_rows

TrainingSet: TypeAlias = Dataset | CountedSource
_VALIDATION = "The validation set"


def learn(algorithm: Algorithm, data: TrainingSet, options: Mapping[str, object]) -> Tree:
    if not isinstance(data, CountedSource):
        data = in_fixed_order(without_identifiers(require_dataset(data), options))
    if data.schema.sampling.weighting == "sample" and algorithm.min_samples_leaf == 1:
        # The usual limits ask only for a row, and a light one is less than an effective row.
        options = {"min_samples_leaf": 0, "min_samples_split": 0, **valfilter(_is_given, options)}
    recipe = make_recipe(algorithm, data.schema.target, options)
    for name in ("min_samples_leaf", "min_samples_split"):
        fraction = 0 < (least := getattr(recipe, name)) < 1 and not algorithm.rules.share_missing
        if fraction and isinstance(data, Dataset) and (data.weights % 1 == 0).all():
            raise OptionError(
                f"{remedy(name)} is a number of rows, and {least} limits nothing. For a share of "
                f"the rows, give {remedy('min_share', least)}."
            )
    if any(recipe.constraints.values()):
        require_room(stump(recipe, data))
    tree = with_profiles(grow_tree(recipe, data), data)
    tree = with_validation_seen(tree, recipe)
    unforced = not reason_to_stop(recipe, tree.weighed(tree.root.stats), 0)
    if not tree.root.children and unforced and tree.constraints != Constraints():
        given = ", ".join(constraint.name for constraint in constraints_of(tree))
        warn(f"The tree is one leaf: no split was found within {given}. Try looser constraints.")
    return tree


def with_validation_seen(tree: Tree, recipe: Recipe) -> Tree:
    """Rows that stopped the growing are no longer held out, so the history has their digests."""
    if recipe.validation is None:
        return tree
    schema = tree.schema.disclosing(())
    return grown_with(
        tree, in_memory(recipe.validation, schema, tree.tested, _VALIDATION), "digests"
    )


def grown_with(tree: Tree, rows: Dataset, role: Literal["digests", "drawn_from"]) -> Tree:
    """The tree with a record of its validation rows, or of the table that it learned a part of."""
    first, *later = tree.history
    marked = Step(first.name, (*first.settings, (role, digests(rows, tree.tested))))
    return evolve(tree, history=(marked, *later))


def _is_given(option: object) -> bool:
    return option is not None


def without_identifiers(
    data: Dataset, options: Mapping[str, object], *, counters: bool = False
) -> Dataset:
    """The rows without the columns that only tell them apart, unless those are preferred."""
    kept = {
        data.schema.feature(name).name
        for name in checks.names(cast(Iterable[str], options.get("prefer")))
    }
    kept |= set() if counters else set(data.counters)
    return data.blanked([name for name in data.identifiers if name not in kept])


def in_fixed_order(data: Dataset) -> Dataset:
    """A sum of fractions depends on their order, in its last digit. A tree must not."""
    if data.classes and not (data.weights % 1).any():
        return data
    is_weighted = (data.weights != 1).any()
    return data.take(np.lexsort((data.weights, data.y)) if is_weighted else data.y.argsort())


def grow_tree(recipe: Recipe, data: TrainingSet) -> Tree:
    with start(recipe, data) as (tree, root):
        grown = evolve(tree, root=grow(recipe, root, step), schema=data.schema)
    return completed(grown, data)


def completed(tree: Tree, data: TrainingSet) -> Tree:
    """The tree with observed counts and units, in place of the counts that the search saw."""
    if tree.class_weight or not data.schema.sampling.is_plain:
        is_counted = not tree.class_weight and data.schema.sampling.weighting != "sample"
        return observed(tree, data, is_counted=is_counted)
    return tree


def with_profiles(tree: Tree, data: TrainingSet) -> Tree:
    """The tree with a record of how its training rows' values were spread, and were missing."""
    if not isinstance(data, Dataset):
        return evolve(tree, profiles=data.profiles)
    profiled = evolve(tree, profiles=profiles_of(data, data.features))
    has_gaps = any(profile.counts[-1] for profile in profiled.profiles.values())
    return observed(profiled, data, is_counted=True) if has_gaps else profiled


def stump(recipe: Recipe, data: TrainingSet) -> Tree:
    """A tree of one leaf that records the recipe."""
    if isinstance(data, Dataset) and not len(data):
        raise DataError("The dataset is empty: it has no rows.")
    target = data.schema.target
    stats = Subset.of(data).stats() if isinstance(data, Dataset) else data.stats
    factors = class_factors(target, recipe.class_weight, stats)
    tree = Tree(
        Leaf(stats),
        data.schema,
        recipe.criterion.impurity_name,
        recipe.algorithm.rules.share_missing,
        checked_costs(target, recipe.costs),
        factors,
        history=(recipe.step(),),
        constraints=_constraints(recipe, data),
    )
    return tree if data.schema.sampling.is_plain else observed(tree, data, is_counted=True)


def _constraints(recipe: Recipe, data: TrainingSet) -> Constraints:
    units = recipe.constraints.get("round_to")
    given = {data.schema.feature(name).name for name, c in recipe.cuts if not isinstance(c, int)}
    if units and not isinstance(data, Dataset):
        raise OptionError("round_to needs the rows in memory. In an engine, give cuts= instead.")
    if recipe.rounds:
        checks.one_of("round_to, if not a dict,", units, ("auto",))
        units = ()
    checked = checked_constraints(data.schema, {**recipe.constraints, "round_to": units})
    if both := given & dict(checked.round_to).keys():
        raise OptionError(f"cuts and round_to both name {checks.listing(sorted(both))}.")
    return checked


@contextmanager
def start(recipe: Recipe, data: TrainingSet) -> Iterator[tuple[Tree, Root]]:
    """A tree that has yet to be grown, and the rows to grow it from."""
    tree = stump(recipe, data)
    held_out = _held_out(recipe, tree, data.schema)
    opened: AbstractContextManager[Rows]
    if isinstance(data, Dataset):
        search, rounded = _search_in_memory(recipe, tree, data)
        opened = nullcontext(presort(search, all_rows(tree, rounded)))
    else:
        search = _search(recipe, tree, data.schema, tree.site().weight, data.distinct)
        opened = data.root(search, tree.class_weight, tree.row_weight)
    with opened as rows:
        yield tree, Root(rows, as_path(()), held_out, limits_of(tree))


def _band_at(tree: Tree, path: Sequence[int], limits: Limits | None) -> Band:
    node, band = tree.root, Band()
    for branch in path:
        if limits and isinstance(node, Split):
            branches = [tree.weighed(child.stats) for child in node.children]
            band = limits.bands(band, node.test, branches)[branch]
        node = node.children[branch]
    return band


def regrow(recipe: Recipe, tree: Tree, test: Test, rows: Subset, path: Sequence[int]) -> list[Node]:
    """A subtree for each branch of a test of the rows at a path."""
    (search, rounded), limits = _search_in_memory(recipe, tree, rows.data), limits_of(tree)
    parts, band = rows.divide(test, tree.fractional), _band_at(tree, path, limits)
    bands = limits.bands(band, test, [p.stats() for p in parts]) if limits else [band] * len(parts)

    def subtree(branch: int, part: Subset) -> Node:
        sorted_rows, place = presort(search, evolve(part, data=rounded)), as_path([*path, branch])
        return grow(recipe, Root(sorted_rows, place, None, limits, bands[branch]), step)

    return [
        subtree(b, part) if part.weights.any() else Leaf(part.stats())
        for b, part in enumerate(parts)
    ]


def node_to_search(recipe: Recipe, tree: Tree, rows: Subset, path: Sequence[int]) -> Root:
    """The rows at a path, as growing would have them there."""
    (search, rounded), limits = _search_in_memory(recipe, tree, rows.data), limits_of(tree)
    sorted_rows = presort(search, evolve(rows, data=rounded))
    return Root(sorted_rows, as_path(path), None, limits, _band_at(tree, path, limits))


def best_test(recipe: Recipe, tree: Tree, rows: Subset, column: int) -> Test | None:
    """One column's best split of some rows."""
    shallow = evolve(recipe, max_depth=1, min_gain=0, stop=None)
    search, rounded = _search_in_memory(shallow, tree, rows.data)
    sorted_rows = presort(evolve(search, order=np.array([column])), evolve(rows, data=rounded))
    root = grow(shallow, Root(sorted_rows, as_path(()), None, limits_of(tree)), step)
    return root.test if isinstance(root, Split) else None


def _held_out(recipe: Recipe, tree: Tree, schema: Schema) -> HeldOut | None:
    if recipe.validation is None:
        return None
    data = in_memory(recipe.validation, schema, schema.positions, _VALIDATION)
    return HeldOut(all_rows(tree, data), cost_matrix(tree.schema.target, tree.costs))


def _search_in_memory(recipe: Recipe, tree: Tree, data: Dataset) -> tuple[Search, Dataset]:
    """The search, and the rows as it must see them."""
    data = rounded_up(data, dict(tree.constraints.round_to))

    def distinct(column: int) -> Floats:
        values = data.values[column]
        return np.unique(values[~np.isnan(values)])

    return _search(recipe, tree, data.schema, float(tree.weights_of(data).sum()), distinct), data


def _search(
    recipe: Recipe, tree: Tree, schema: Schema, weight: float, distinct: Callable[[int], Floats]
) -> Search:
    algorithm, units = recipe.algorithm, dict(tree.constraints.round_to)

    def threshold(attribute: Attribute, low: float, high: float) -> float:
        if recipe.rounds and attribute.feature.kind == "numeric":
            return round_cut(low, high)
        unit = units.get(attribute.feature.name)
        return roundest(low, high, unit) if unit else algorithm.threshold(attribute, low, high)

    cuts = {schema.position(name): _intervals(schema.feature(name), c) for name, c in recipe.cuts}
    attributes = [
        Attribute(feature, partial(distinct, column), cuts.get(column))
        for column, feature in enumerate(schema.features)
    ]
    preferred = dict.fromkeys([*map(schema.position, recipe.prefer), *range(len(attributes))])
    return Search(
        schema=schema,
        attributes=attributes,
        weight=weight,
        order=np.array(list(preferred), dtype=np.int64),
        impurity=recipe.criterion.impurity,
        multiway=recipe.splits == "multiway",
        least_leaf=recipe.min_samples_leaf,
        split_penalty=recipe.split_penalty,
        rules=algorithm.rules,
        gaps=np.array(
            [0.0 if a.feature.is_discrete else algorithm.least_gap(a) for a in attributes]
        ),
        threshold=threshold if units or recipe.rounds else algorithm.threshold,
        wants_split_information=recipe.criterion.as_ratio,
        threads=recipe.threads or available_threads(),
        apart=_apart(recipe, schema),
    )


def _apart(recipe: Recipe, schema: Schema) -> list[int]:
    """The columns whose missing values may get a branch of their own."""
    named = recipe.separate_missing
    columns = range(len(schema.features)) if named is True else map(schema.position, named or ())
    return [column for column in columns if not schema.features[column].complete]


def _intervals(feature: Feature, given: int | tuple[object, ...]) -> int | tuple[float, ...]:
    if feature.is_discrete:
        raise OptionError(f"cuts names {feature.name!r}, which holds categories.")
    if isinstance(given, int):
        return given
    cuts = tuple(map(feature.encode, given))
    if not cuts or not all(map(math.isfinite, cuts)) or any(a >= b for a, b in pairwise(cuts)):
        raise OptionError(f"cuts[{feature.name!r}] must be finite and rising, not {given!r}.")
    return cuts
