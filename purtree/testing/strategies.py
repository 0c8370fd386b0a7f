"""Strategies for counts, tables and trees, which favour ties, gaps and awkward names."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
from hypothesis import strategies as st

from purtree.apps.answers import dataset
from purtree.base import checks
from purtree.base.choices import Task
from purtree.base.errors import PurtreeWarning, ignoring
from purtree.core.data.dataset import Dataset
from purtree.core.grow.c45 import c45
from purtree.core.grow.cart import cart
from purtree.core.grow.id3 import id3
from purtree.core.tree.from_counts import from_counts
from purtree.core.tree.record import Tree

AWKWARD = ["a,b", "O'Brien", "<b>", "=1+1", '"', "line\nbreak", "back\\slash", "100%", "好"]
NUMBERS = [-1e300, -2.5, 0.0, 1e-7, 0.001, 0.002, 0.1, 0.30000000000000004, 1.0, 2.0, 3.0, 1.7e9]
DATES = [dt.date(1969, 12, 31), dt.date(2024, 2, 28), dt.date(2024, 3, 1), dt.date(2024, 3, 2)]
TIMES = [dt.datetime(2024, 1, 1, 8), dt.datetime(2024, 1, 1, 8, 0, 0, 250), dt.datetime(2024, 1, 2)]
CLOCKS = [dt.time(0), dt.time(8, 30), dt.time(8, 30, 0, 250), dt.time(23, 59, 59)]
POOLS: Mapping[str, Sequence[object]] = {
    "numeric": NUMBERS,
    "text": ["a", "b", "c", "d", "e"],
    "awkward": AWKWARD,
    "code": [1, 2, 3, 10],
    "truth": [True, False],
    "ordinal": ["S", "M", "L", "XL"],
    "date": DATES,
    "timestamp": TIMES,
    "time": CLOCKS,
}
NAMES = ["x", "my col", "select", 'q"uote', "年龄", "it's", "a.b", "<i>"]

TASKS = st.sampled_from(["classification", "classification", "regression"])
_LABELS: Sequence[Sequence[object]] = (["p", "q"], ["p", "q", "O'r"], [0, 1, 2, 3])
_TARGETS = [-1.5, 0.1, 0.2, 3.0, 40.0]
_WEIGHTS = [0.5, 1, 1, 2, 3.25]

ColumnKind: TypeAlias = Literal[
    "numeric", "text", "awkward", "code", "truth", "ordinal", "date", "timestamp", "time"
]
Source: TypeAlias = tuple[dict[str, list[object]], dict[str, Any]]


def count_tables(
    *, max_branches: int = 5, max_classes: int = 4, max_count: int = 30
) -> st.SearchStrategy[list[list[int]]]:
    """The class counts of a split's branches. A branch or a class may be empty, but not all.

    >>> from hypothesis import find
    >>> from purtree import testing
    >>> find(testing.count_tables(), lambda table: len(table) == 3)
    [[...], [...], [...]]
    """

    def of_width(width: int) -> st.SearchStrategy[list[list[int]]]:
        row = st.lists(st.integers(0, max_count), min_size=width, max_size=width)
        return st.lists(row, min_size=2, max_size=max_branches)

    return st.integers(2, max_classes).flatmap(of_width).filter(lambda t: any(map(any, t)))


@st.composite
def sources(
    draw: st.DrawFn,
    task: str | None = "classification",
    kinds: Sequence[str] = tuple(POOLS),
    missing: bool = True,
    max_rows: int = 30,
    weighted: bool = False,
) -> Source:
    """Columns with a target y, and the options that declare their kinds."""
    task = task or draw(TASKS)
    size = draw(st.integers(4, max_rows))

    def column(pool: Sequence[object]) -> list[object]:
        return draw(st.lists(st.sampled_from(pool), min_size=size, max_size=size))

    columns = {}
    options: dict[str, Any] = {"task": task, "categorical": [], "ordinal": {}}
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from(kinds))
        has_gaps = missing and draw(st.booleans())
        columns[name] = column([*POOLS[kind], None] if has_gaps else [*POOLS[kind]])
        if kind == "code":
            options["categorical"].append(name)
        if kind == "ordinal":
            options["ordinal"][name] = POOLS[kind]
    columns["y"] = column(draw(st.sampled_from(_LABELS)) if task == "classification" else _TARGETS)
    if weighted and draw(st.booleans()):
        columns["w"] = column(_WEIGHTS)
        options["weights"] = "w"
        options["weighting"] = "sample" if np.any(np.array(columns["w"]) % 1) else "counts"
    return columns, options


def _quietly(source: Source) -> Dataset:
    with ignoring(PurtreeWarning):
        return dataset(source[0], "y", **source[1])


def datasets(
    task: Task | None = "classification",
    *,
    kinds: Sequence[ColumnKind] | None = None,
    missing: bool = True,
    weighted: bool = True,
    max_rows: int = 30,
) -> st.SearchStrategy[Dataset]:
    """Small datasets with the target y, for either `task` if that is None.

    `kinds` may narrow the columns to some of "numeric", "text", "awkward", "code", "truth",
    "ordinal", "date", "timestamp" and "time".

    >>> from hypothesis import find
    >>> from purtree import testing
    >>> len(find(testing.datasets(max_rows=5), lambda data: len(data) > 4))
    5
    """
    chosen = [checks.one_of("A kind", kind, POOLS) for kind in kinds or POOLS]
    return sources(task, chosen, missing, checks.integer("max_rows", max_rows, 4), weighted).map(
        _quietly
    )


@st.composite
def learners(draw: st.DrawFn, task: str) -> Callable[..., Tree]:
    """An algorithm with some options."""
    options: dict[str, Any] = {}
    grow = draw(st.sampled_from([cart, id3] if task == "regression" else [cart, id3, c45]))
    if task != "regression":
        options["criterion"] = draw(st.sampled_from([None, "gain", "gain_ratio", "gini", "error"]))
    options["min_samples_leaf"] = draw(st.sampled_from([1, 1, 2]))
    if draw(st.booleans()):
        options["splits"] = draw(st.sampled_from(["binary", "multiway"]))
    return partial(grow, **options)


@st.composite
def grown(draw: st.DrawFn, data: Dataset) -> Tree:
    numeric = [f.name for f in data.schema.features if not f.is_discrete]
    cuts = {numeric[0]: 3} if numeric and draw(st.integers(0, 4)) == 0 else None
    return draw(learners(data.schema.task))(data, cuts=cuts)


def count_shapes(max_leaves: int = 8, classes: int = 3) -> st.SearchStrategy[object]:
    """Shapes for `from_counts`, with some empty leaves."""
    leaf = st.tuples(*[st.integers(0, 9)] * classes)
    inner: st.SearchStrategy[object] = st.recursive(
        leaf, lambda below: st.lists(below, min_size=2, max_size=3), max_leaves=max_leaves
    )
    return st.builds(
        lambda some, last: [*some, last], st.lists(inner, min_size=1, max_size=2), leaf.filter(any)
    )


def trees(data: st.SearchStrategy[Dataset] | None = None) -> st.SearchStrategy[Tree]:
    """Unpruned trees: from class counts, or grown by any algorithm on datasets from `data`.

    >>> from hypothesis import find
    >>> from purtree import testing
    >>> find(testing.trees(), lambda tree: tree.n_leaves == 2)
    Tree(target=..., 2 leaves, depth ...)
    """
    if data is not None:
        return data.flatmap(grown)
    return st.integers(2, 3).flatmap(lambda classes: count_shapes(8, classes)).map(from_counts)
