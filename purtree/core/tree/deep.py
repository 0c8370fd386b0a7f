"""Equality, hashing, pickling and copying for records that nest thousands deep."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

from purtree.core.tree.traversal import fold, walk


class Deep:
    """An inner node. It has `children`, and `shell()` gives all else that makes it what it is."""

    __slots__ = ()
    children: Any

    def shell(self) -> tuple[object, ...]:
        raise NotImplementedError

    @classmethod
    def assemble(cls, shell: tuple[object, ...], children: tuple[object, ...]) -> Any:
        return cls(*shell, children)  # type: ignore[call-arg]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Deep):
            return NotImplemented
        return all(a is b or _own(a) == _own(b) for a, b in walk((self, other), _unshared))

    def __hash__(self) -> int:
        return fold(lambda node, below: hash((_own(node), below)), self)

    def __reduce__(self) -> tuple[object, ...]:
        return rebuild, ([_own(node) for node in walk(self)],)

    def __deepcopy__(self, _memo: object = None) -> Self:
        return self

    __copy__ = __deepcopy__


def _own(node: object) -> Any:
    """A node without its descendants."""
    return (type(node), node.shell(), len(node.children)) if isinstance(node, Deep) else node


def _unshared(pair: tuple[Any, Any]) -> Iterable[tuple[Any, Any]]:
    return () if pair[0] is pair[1] else zip(pair[0].children, pair[1].children, strict=True)


def rebuild(flat: Sequence[object]) -> Any:
    """The inverse of listing `_own` along a walk."""
    done: list[Any] = []
    for own in reversed(flat):
        if isinstance(own, tuple):
            kind, shell, count = own
            own = kind.assemble(shell, tuple(done.pop() for _ in range(count)))
        done.append(own)
    return done[0]
