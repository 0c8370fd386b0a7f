"""What every pruner is: a function from tree to tree that can also give its reasons."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from attrs import evolve, fields, frozen

from purtree.base.display import Results
from purtree.base.errors import OptionError
from purtree.base.values import plain
from purtree.core.data.dataset import Dataset
from purtree.core.prune.sweeps import Sweep, Verdict
from purtree.core.tree.record import OUR_STEPS, Setting, Step, Tree, require_tree


class Pruner:
    """A pure function from a tree to a tree that is no larger.

    The result shares every untouched subtree with the input, and is the input if nothing changed.
    """

    __slots__ = ()
    method: ClassVar[str]

    def __call__(self, tree: Tree) -> Tree:
        return self.prune(require_tree(tree, "a pruner"), explain=False)[0]

    def verdicts(self, tree: Tree) -> Results[Verdict]:
        """Prune the tree, and give the verdict at each split in the order of visiting."""
        return Results(self.prune(require_tree(tree, "a pruner"), explain=True)[1], Verdict)

    def given(self, train: Dataset, valid: Dataset | None = None) -> "Pruner":
        """This pruner, with these rows handed to each part of it that `with_rows` made."""
        return self

    def hold_outs(self) -> Sequence[float]:
        """For each part that waits for rows, the share of them that it wants held out."""
        return ()

    def sweep(self, tree: Tree) -> Sweep:
        """The costs and the direction that make this pruner what it is."""
        raise NotImplementedError

    def prune(self, tree: Tree, *, explain: bool) -> tuple[Tree, Sequence[Verdict]]:
        root, verdicts = self.sweep(tree).run(tree, self.step().name, explain=explain)
        return (tree if root is tree.root else tree.changed(root, self.step_on(tree))), verdicts

    def step_on(self, tree: Tree) -> Step:
        """What the history of this very tree records, where that is more than the settings."""
        return self.step()

    def step(self) -> Step:
        """This pruner as a tree's history records it."""
        given = {item.name: getattr(self, item.name) for item in fields(type(self))}  # type: ignore[arg-type]
        return Step(self.method, tuple((k, _setting(v)) for k, v in given.items() if v is not None))


def _setting(value: object) -> Setting:
    """A setting as plain data; of rows and functions, only that they were given."""
    value = plain(value)
    if isinstance(value, tuple):
        return tuple(map(_setting, value))
    return value if isinstance(value, str | int | float) else True


def name_of(function: object) -> str:
    while isinstance(function, partial):
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__))


def _applied(function: Callable[[Tree], Tree], tree: Tree) -> Tree:
    """What a plain function makes of a tree, with its name in the history if that is a change."""
    result = function(tree)
    if not isinstance(result, Tree):
        raise OptionError(f"{function!r} in a chain returned {type(result).__name__}, not a tree.")
    if tree.actions and len(result.answer.categories) > len(tree.answer.categories):
        raise OptionError(
            f"{name_of(function)} made a leaf without an action. Prune before you set the actions."
        )
    history, name = result.history or tree.history, name_of(function)
    recorded = [step.name for step in history[len(tree.history) :]]
    if result == tree and result.constraints == tree.constraints:
        return result if recorded else tree
    if name in recorded or (recorded and name == "<lambda>"):
        return result
    # Reports read a history by its names, so a user's function must not pass for one of ours.
    return evolve(result, history=(*history, Step(f"own {name}" if name in OUR_STEPS else name)))


@frozen(repr=False)
class Chain(Pruner):
    steps: tuple[Callable[[Tree], Tree], ...]

    def __repr__(self) -> str:
        return f"chain({', '.join(map(repr, self.steps))})"

    def given(self, train: Dataset, valid: Dataset | None = None) -> Pruner:
        return chain(*(s.given(train, valid) if isinstance(s, Pruner) else s for s in self.steps))

    def hold_outs(self) -> Sequence[float]:
        return [share for s in self.steps if isinstance(s, Pruner) for share in s.hold_outs()]

    def prune(self, tree: Tree, *, explain: bool) -> tuple[Tree, Sequence[Verdict]]:
        verdicts: list[Verdict] = []
        for step in self.steps:
            if isinstance(step, Pruner):
                tree, more = step.prune(tree, explain=explain)
                verdicts += more
            else:
                tree = _applied(step, tree)
        return tree, verdicts


def chain(*pruners: Callable[[Tree], Tree]) -> Pruner:
    """Apply pruners from left to right. Any function from tree to tree fits, but has no verdicts.

    Such a function leaves its name in the history of a tree that it changes.

    >>> import purtree as pt
    >>> tidy = pt.prune.chain(pt.prune.max_depth(3), pt.prune.pessimistic())
    >>> tidy(pt.id3(pt.examples.watermelon())).n_leaves
    3
    """
    for pruner in pruners:
        if not callable(pruner):
            raise OptionError(f"chain takes functions from tree to tree, not {pruner!r}.")
        is_ours = str(getattr(pruner, "__module__", None)).startswith(
            ("purtree.prune", "purtree.core.prune")
        )
        if is_ours and hasattr(pruner, "__name__"):
            raise OptionError(f"Call {pruner.__name__}(…) to make the pruner that chain takes.")
    return Chain(pruners)
