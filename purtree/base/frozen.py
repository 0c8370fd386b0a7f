"""Containers that refuse writes, for what records give out."""

from collections.abc import Callable, Mapping
from functools import cached_property, wraps
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray
from pyrsistent import PSet, PVector

K = TypeVar("K")
V = TypeVar("V")


class FrozenDict(dict[K, V]):
    """A dict that cannot be changed. Unlike a `pmap`, it keeps its order and suits `json.dumps`."""

    __slots__ = ()

    def _refuse(self, *_arguments: object, **_keywords: object) -> NoReturn:
        raise TypeError("This dict cannot be changed. dict(…) gives a copy that can.")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[object, ...]:
        return FrozenDict, (dict(self),)


EMPTY: Mapping[Any, Any] = FrozenDict()


def frozen_dict(entries: Mapping[Any, Any]) -> Mapping[Any, Any]:
    return entries if type(entries) is FrozenDict else FrozenDict(entries)


def read_only(array: NDArray[Any] | None) -> Any:
    if array is not None:
        array.flags.writeable = False
    return array


def derived(compute: Callable[[Any], V]) -> "cached_property[V]":
    """A record's property that is worked out once, and then cannot be changed."""

    @wraps(compute)
    def frozen(record: object) -> Any:
        value = compute(record)
        if isinstance(value, np.ndarray):
            return read_only(value)
        return _FROZEN_KINDS.get(type(value), lambda same: same)(value)

    return cached_property(frozen)


_FROZEN_KINDS: Mapping[type, Callable[[Any], Any]] = {list: tuple, dict: FrozenDict, set: frozenset}


def unlisted(value: Any) -> Any:
    """A user's list, set or array as a tuple, a dict frozen, and likewise those in them."""
    if value is None or isinstance(value, tuple):
        return value
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return FrozenDict({key: unlisted(own) for key, own in value.items()})
    return tuple(map(unlisted, value)) if isinstance(value, list | set | PVector | PSet) else value
