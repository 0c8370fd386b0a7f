"""The laws that every pruner keeps, and the search for a small tree on which one breaks."""

import pickle
import random
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from operator import is_
from typing import NamedTuple, cast

import hypothesis
import numpy as np
from attrs import evolve, field, frozen
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample

from purtree.base import checks
from purtree.base.errors import ModelError, OptionError, PurtreeError, PurtreeWarning, ignoring
from purtree.core.data.dataset import Dataset
from purtree.core.prune.own import HELD_OUT
from purtree.core.tree.from_counts import from_counts
from purtree.core.tree.nodes import Node, Split
from purtree.core.tree.phrases import counts_text
from purtree.core.tree.record import Tree
from purtree.core.tree.traversal import fold, walk
from purtree.evaluation import train_test_split
from purtree.formats.store.files import load, save
from purtree.formats.store.shapes import TreeFile
from purtree.formats.text import to_text
from purtree.prune import Pruner
from purtree.testing import strategies
from purtree.testing.ancestry import no_pruning

_PURE = "law 2, that the same input gives the same tree"


def _unshared(before: Tree, after: Tree) -> list[int] | None:
    """The path of a subtree that is equal in both trees, but is a copy."""
    old, new = before.layout, after.layout

    def below(pair: tuple[int, int]) -> Iterable[tuple[int, int]]:
        a, b = old.nodes[pair[0]], new.nodes[pair[1]]
        alike = a is not b and isinstance(a, Split) and isinstance(b, Split) and a.test == b.test
        return zip(old.children[pair[0]], new.children[pair[1]], strict=True) if alike else ()

    for i, j in walk((0, 0), below):
        a, b = old.nodes[i], new.nodes[j]
        # Every copy holds a lowest one, whose children are shared. Comparing only those is quick.
        if a is not b and all(map(is_, a.children, b.children)) and a == b:
            return list(old.paths[i])
    return None


def _reloaded(tree: Tree) -> object:
    with tempfile.TemporaryDirectory() as folder:
        save(tree, path := f"{folder}/tree.json")
        return load(path)


class _Trial(NamedTuple):
    """A tree, and for a pruner that waits for them its training and pruning rows."""

    tree: Tree
    rows: tuple[Dataset, ...] = ()

    def bound(self, pruner: Callable[[Tree], Tree]) -> Callable[[Tree], Tree]:
        return pruner.given(*self.rows) if self.rows and isinstance(pruner, Pruner) else pruner


def _with_rows(data: Dataset, *, holds_out: bool) -> st.SearchStrategy[_Trial]:
    rows = train_test_split(data, HELD_OUT) if holds_out else (data,)
    return strategies.grown(rows[0]).map(lambda tree: _Trial(tree, rows))


def _trials(pruner: object, trees: st.SearchStrategy[Tree] | None) -> st.SearchStrategy[_Trial]:
    if not (isinstance(pruner, Pruner) and (shares := pruner.hold_outs())):
        return (strategies.trees() if trees is None else trees).map(_Trial)
    return strategies.datasets().flatmap(partial(_with_rows, holds_out=any(shares)))


def _copied(tree: Tree) -> Tree:
    return cast(Tree, pickle.loads(pickle.dumps(tree)))


def _shared_generators() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


def _misshapen(tree: Tree, pruned: Tree) -> str | None:
    """The first law that one result breaks."""
    sizes = [(t.n_leaves, len(t.layout.nodes), t.depth) for t in (tree, pruned)]
    if any(now > then for then, now in zip(*sizes, strict=True)):
        return f"law 6, that a pruner never enlarges a tree: it gave {pruned!r}"
    if pruned == tree and pruned is not tree:
        return "law 1, that a pruner returns its input where it changes nothing: it gave a copy"
    if not np.allclose(tree.layout.weighted[0], pruned.layout.weighted[0]):
        return "law 7, that counts are facts: it changed those of the root"
    if reason := no_pruning(tree, pruned):
        return f"law 6, that the result is a pruning of its input: {reason}"
    if (path := _unshared(tree, pruned)) is not None:
        return f"law 1, that untouched subtrees are shared: it copied the one at {path}"
    try:
        if _reloaded(pruned) != pruned:
            raise ModelError("it came back different")
    except PurtreeError as fault:
        return f"law 6, that saving and loading gives an equal tree: {fault}"
    return None


@frozen
class _Examiner:
    """Tries a pruner on copies of trees, in case it mutates them, and remembers what it gave."""

    pruner: Callable[[Tree], Tree]
    passed: list[tuple[_Trial, Tree]] = field(factory=list)

    def first_time(self, trial: _Trial) -> str | None:
        tree = _copied(trial.tree)
        written, generators = TreeFile.of(tree), _shared_generators()
        prune = trial.bound(self.pruner)
        pruned, *repeats = map(prune, [tree, tree, _copied(tree)])
        if TreeFile.of(evolve(tree)) != written:
            return "law 1, that nothing is mutated: it changed its input"
        if not isinstance(pruned, Tree):
            return f"law 6, that a pruner gives a tree: it returned {type(pruned).__name__}"
        if _shared_generators() != generators:  # Hypothesis seeds them, which hides their effect.
            return f"{_PURE}: it uses a global random generator, and should seed one of its own"
        if any(again != pruned for again in repeats):
            return f"{_PURE}: it gave another when it was called again"
        if not (fault := _misshapen(tree, pruned)):
            self.passed.append((trial, _copied(pruned)))
        return fault

    def second_time(self, earlier: Tree, trial: _Trial) -> str | None:
        if trial.bound(self.pruner)(_copied(trial.tree)) == earlier:
            return None
        return f"{_PURE}: it gave another after it had seen other trees, so it keeps some state"


def _fault(test: Callable[[_Trial], str | None], trial: _Trial) -> str | None:
    try:
        with ignoring(PurtreeWarning):
            return test(trial)
    except Exception as cause:
        return f"law 6, that a pruner gives a tree: it raised {cause!r}"


def _shown(trial: _Trial) -> str:
    def shape(node: Node, below: tuple[str, ...]) -> str:
        return f"[{', '.join(below)}]" if below else counts_text(node.stats)

    def columns(rows: Dataset) -> dict[str, object]:
        own = {name: rows.column(name) for name in (*rows.features, "y")}
        return {**own, "weights": rows.weights.tolist()}

    if [step.name for step in trial.tree.history] == ["from_counts"]:
        return f"from_counts({fold(shape, trial.tree.root)})"
    named = zip(("train", "valid"), trial.rows, strict=False)
    return f"this tree:\n{to_text(trial.tree)}" + "".join(f"{n}: {columns(r)}\n" for n, r in named)


def _deep_tree(depth: int) -> Tree:
    shape: object = (9, 0)
    for level in range(checks.integer("depth", depth, 1)):
        shape = [shape, (9, 0) if level % 2 else (0, 9)]
    return from_counts(shape)


def check_pruner(
    pruner: Callable[[Tree], Tree],
    trees: st.SearchStrategy[Tree] | None = None,
    *,
    max_examples: int = 200,
    depth: int | None = None,
) -> None:
    """Raise an AssertionError that names a law and a small tree, if the pruner breaks one there.

    Each result must be a pruning of its input: splits became leaves, or gave their place to a
    recounted subtree from below them. Each tree is tried three times in a row, and once more after
    all the others, so that chance or a changing state shows as another result.

    The search is seeded. `trees` are by default those of `testing.trees()`. Given a `depth`, such
    as 5000, the pruner must also get through a tree that is so deep. A pruner from `with_rows`
    takes neither: it is tried on trees that are grown on `testing.datasets()`, with their rows.

    >>> from purtree import prune, testing
    >>> testing.check_pruner(prune.pessimistic(), max_examples=20)
    """
    checks.function("pruner", pruner, of="a tree")
    settings = hypothesis.settings(
        max_examples=checks.integer("max_examples", max_examples, 1),
        database=None,
        deadline=None,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
    )
    if isinstance(pruner, Pruner) and pruner.hold_outs() and (trees, depth) != (None, None):
        raise OptionError("This pruner needs rows, and the trees of trees= and depth= have none.")
    examiner = _Examiner(pruner)
    trials = _trials(pruner, trees)
    faults: list[str] = []

    def fails(test: Callable[[_Trial], str | None], trial: _Trial) -> bool:
        if fault := _fault(test, trial):
            faults.append(f"The pruner breaks {fault}.\nTry it on {_shown(trial)}")
        return bool(fault)

    with suppress(NoSuchExample, Flaky):
        is_faulty = partial(fails, examiner.first_time)
        hypothesis.find(trials, is_faulty, settings=settings, random=random.Random(0))
    if faults or any(fails(partial(examiner.second_time, then), t) for t, then in examiner.passed):
        raise AssertionError(faults[-1])
    if depth is not None and (fault := _fault(examiner.first_time, _Trial(_deep_tree(depth)))):
        raise AssertionError(f"At a depth of {depth}, the pruner breaks {fault}.")
