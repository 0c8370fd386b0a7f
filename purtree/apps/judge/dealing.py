"""Dealing rows into folds and hold-outs, at random and each class in proportion.

What is dealt is a unit: a whole group, one copy of a counted row, or else a row with any copies
that were made of it. So no part ever sees an observation that another has seen.
"""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike, NDArray

from purtree.apps.sources import in_engine
from purtree.base import checks
from purtree.base.errors import DataError, OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Floats, Ints, plain
from purtree.core.data.dataset import Dataset, require_dataset
from purtree.core.data.digest import hashed

Folds: TypeAlias = int | Iterable[int] | Iterable[str] | Iterable[tuple[ArrayLike, ArrayLike]]
Progress: TypeAlias = Callable[[int, int], object] | None  # Called with (steps done, all steps).

_HARDLY = 0.1  # Of the pairs of equal rows, the share that chance may explain.
_MOST_COPIES = 1_000_000  # More are dealt in bundles.


class _Pieces(NamedTuple):
    """Rows or copies of them, each with its weight and the number of its unit."""

    rows: Ints
    weights: Floats
    units: Ints


@frozen(eq=False)
class Dealt:
    """The pieces of a dataset's rows, each in a numbered part."""

    data: Dataset
    rows: Ints
    weights: Floats
    parts: Ints

    @property
    def count(self) -> int:
        return int(self.parts.max()) + 1

    def without(self, parts: Collection[int]) -> Dataset:
        return self._gathered(~np.isin(self.parts, list(parts)))

    def only(self, part: int) -> Dataset:
        return self._gathered(self.parts == part)

    def pairs(self, progress: Progress = None) -> Iterator[tuple[Dataset, Dataset]]:
        """The training and the held-out rows of each fold."""
        checks.function("progress", progress)
        for fold in range(self.count):
            yield self.without([fold]), self.only(fold)
            if progress:
                progress(fold + 1, self.count)

    def _gathered(self, pieces: np.typing.NDArray[np.bool_]) -> Dataset:
        rows, size = self.rows[pieces], len(self.data)
        present = np.bincount(rows, minlength=size) > 0
        weights = np.bincount(rows, self.weights[pieces], size)[present]
        return evolve(self.data.take(present), weights=weights)


def require_rows(data: object) -> None:
    if in_engine(data) is not None:
        raise OptionError(
            "Resampling needs the rows in memory. In an engine, grow with id3, c45 or cart, and "
            f"give pruners their {remedy('valid')} rows or their {remedy('alpha')}."
        )
    require_dataset(data)


def _equal_pairs(keys: NDArray[Any], copies: Ints | None) -> float:
    if copies is None:
        sizes = np.unique(keys, return_counts=True)[1].astype(np.float64)
    else:
        sizes = np.bincount(np.unique(keys, return_inverse=True)[1], copies).astype(np.float64)
    return float(sizes @ (sizes - 1)) / 2


def _originals(data: Dataset, copies: Ints | None = None) -> Ints | None:
    """A number for each row, which equal rows share, if they must have been copied.

    They must be if independent columns would give hardly any equal rows, and if far fewer rows
    differ in just one column. Rows that are equal by nature have such near twins.
    """
    columns = [own for name, own in data.columns.items() if name not in data.identifiers]
    bits = [hashed(own, salt) for salt, own in enumerate([data.y, *columns])]
    keys = reduce(np.add, bits)
    equal = _equal_pairs(keys, copies)
    if not equal:
        return None
    size = len(data) if copies is None else int(copies.sum())
    pairs = size * (size - 1) / 2
    by_chance = pairs * math.prod(_equal_pairs(own, copies) / pairs for own in bits)
    if by_chance > _HARDLY * equal:
        return None
    if sum(_equal_pairs(keys - own, copies) - equal for own in bits) > equal / 2:
        return None
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(first.argsort().argsort()[numbers])


def _pieces(data: Dataset) -> _Pieces:
    require_rows(data)
    rows = np.arange(len(data))
    if data.groups is not None:
        return _Pieces(rows, data.weights, np.unique(data.groups, return_inverse=True)[1])
    is_counted = data.schema.sampling.weighting == "counts"
    originals = _originals(data, np.ceil(data.weights).astype(np.intp) if is_counted else None)
    if originals is not None or not is_counted:
        return _Pieces(rows, data.weights, rows if originals is None else originals)
    copies = np.ceil(data.weights * min(1, _MOST_COPIES / data.weights.sum())).astype(np.intp)
    rows = rows.repeat(copies)
    units = np.arange(len(rows))
    nth = units - (copies.cumsum() - copies)[rows]
    size, more = np.divmod(data.weights[rows], copies[rows])
    return _Pieces(rows, size + np.clip(more - nth, 0, 1), units)


def count_units(data: Dataset) -> int:
    """The most parts that the rows can fill."""
    return int(_pieces(data).units.max(initial=-1)) + 1


def _dealt(data: Dataset, seed: int, part_at: Callable[[int], Ints]) -> Dealt:
    """`part_at` gives the part of each of so many units, which lie shuffled and class by class."""
    rows, weights, units = _pieces(data)
    count = int(units.max(initial=-1)) + 1
    order = np.random.default_rng(checks.integer("seed", seed)).permutation(count)
    if data.classes:
        mean_class = np.bincount(units, data.y[rows]) / np.bincount(units)
        order = order[mean_class[order].argsort(kind="stable")]
    parts = np.empty(count, dtype=np.intp)
    parts[order] = part_at(count)
    return Dealt(data, rows, weights, parts[units])


def _named(count: int, data: Dataset) -> str:
    return f"{count} {'rows' if data.groups is None else 'groups'}"


def _from_pairs(pairs: Sequence[Any], size: int) -> Ints:
    """Each row's fold, from the positions of each fold's training and test rows."""
    every, tested = list(range(size)), []
    for pair in pairs:
        sides = [np.asarray(side) for side in pair]
        is_pair = len(sides) == 2 and all(s.ndim == 1 and s.dtype.kind in "iu" for s in sides)
        if not is_pair or np.sort(np.concatenate(sides)).tolist() != every:
            raise OptionError(f"Each (train, test) in folds must divide all the {size} rows.")
        tested.append(sides[1])
    rows = np.concatenate(tested)
    if np.sort(rows).tolist() != every:
        raise OptionError(f"folds must test each of the {size} rows exactly once.")
    return np.arange(len(tested)).repeat(list(map(len, tested)))[rows.argsort()]


def _given_folds(folds: Sequence[Any], size: int) -> Ints:
    if folds and all(isinstance(fold, tuple | list) for fold in folds):
        return _from_pairs(folds, size)
    names = list(map(plain, folds))
    is_named = all(isinstance(name, Hashable) and name is not None for name in names)
    if len(names) != size or not is_named or len(set(names)) < 2:
        raise OptionError(f"folds must give each of the {size} rows one of several folds.")
    return np.unique(np.array(names), return_inverse=True)[1]


def deal_folds(data: Dataset, folds: Folds, seed: int) -> Dealt:
    """So many folds, or those that are given for each row."""

    def in_turn(count: int) -> Ints:
        wanted = checks.integer("folds", folds, 2)
        if wanted > count:
            raise DataError(f"{_named(count, data)} cannot fill {folds} folds.")
        return np.arange(count) % wanted

    if not isinstance(folds, Iterable):
        return _dealt(data, seed, in_turn)
    require_rows(data)
    given = _given_folds(list(folds), len(data))
    if data.groups is not None and len(np.unique([data.groups, given], axis=1).T) > count_units(
        data
    ):
        raise OptionError(f"folds divides a group of {data.schema.sampling.groups!r}.")
    return Dealt(data, np.arange(len(data)), data.weights, given)


def train_test_split(
    data: Dataset, test_size: float = 0.25, *, seed: int = 0
) -> tuple[Dataset, Dataset]:
    """Training and test rows, each class divided in the same proportion.

    A group stays whole, and so does a sampled row. So do rows that were copied, where
    chance would give hardly any equal ones. A count is as many rows as it says.

    >>> import purtree as pt
    >>> [len(part) for part in pt.evaluation.train_test_split(pt.examples.loan(), 1 / 3)]
    [10, 5]
    """
    share = checks.number("test_size", test_size, 0, 1)

    def is_held(count: int) -> Ints:
        held = np.diff(np.floor(np.arange(count + 1) * share + 0.5)) > 0
        if held.all() or not held.any():
            size = _named(count, data)
            raise DataError(f"{remedy('test_size', test_size)} leaves one part of {size} empty.")
        return held.astype(np.intp)

    dealt = _dealt(data, seed, is_held)
    return dealt.only(0), dealt.only(1)
