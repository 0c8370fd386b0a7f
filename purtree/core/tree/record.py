"""The tree: a root, with what is needed to apply, prune and explain it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from attrs import evolve, field, frozen
from pyrsistent import pmap, pvector
from pyrsistent.typing import PVector

from purtree.base import checks
from purtree.base.choices import ImpurityName
from purtree.base.display import Drawn
from purtree.base.errors import OptionError
from purtree.base.frozen import Extended, unlisted
from purtree.base.values import Answer, Answers, Floats, Value, as_text
from purtree.core.data.dataset import Dataset, label_array
from purtree.core.data.schema import Feature, Schema, event_code
from purtree.core.tree.constraints import Constraints
from purtree.core.tree.costs import Costs, cost_matrix, frozen_costs, require_observed
from purtree.core.tree.layout import Layout, lay_out
from purtree.core.tree.nodes import Node, Split, with_children
from purtree.core.tree.router import Router, build_router
from purtree.core.tree.stats import count_rows, with_notes_of
from purtree.core.tree.traversal import Rooted, fold, walk
from purtree.core.tree.validate import check_nodes

Path: TypeAlias = PVector[int]
Setting: TypeAlias = "Value | tuple[Setting, ...] | None"

# The steps that purtree takes. Any other name in a history is that of a user's own function.
OUR_STEPS = frozenset({
    "id3", "c45", "cart", "imitate", "auto", "from_counts", "from_sklearn",
    "reduced_error", "pessimistic", "minimum_error", "error_based", "cost_complexity",
    "collapse", "max_depth", "max_leaves", "shrink",
    "move_threshold", "prune_at", "split_at", "relabel", "refresh", "unweight",
    "assign", "name", "cut_off",
})  # fmt: skip


def _settings(pairs: Any) -> Any:
    """The pairs, with their values frozen too."""
    are_pairs = isinstance(pairs, list | tuple)
    return unlisted([list(p) if isinstance(p, tuple) else p for p in pairs] if are_pairs else pairs)


@frozen
class Step:
    """One thing that was done to make a tree, with its settings as plain data."""

    name: str
    settings: tuple[tuple[str, object], ...] = field(default=(), converter=_settings)

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{key}={value!r}' for key, value in self.settings)})"


@frozen(repr=False)
class Tree(Drawn, Rooted, Extended):
    """A decision tree. Grow one with `id3`, `c45`, `cart` or `auto`, or use `from_counts`.

    `criterion` names the impurity that it was grown with, and `fractional` says whether training
    rows with a missing value were shared among branches. `history` lists how it was grown, pruned
    and edited; it is saved, but two trees are equal whatever their histories. `shrinkage` is the
    strength with which `prune.shrink` pulls its answers toward their ancestors'. In a policy,
    the leaves' labels are `actions`, and its rates are still those of the classes.

    A path is a sequence of branch numbers from the root, whose own path is empty.
    """

    root: Node
    schema: Schema
    criterion: ImpurityName = "gini"
    fractional: bool = False
    costs: Costs = field(default=pmap(), converter=frozen_costs)
    class_weight: tuple[float, ...] | None = field(default=None, converter=unlisted)
    history: tuple[Step, ...] = field(default=(), eq=False, converter=unlisted)
    shrinkage: float = field(default=0.0, kw_only=True)
    constraints: Constraints = field(default=Constraints(), kw_only=True)
    actions: tuple[str, ...] = field(default=(), kw_only=True, converter=unlisted)

    def __repr__(self) -> str:
        size = f"{self.n_leaves} leaves, depth {self.depth}"
        return f"Tree(target={self.schema.target.name!r}, {size})"

    @property
    def classes(self) -> tuple[Value, ...]:
        """The classes in the order of each node's counts; none for regression."""
        return self.schema.classes

    @property
    def event(self) -> Value | None:
        """The class whose rate is wanted, if the dataset named one."""
        return self.schema.event

    @cached_property
    def n_leaves(self) -> int:
        """The number of leaves that hold training rows."""
        return int((self.layout.is_leaf & (self.layout.weights > 0)).sum())

    @cached_property
    def depth(self) -> int:
        """The number of tests on the longest path."""
        return self.layout.depths[-1]

    def paths(self) -> Iterator[Path]:
        """The path of every node, each before its children."""
        layout = self.layout
        return (layout.paths[index] for index in walk(0, layout.children.__getitem__))

    def at(self, path: Sequence[int]) -> Node:
        """The node at a path."""
        return self.layout.nodes[self.index_of(path)]

    def prediction(self, path: Sequence[int] = ()) -> Answer:
        """What the node at a path predicts, or would as a leaf."""
        return self.answer_at(self.index_of(path))

    def answer_at(self, index: int) -> Answer:
        label = self.schema.target.decode(self.layout.labels.item(index))
        return self.layout.actions.get(index, as_text(label)) if self.actions else label

    def index_of(self, path: Sequence[int]) -> int:
        if isinstance(path, str) or not isinstance(path, Iterable):
            raise OptionError(f"A path is a list of branch numbers, not {checks.short(path)}.")
        steps, index = list(path), 0
        for depth, branch in enumerate(steps):
            below = self.layout.children[index]
            if not isinstance(branch, int | np.integer) or not 0 <= branch < len(below):
                has = f"has branches 0 to {len(below) - 1}" if below else "is a leaf"
                raise OptionError(
                    f"The path {steps} does not exist: the node at {steps[:depth]} {has}."
                )
            index = below[branch]
        return index

    def changed(self, root: Node, step: Step) -> "Tree":
        """This tree with another root, or itself if that is no change."""
        if root is self.root:
            return self
        return evolve(self, root=root, history=(*self.history, step))

    def weights_of(self, data: Dataset) -> Floats:
        """The weights that rows count with in this tree."""
        if self.class_weight is None:
            return data.weights
        factors = np.ones(len(data.classes))
        factors[: len(self.class_weight)] = self.class_weight
        return np.asarray(data.weights * factors[data.y.astype(np.intp)])

    @cached_property
    def layout(self) -> Layout:
        check_nodes(self.root, self.schema, self.actions)
        prices = cost_matrix(self.schema.target, self.costs)
        return lay_out(
            self.root, self.schema, prices, self.class_weight, self.shrinkage, bool(self.actions)
        )

    @cached_property
    def tested(self) -> dict[str, Feature]:
        names = {node.test.feature for node in self.layout.nodes if isinstance(node, Split)}
        return {feature.name: feature for feature in self.schema.features if feature.name in names}

    @cached_property
    def router(self) -> Router:
        return build_router(self.layout, self.schema, list(self.tested))

    @cached_property
    def answers(self) -> Answers:
        """What each node predicts, as `predict` returns it."""
        labels = self.layout.labels
        if self.actions:
            return label_array(list(map(self.answer_at, range(len(labels)))))
        return label_array(self.classes)[labels.astype(np.intp)] if self.classes else labels


def as_path(branches: Iterable[int]) -> Path:
    return pvector(branches)


def require_tree(tree: object, user: str, *, classification: bool = False) -> Tree:
    checked = checks.instance(f"The argument of {user}", tree, Tree)
    if classification and not checked.classes:
        raise OptionError(f"{user} needs a classification tree, and this is a regression tree.")
    return checked


def has_mixed_counts(tree: Tree) -> bool:
    """Whether an edit has counted other rows in one part of the tree than in the rest."""
    for step in reversed(tree.history):
        settings = dict(step.settings)
        if settings.get("other_rows"):
            return bool(settings.get("path"))
        if step.name == "refresh":
            break
    return False


def without_class_weights(tree: Tree) -> Tree:
    """The tree with its true counts, and costs that give its labels as the weights did."""
    if not (factors := tree.class_weight):
        return tree
    require_observed(factors, "Removing the class weights")
    layout, classes = tree.layout, list(enumerate(tree.classes))
    counts, prices = count_rows(layout.observed), (layout.cost_matrix.T * factors).T.tolist()

    def combine(index: int, children: tuple[Node, ...]) -> Node:
        node = layout.nodes[index]
        node = evolve(node, stats=with_notes_of(node.stats, counts[index]))
        return with_children(node, children)

    costs = {
        (a, b): prices[i][j] for i, a in classes for j, b in classes if prices[i][j] != (i != j)
    }
    root = fold(combine, 0, layout.children.__getitem__)
    return evolve(tree, costs=pmap(costs), class_weight=None).changed(root, Step("unweight"))


def observed_rates(tree: Tree) -> list[float]:
    """The share of events among each node's training rows, or among its parent's if it has none."""
    layout = tree.layout
    events = layout.observed[:, event_code(tree.schema, "A rate")]
    return list((events / np.maximum(layout.rows, 1e-300))[layout.evidence].tolist())
