"""What every pruner is: a function from tree to tree that can also give its reasons."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Literal, TypeAlias

from attrs import field, fields, frozen

from purtree.data.values import plain
from purtree.errors import OptionError
from purtree.tree.record import Path, Step, Tree, require_tree
from purtree.tree.splits import Test
from purtree.tree.stats import Stats


@frozen
class Verdict:
    """What a pruner decided at one split, and the numbers that it compared.

    A subtree is pruned when `as_leaf` is at most `as_subtree + margin`. `as_raised` is the cost
    with the heaviest child in the node's place, where that was considered.
    """

    method: str
    path: Path
    action: Literal["kept", "pruned", "raised"]
    as_leaf: float
    as_subtree: float
    margin: float
    test: Test = field(repr=False)
    stats: Stats = field(repr=False)
    as_raised: float | None = None

    @property
    def pruned(self) -> bool:
        return self.action == "pruned"


Ledger: TypeAlias = list[Verdict] | None


class Pruner(ABC):
    """A pure function from a tree to a tree that is no larger.

    The result shares every untouched subtree with the input, and is the input if nothing changed.
    """

    __slots__ = ()
    method: ClassVar[str]

    def __call__(self, tree: Tree) -> Tree:
        return self._prune(require_tree(tree, "a pruner"), None)

    def verdicts(self, tree: Tree) -> tuple[Verdict, ...]:
        """Prune the tree, and give the verdict at each split in the order of visiting."""
        ledger: list[Verdict] = []
        self._prune(require_tree(tree, "a pruner"), ledger)
        return tuple(ledger)

    @abstractmethod
    def _prune(self, tree: Tree, ledger: Ledger) -> Tree:
        """The pruned tree, with the verdicts appended to the ledger if there is one."""

    def _step(self) -> Step:
        """This pruner as a tree's history records it."""
        given = {item.name: getattr(self, item.name) for item in fields(type(self))}  # type: ignore[arg-type]
        return Step(self.method, tuple((k, _setting(v)) for k, v in given.items() if v is not None))


def _setting(value: Any) -> Any:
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

    def _prune(self, tree: Tree, ledger: Ledger) -> Tree:
        for step in self.steps:
            result = step._prune(tree, ledger) if isinstance(step, Pruner) else step(tree)
            if not isinstance(result, Tree):
                raise OptionError(
                    f"{step!r} in a chain returned {type(result).__name__}, not a tree."
                )
            tree = result
        return tree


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
