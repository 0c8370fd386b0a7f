"""The recursion schemes, written once and without the call stack, so that depth is no limit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, Generic, Protocol, Self, TypeAlias, TypeVar, overload

from attrs import frozen

S = TypeVar("S")
R = TypeVar("R")

# What a step makes of a seed: how to build its node from finished children, and their seeds.
Sprout: TypeAlias = tuple[Callable[[tuple[R, ...]], R], Sequence[S]]

S_co = TypeVar("S_co", covariant=True)

_children = attrgetter("children")


class Parent(Protocol[S_co]):
    """Anything that has children, such as a node or a site."""

    @property
    def children(self) -> Iterable[S_co]: ...


class Rooted(Generic[S]):
    """A record that `fold` and `walk` take in place of its `root`."""

    __slots__ = ()
    root: S


def _top(root: object) -> Any:
    return root.root if isinstance(root, Rooted) else root


@frozen
class Again(Generic[S]):
    """Returned by a fold's `combine` to have another node folded in this one's place."""

    node: S


@overload
def fold(combine: Callable[[S, tuple[R, ...]], R], root: Rooted[S] | Parent[S]) -> R: ...
@overload
def fold(
    combine: Callable[[S, tuple[R, ...]], R | Again[S]],
    root: S,
    children: Callable[[S], Iterable[S]],
) -> R: ...
def fold(
    combine: Callable[[S, tuple[R, ...]], R | Again[S]],
    root: S | Rooted[S] | Parent[S],
    children: Callable[[S], Iterable[S]] = _children,
) -> R:
    """Reduce a tree, a node or a site from the leaves up: `combine(node, results of its children)`.

    Children are visited from first to last, and a leaf gets an empty tuple. `children` is called
    on the way down, so it can hand context such as a path to each child.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(6, 3), [(3, 2), (0, 2)]])
    >>> pt.fold(lambda node, sizes: 1 + sum(sizes), tree)
    5
    """
    top = _top(root)
    stack: list[tuple[S, Iterator[S], list[R]]] = [(top, iter(children(top)), [])]
    while True:
        node, pending, results = stack[-1]
        for child in pending:
            stack.append((child, iter(children(child)), []))
            break
        else:
            stack.pop()
            result = combine(node, tuple(results))
            if isinstance(result, Again):
                stack.append((result.node, iter(children(result.node)), []))
            elif stack:
                stack[-1][2].append(result)
            else:
                return result


def unfold(
    step: Callable[[Any], Sprout[R, S]],
    seed: S,
    prepare: Callable[[list[S]], Iterable[Any]] | None = None,
) -> R:
    """Grow a tree from a seed. `step(seed)` gives `(build, seeds of the children)`.

    `build` later receives the finished children. Seeds are stepped level by level, and
    `prepare` sees each whole level first, so that it can do their costly work in one batch;
    `step` then gets what `prepare` returned for each.

    >>> import purtree as pt
    >>> pt.unfold(lambda n: (lambda parts: list(parts) or n, [n - 1, n - 2] if n > 1 else []), 3)
    [[1, 0], 1]
    """
    built: list[Any] = []  # A node that awaits its children is held as its `build`.
    counts: list[int] = []
    level = [seed]
    while level:
        ready, level = prepare(level) if prepare else level, []
        for build, seeds in map(step, ready):
            counts.append(len(seeds))
            built.append(build if counts[-1] else build(()))
            level += seeds
    end = len(built)
    for position in reversed(range(end)):
        if count := counts[position]:
            built[position] = built[position](tuple(built[end - count : end]))
            end -= count
    return built[0]  # type: ignore[no-any-return]


@overload
def walk(root: Rooted[S] | Parent[S]) -> Iterator[S]: ...
@overload
def walk(root: S, children: Callable[[S], Iterable[S]]) -> Iterator[S]: ...
def walk(
    root: S | Rooted[S] | Parent[S], children: Callable[[S], Iterable[S]] = _children
) -> Iterator[S]:
    """Every node or site from this one down, lazily: each before its children, first to last.

    >>> import purtree as pt
    >>> [node.weight for node in pt.walk(pt.from_counts([(6, 3), (0, 2)]))]
    [11.0, 9.0, 2.0]
    """
    stack = [_top(root)]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(list(children(node)))


def indented(
    root: S, children: Callable[[S], Sequence[S]], deepest: int = 40
) -> Iterator[tuple[S, str]]:
    """Each node with the lines that lead to it. Deeper ones are drawn at the `deepest` level."""

    def below(place: tuple[S, str, str]) -> list[tuple[S, str, str]]:
        node, _, indent = place
        own = children(node)
        indent = indent[: 3 * deepest]
        forks = [("├─ ", "│  ")] * (len(own) - 1) + [("└─ ", "   ")]
        return [(c, indent + a, indent + b) for c, (a, b) in zip(own, forks, strict=False)]

    return ((node, lead) for node, lead, _ in walk((root, "", ""), below))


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
