"""Choosing how to grow and how far to prune, by cross-validation."""

from collections.abc import Mapping
from typing import Unpack, cast

import numpy as np
from attrs import evolve

from purtree.apps.auto.contest import (
    FOLDS,
    fold_count,
)
from purtree.apps.auto.drafts import Drafter
from purtree.apps.auto.labels import choose_labels
from purtree.apps.auto.rates import choose_rates
from purtree.apps.judge.dealing import Progress, count_units, require_rows
from purtree.apps.judge.methods import plan_pruning
from purtree.apps.sources import with_opened_rows
from purtree.base import checks
from purtree.base.errors import note
from purtree.base.remedies import remedy
from purtree.core.constraints.kinds import require_room
from purtree.core.data.dataset import Dataset
from purtree.core.data.weighting import design_of
from purtree.core.grow.c45 import C45
from purtree.core.grow.cart import CART
from purtree.core.grow.learning import (
    learn,
    stump,
    with_profiles,
    with_validation_seen,
    without_identifiers,
)
from purtree.core.grow.options import GrowOptions, make_recipe
from purtree.core.tree.counting import observed
from purtree.core.tree.record import Step, Tree

_FEW_ROWS = 40  # Below this, cross-validation is mostly noise.
_MOST_COPIES = 200_000
_TAUGHT_ROWS, _TAUGHT_COLUMNS = 5000, 250  # A committee adds little to more, and takes long.
_TAUGHT_CLASSES = 40  # Each of its nodes holds a count for every class.
_TAUGHT_OPTIONS = {"max_depth", "prefer", "threads", "round_to"}  # The others speak of real rows.


def auto(
    data: Dataset,
    max_leaves: int | None = None,
    seed: int = 0,
    *,
    progress: Progress = None,
    **options: Unpack[GrowOptions],
) -> Tree:
    """A small, accurate tree, its recipe and pruning chosen by seeded cross-validation.

    Where the data name an event, it is chosen by held-out log loss, and its rates are shrunk.
    The tree is an ordinary one, with the counts of these rows, and `history` records the choice.
    Without an event, a table of fewer than 40 rows gets
    C4.5 and its pruning, or for regression CART and its own.
    All of `data.identifiers` are left out, even the counters, unless they are in `prefer`.

    Args:
        max_leaves: The most leaves that the tree may have.
        progress: Called with the steps done and the steps in all.
        options: As for `cart`. They hold for every recipe that is tried.

    >>> import purtree as pt
    >>> pt.auto(pt.examples.weather()).n_leaves
    5
    """
    require_rows(data)
    options = cast(GrowOptions, with_opened_rows(options))
    checks.function("progress", progress)
    seed = checks.integer("seed", seed)
    max_leaves = None if max_leaves is None else checks.integer("max_leaves", max_leaves, 1)
    whole = _as_copies(without_identifiers(data, options, counters=True))
    counters = [name for name in data.counters if np.isnan(whole.columns[name]).all()]
    data = _in_effective_rows(whole)
    recipe = make_recipe(CART, data.schema.target, options)
    require_room(stump(recipe, data))
    unit = 1 if data.schema.sampling.is_plain else design_of(data).unit()
    drafter = Drafter(options, max_leaves, float(data.weights.sum()), unit)
    units = count_units(data)
    few = max(len(data), units) < _FEW_ROWS or units < 2
    taught = not few and _can_be_taught(data, options)
    if data.schema.event is not None:
        name, tree = choose_rates(data, drafter, taught, seed, progress, validating=units > 1)
    elif few:
        name = "textbook"
        algorithm, method = (C45, "ebp") if data.classes else (CART, "ccp")
        plan = plan_pruning(
            lambda rows: learn(algorithm, rows, options),
            data,
            [method],
            max_leaves=max_leaves,
            seed=seed,
        )
        tree = plan.pruner(plan.tree)
    else:
        name, tree = choose_labels(data, drafter, taught, seed, progress)
    choice = Step("auto", (("way", name), ("max_leaves", max_leaves), ("seed", seed)))
    if counters:
        note(
            f"auto left out {checks.listing(counters)}, which only counts the rows. "
            f"To use it, give {remedy('numeric', counters)}."
        )
    tree = with_validation_seen(tree if data is whole else observed(tree, whole), recipe)
    return with_profiles(evolve(tree, history=(*tree.history, choice), calibrated=True), whole)


def _in_effective_rows(data: Dataset) -> Dataset:
    """A sample's weights, scaled so that an independent row weighs 1."""
    if data.schema.sampling.weighting != "sample":
        return data
    return evolve(data, weights=data.weights / design_of(data).unit())


def _as_copies(data: Dataset) -> Dataset:
    """Counted rows written out, so that a tally gets the tree of its long form, unless too long."""
    if data.schema.sampling.weighting != "counts" or data.weights.sum() > _MOST_COPIES:
        return data
    repeated = data.take(np.arange(len(data)).repeat(np.ceil(data.weights).astype(np.intp)))
    return evolve(repeated, weights=np.ones(len(repeated)))


def _can_be_taught(data: Dataset, options: Mapping[str, object]) -> bool:
    return (
        max(len(data), count_units(data)) <= _TAUGHT_ROWS
        and fold_count(data) == FOLDS
        and 0 < len(data.features) <= _TAUGHT_COLUMNS
        and 0 < len(data.classes) <= _TAUGHT_CLASSES
        and all(name in _TAUGHT_OPTIONS or value is None for name, value in options.items())
    )
