"""What every pruner is: a function from tree to tree that can also give its reasons."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from attrs import fields, frozen

from purtree._display import Results
from purtree.data.values import plain
from purtree.errors import OptionError
from purtree.prune._sweeps import Sweep
from purtree.prune._verdict import Verdict
from purtree.tree.policy import with_merged_leaves
from purtree.tree.record import Setting, Step, Tree, require_tree


class Pruner:
    """A pure function from a tree to a tree that is no larger.

    The result shares every untouched subtree with the input, and is the input if nothing changed.
    """

    __slots__ = ()
    method: ClassVar[str]

    def __call__(self, tree: Tree) -> Tree:
        return self._prune(require_tree(tree, "a pruner"), explain=False)[0]

    def verdicts(self, tree: Tree) -> Results[Verdict]:
        """Prune the tree, and give the verdict at each split in the order of visiting."""
        return Results(self._prune(require_tree(tree, "a pruner"), explain=True)[1], Verdict)

    def _sweep(self, tree: Tree) -> Sweep:
        """The costs and the direction that make this pruner what it is."""
        raise NotImplementedError

    def _prune(self, tree: Tree, *, explain: bool) -> tuple[Tree, Sequence[Verdict]]:
        step = self._step()
        root, verdicts = self._sweep(tree).run(tree, step.name, explain=explain)
        return tree._with(with_merged_leaves(tree, root), step), verdicts

    def _step(self) -> Step:
        """This pruner as a tree's history records it."""
        given = {item.name: getattr(self, item.name) for item in fields(type(self))}  # type: ignore[arg-type]
        return Step(self.method, tuple((k, _setting(v)) for k, v in given.items() if v is not None))


def _setting(value: object) -> Setting:
    """A setting as plain data; of rows and functions, only that they were given."""
    value = plain(value)
    if isinstance(value, tuple):
        return tuple(map(_setting, value))
    return value if isinstance(value, str | int | float) else True


@frozen(repr=False)
class Chain(Pruner):
    steps: tuple[Callable[[Tree], Tree], ...]

    def __repr__(self) -> str:
        return f"chain({', '.join(map(repr, self.steps))})"

    def _prune(self, tree: Tree, *, explain: bool) -> tuple[Tree, Sequence[Verdict]]:
        verdicts: list[Verdict] = []
        for step in self.steps:
            result, more = (
                step._prune(tree, explain=explain) if isinstance(step, Pruner) else (step(tree), ())
            )
            verdicts += more
            if not isinstance(result, Tree):
                raise OptionError(
                    f"{step!r} in a chain returned {type(result).__name__}, not a tree."
                )
            tree = result
        return tree, verdicts


def chain(*pruners: Callable[[Tree], Tree]) -> Pruner:
    """Apply pruners from left to right. Any function from tree to tree fits, but has no verdicts.

    >>> import purtree as pt
    >>> tidy = pt.prune.chain(pt.prune.max_depth(3), pt.prune.pessimistic())
    >>> tidy(pt.id3(pt.examples.watermelon())).n_leaves
    3
    """
    for pruner in pruners:
        if not callable(pruner):
            raise OptionError(f"chain takes functions from tree to tree, not {pruner!r}.")
        if getattr(pruner, "__module__", "").startswith("purtree.prune") and hasattr(
            pruner, "__name__"
        ):
            raise OptionError(f"Call {pruner.__name__}(…) to make the pruner that chain takes.")
    return Chain(pruners)
