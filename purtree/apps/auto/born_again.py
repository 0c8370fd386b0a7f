"""One tree that imitates a committee of trees (after Breiman and Shang's born-again trees, 1996).

On a small table the splits below the first few rest on a handful of rows. A committee's vote is
steadier, and it can label as many made-up rows as a tree needs in order to place every split well.
"""

from collections.abc import Sequence
from itertools import combinations, cycle, islice

import numpy as np
from attrs import evolve, frozen

from purtree.apps.judge.dealing import Dealt
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Sampling, Schema
from purtree.core.data.weighting import design_of
from purtree.core.grow.algorithm import Choose, Winners
from purtree.core.grow.criteria import Criterion
from purtree.core.grow.learning import completed, grow_tree
from purtree.core.grow.options import Recipe
from purtree.core.grow.rows import Candidates
from purtree.core.tree.counting import leaves_of
from purtree.core.tree.nodes import Builder, Leaf, Node
from purtree.core.tree.record import Step, Tree
from purtree.core.tree.subset import Subset, all_rows
from purtree.core.tree.traversal import Sprout, unfold

_COLUMN_SHARE = 0.3  # Of the columns, those that a member may try at a node.
_SWAP_CHANCE = 0.3  # That a cell of a made-up row comes from a second row.
_REAL_SHARE = 0.25  # Of the weight that the imitating tree learns from.
_MADE_UP, _MADE_UP_EACH = 8000, 400  # Rows to label: at most, and for each member that votes.
_MADE_UP_FOR_RATES = 4000


@frozen
class Member:
    tree: Tree
    unseen: tuple[int, ...]  # The folds that it was not grown on.


def without_twins(data: Dataset, prefer: Sequence[str]) -> Dataset:
    """The rows, with a column blanked if a preferred or earlier one ranks them alike.

    Such columns always tie. Made-up rows would tell them apart by chance.
    """
    values, seen = np.array(data.values), set()
    for column in dict.fromkeys([*map(data.schema.position, prefer), *range(len(values))]):
        ranks = np.unique(values[column], return_inverse=True)[1] * 2 + np.isnan(values[column])
        key = data.schema.features[column].kind == "categorical", ranks.tobytes()
        if key in seen:
            values[column] = np.nan
        seen.add(key)
    return evolve(data, values=values)


def among_random_columns(choose: Choose, rng: np.random.Generator) -> Choose:
    """Choosing as before, but at each node among a few of the columns that can split it."""

    def among_few(found: Candidates, criterion: Criterion) -> Winners:
        draws = np.where(np.isnan(found.gain), 2, rng.random(found.gain.shape))
        ranks, few = draws.argsort(axis=1).argsort(axis=1), round(_COLUMN_SHARE * draws.shape[1])
        return choose(
            evolve(found, gain=np.where(ranks < max(few, 1), found.gain, np.nan)), criterion
        )

    return among_few


def convene(recipe: Recipe, folds: Dealt, rng: np.random.Generator, size: int) -> list[Member]:
    """Trees that are each grown without two folds and with random columns at each node."""
    algorithm = evolve(recipe.algorithm, choose=among_random_columns(recipe.algorithm.choose, rng))
    random = evolve(recipe, algorithm=algorithm)
    omitted = islice(cycle(combinations(range(folds.count), 2)), size)
    return [Member(grow_tree(random, folds.without(pair)), pair) for pair in omitted]


def teachers(committee: Sequence[Member], held_out: int | None) -> list[Tree]:
    """The members that have not seen a fold."""
    return [member.tree for member in committee if held_out is None or held_out in member.unseen]


def _made_up(data: Dataset, count: int, rng: np.random.Generator) -> Floats:
    """Rows that each mix two real ones, half of the time two of one class."""
    chances = data.weights / data.weights.sum()
    first, second = rng.choice(len(data), (2, count), p=chances)
    half = count // 2
    for rows in (first[:half], second[:half]):
        rows[:] = rows[data.y[rows].argsort(kind="stable")]
    swapped = rng.random((len(data.values), count)) < _SWAP_CHANCE
    return np.where(swapped, data.values[:, second], data.values[:, first])


def _vote(trees: Sequence[Tree], schema: Schema, values: Floats) -> Floats:
    """The trees' mean rates for some rows."""
    rows = Dataset(schema, values, np.zeros(values.shape[1]), np.ones(values.shape[1]))
    total = sum(tree.layout.shares[leaves_of(tree, rows)] for tree in trees)
    return np.asarray(total / len(trees))


def _taught(recipe: Recipe, lesson: Dataset, committee: int) -> Tree:
    history = (recipe.step(), Step("imitate", (("committee", committee),)))
    return evolve(grow_tree(recipe, lesson), history=history)


def imitate(recipe: Recipe, data: Dataset, trees: Sequence[Tree], rng: np.random.Generator) -> Tree:
    """A tree grown on the rows and on made-up ones that the trees label. It counts both kinds."""
    count = max(min(_MADE_UP_EACH * len(trees), _MADE_UP), 2 * len(data))
    values = _made_up(data, count, rng)
    weights = np.full(count, (1 - _REAL_SHARE) * data.weights.sum() / count)
    lesson = Dataset(
        evolve(data.schema, sampling=Sampling()),
        np.hstack((data.values, values)),
        np.concatenate((data.y, _vote(trees, data.schema, values).argmax(axis=1))),
        np.concatenate((data.weights * _REAL_SHARE, weights)),
    )
    least = max(0.5 * design_of(data).unit(), float(data.weights.sum()) / 2000)
    tree = _taught(evolve(recipe, min_samples_leaf=least), lesson, len(trees))
    return evolve(tree, history=(recipe.step(), *tree.history[1:]))


def imitate_rates(
    recipe: Recipe, data: Dataset, trees: Sequence[Tree], rng: np.random.Generator
) -> Tree:
    """As `imitate`, but each row is shared among the classes by the trees' mean rates."""
    values = np.hstack((data.values, _made_up(data, _MADE_UP_FOR_RATES, rng)))
    shares, real = _vote(trees, data.schema, values), np.arange(len(data))
    shares[real] *= 1 - _REAL_SHARE
    shares[real, data.y.astype(np.intp)] += _REAL_SHARE
    shares[real] *= (data.weights / data.weights.mean())[:, None]
    rows, classes = shares.nonzero()
    weights = shares[rows, classes] * data.weights.sum() / shares.sum()
    lesson = Dataset(
        evolve(data.schema, sampling=Sampling()),
        values.take(rows, axis=1),
        classes.astype(np.float64),
        weights,
    )
    return _taught(recipe, lesson, len(trees))


def settle(tree: Tree, data: Dataset) -> Tree:
    """The tree with the counts of these rows alone, and without the tests that divide none."""

    def step(seed: tuple[Node, Subset]) -> Sprout[Node, tuple[Node, Subset]]:
        node, subset = seed
        while not isinstance(node, Leaf):
            parts = list(zip(node.children, subset.divide(node.test, False), strict=True))
            filled = [child for child, part in parts if part.weights.any()]
            if len(filled) > 1:
                return Builder(node.test, subset.stats()), parts
            node = filled[0] if filled else Leaf(())
        return Builder(None, subset.stats()), ()

    root = unfold(step, (tree.root, all_rows(tree, data)))
    return completed(evolve(tree, root=root, schema=data.schema), data)
