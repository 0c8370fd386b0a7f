"""The tree: a root, with what is needed to apply, prune and explain it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from attrs import evolve, field, frozen
from pyrsistent import pvector
from pyrsistent.typing import PVector

from purtree.base import checks
from purtree.base.blocks import written
from purtree.base.choices import ImpurityName
from purtree.base.errors import OptionError
from purtree.base.frozen import EMPTY, derived, frozen_dict, read_only, unlisted
from purtree.base.values import Answer, Answers, Floats, Ints, Value
from purtree.base.words import words
from purtree.core.data.dataset import Dataset, label_array
from purtree.core.data.profiles import Profiles, profiles_within
from purtree.core.data.schema import Feature, Schema
from purtree.core.tree.constraints import Constraints
from purtree.core.tree.costs import Costs, cost_matrix
from purtree.core.tree.layout import Layout, lay_out
from purtree.core.tree.nodes import Node, Split
from purtree.core.tree.phrases import path_text
from purtree.core.tree.router import Router, build_router
from purtree.core.tree.site import Site
from purtree.core.tree.splits import Cuts, Groups
from purtree.core.tree.stats import Stats, weighed
from purtree.core.tree.traversal import Rooted, walk
from purtree.core.tree.validate import check_nodes, check_settings, check_sums

if TYPE_CHECKING:
    from purtree.core.rules.records import RuleList

Path: TypeAlias = PVector[int]
PathLike: TypeAlias = Sequence[int] | str
Setting: TypeAlias = "Value | tuple[Setting, ...] | None"

# The steps that purtree takes. Any other name in a history is that of a user's own function.
OUR_STEPS = frozenset({
    "id3", "c45", "cart", "imitate", "auto", "from_counts", "from_sklearn",
    "reduced_error", "pessimistic", "minimum_error", "error_based", "cost_complexity",
    "collapse", "max_depth", "max_leaves", "shrink",
    "move_threshold", "prune_at", "split_at", "relabel", "refresh",
    "assign", "name", "cut_off", "mark_seen", "route_missing",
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
class Tree(Rooted[Node]):
    """A decision tree. Grow one with `id3`, `c45`, `cart` or `auto`, or use `from_counts`.

    `root` and `schema` say what was observed. The schema keeps no categories of a column that the
    tree does not test. The next fields say how the tree answers.
    `criterion` names the impurity that it was grown with, and `fractional` says whether training
    rows with a missing value were shared among branches. `costs` and `class_weight` steer labels
    and pruning. `shrinkage` pulls each answer toward its ancestors'. In a policy, the leaves'
    labels are `actions`. A `calibrated` tree is one of `auto`'s, whose intervals on its training
    rows allow for its having been chosen by them.

    The last three fields say where it came from: its `history`, the `constraints` that edits must
    keep, and the `profiles` of its columns in training. No answer depends on them, and they alone
    play no part in equality.

    A path is a sequence of branch numbers from the root, or a node's name, such as "0.1".
    """

    root: Node
    schema: Schema
    criterion: ImpurityName = "gini"
    fractional: bool = False
    costs: Costs = field(default=EMPTY, converter=frozen_dict)
    class_weight: tuple[float, ...] | None = field(default=None, converter=unlisted)
    shrinkage: float = field(default=0.0, kw_only=True)
    actions: tuple[str, ...] = field(default=(), kw_only=True, converter=unlisted)
    calibrated: bool = field(default=False, kw_only=True)

    history: tuple[Step, ...] = field(default=(), eq=False, converter=unlisted)
    constraints: Constraints = field(default=Constraints(), kw_only=True, eq=False)
    profiles: Profiles = field(default=EMPTY, kw_only=True, eq=False, converter=frozen_dict)

    def __attrs_post_init__(self) -> None:
        if isinstance(self.schema, Schema):
            schema = self.schema.disclosing(_tested_columns(self.root))
            object.__setattr__(self, "schema", schema)
            object.__setattr__(self, "profiles", profiles_within(self.profiles, schema))

    def __str__(self) -> str:
        from purtree.core.rules.outline import outline_blocks

        return written(outline_blocks(self, words("en"), "plain", None))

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

    def site(self, path: PathLike = ()) -> Site:
        """The node at a path in its place, by default the root."""
        return Site(self, self.index_of(path))

    def at(self, path: PathLike) -> Node:
        """The node at a path."""
        return self.site(path).node

    def prediction(self, path: PathLike = ()) -> Answer:
        """What the node at a path predicts, or would as a leaf."""
        return self.site(path).prediction

    def index_of(self, path: PathLike) -> int:
        """The number in the layout of the node at a path."""
        steps, index = _branches(path), 0
        for depth, branch in enumerate(steps):
            below = self.layout.children[index]
            if not isinstance(branch, int | np.integer) or not 0 <= branch < len(below):
                has = f"has branches 0 to {len(below) - 1}" if below else "is a leaf"
                raise OptionError(
                    f"The path {path_text(steps)} does not exist: "
                    f"the node at {path_text(steps[:depth])} {has}."
                )
            index = below[branch]
        return index

    @cached_property
    def rule_list(self) -> "RuleList":
        """A rule for each leaf that some row could reach."""
        from purtree.core.rules.extract import tree_rules

        return tree_rules(self)

    @property
    def answer(self) -> Feature:
        """The column that it answers: the target, or in a policy that of the actions."""
        return self.rule_list.answer if self.actions else self.schema.target

    def rules_of(self, n_rows: int, columns: Mapping[str, Floats]) -> Ints:
        """For each of some encoded rows, the position of the rule that answers for it."""
        return self._rule_positions[self.router.route(n_rows, columns)]

    @cached_property
    def _rule_positions(self) -> Ints:
        positions = np.zeros(len(self.layout.nodes), np.intp)
        positions[self.layout.rule_leaves] = np.arange(len(self.layout.rule_leaves))
        return positions

    def changed(self, root: Node, step: Step) -> "Tree":
        """This tree with another root, or itself if that is no change."""
        if root is self.root:
            return self
        return evolve(self, root=root, history=(*self.history, step))

    @property
    def row_weight(self) -> float:
        """The weight that counts as one row in limits on size and in pruning."""
        return self.root.stats.unit if self.schema.sampling.weighting == "sample" else 1.0

    def weighed(self, stats: Stats) -> Stats:
        """Observed statistics as learning counts them."""
        return weighed(stats, self.class_weight, self.row_weight)

    def weights_of(self, data: Dataset) -> Floats:
        """The weights that rows count with in learning: in effective rows, with class weights."""
        weights = data.weights if self.row_weight == 1 else data.weights / self.row_weight
        if self.class_weight is None:
            return weights
        factors = np.ones(len(data.classes))
        factors[: len(self.class_weight)] = self.class_weight
        return np.asarray(weights * factors[data.y.astype(np.intp)])

    @cached_property
    def layout(self) -> Layout:
        check_nodes(self.root, self.schema, self.actions)
        check_settings(self.schema, self.class_weight, self.shrinkage)
        prices = cost_matrix(self.schema.target, self.costs)
        layout = lay_out(
            self.root,
            self.schema,
            prices,
            self.class_weight,
            self.row_weight,
            self.shrinkage,
            bool(self.actions),
        )
        check_sums(layout)
        return layout

    @cached_property
    def tested(self) -> Mapping[str, Feature]:
        names = {node.test.feature for node in self.layout.nodes if isinstance(node, Split)}
        return self.schema.only(names)

    @cached_property
    def router(self) -> Router:
        return build_router(self.layout, self.schema, tuple(self.tested))

    @derived
    def answers(self) -> Answers:
        """What each node predicts, as `predict` returns it."""
        labels = self.layout.labels
        if self.actions:
            labels = label_array([Site(self, index).prediction for index in range(len(labels))])
        elif self.classes:
            labels = label_array(self.classes)[labels.astype(np.intp)]
        return np.asarray(read_only(labels))

    def _repr_svg_(self) -> str:
        from purtree.formats.pictures.svg import to_svg

        return to_svg(self)


def _tested_columns(root: Node) -> Iterator[str]:
    """Level by level, so that most are met early. The nodes have not been checked yet."""
    nodes = [root]
    for node in nodes:
        if isinstance(node, Split) and isinstance(node.test, Cuts | Groups):
            yield node.test.feature
            nodes += node.children


def _branches(path: PathLike) -> list[int]:
    if isinstance(path, str) and re.fullmatch(r"root|(\d{1,9}(\.\d{1,9})*)?", path, re.ASCII):
        return list(map(int, re.findall(r"\d+", path)))
    if isinstance(path, str) or not isinstance(path, Iterable):
        raise OptionError(
            'A path is a list of branch numbers, or a name such as "0.1" or "root", '
            f"not {checks.short(path)}."
        )
    return list(path)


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
