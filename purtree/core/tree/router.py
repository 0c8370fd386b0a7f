"""Finding the leaf that each row reaches."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence

import numpy as np
from attrs import field, frozen

from purtree.base.frozen import read_only
from purtree.base.kernels import Kernel
from purtree.base.values import Floats, Ints
from purtree.core.data.schema import Feature, Schema
from purtree.core.tree.layout import Layout
from purtree.core.tree.nodes import Split
from purtree.core.tree.splits import Cuts, Test

_BLOCK = 2048  # Rows that descend together; their values stay in the cache.


def _descend(
    values: Floats, column: Ints, threshold: Floats, successor: Ints, reached: Ints
) -> None:
    """Move all rows down one level at a time, which lets the processor overlap their lookups."""
    moving = np.empty(len(reached), np.uint32)
    for row in range(len(reached)):
        moving[row] = row
    count = len(reached)
    while count:
        still = 0
        for k in range(count):
            row = moving[k]
            node = reached[row]
            value = values[column[node], row]
            side = np.uint32(value > threshold[node]) + np.uint32(2) * np.uint32(value != value)
            node = successor[node, side]
            reached[row] = node
            moving[still] = row
            still += 1 if successor[node, 3] else 0
        count = still


def _descend_by_arrays(
    values: Floats, column: Ints, threshold: Floats, successor: Ints, reached: Ints
) -> None:
    rows, nodes = np.arange(len(reached)), np.zeros(len(reached), np.intp)
    starts, onward, goes_on = (
        column.astype(np.intp) * values.shape[1],
        successor.astype(np.intp),
        successor[:, 3] > 0,
    )
    while len(rows):
        tested = values.take(starts.take(nodes) + rows)
        nodes = onward.take(4 * nodes + (tested > threshold.take(nodes)) + 2 * np.isnan(tested))
        reached[rows] = nodes
        moving = goes_on.take(nodes).nonzero()[0]
        rows, nodes = rows.take(moving), nodes.take(moving)


_DESCEND = Kernel(_descend, _descend_by_arrays)


@frozen(eq=False)
class Router:
    """A tree as two-way tests `value > threshold` on encoded columns.

    The first nodes are those of the layout; a test with more branches adds some of its own.
    A row of `successor` holds the nodes for not above, above and missing, then 0 for a leaf.
    """

    tested: Sequence[str]
    column: Ints = field(converter=read_only)
    threshold: Floats = field(converter=read_only)
    successor: Ints = field(converter=read_only)

    def route(self, n_rows: int, columns: Mapping[str, Floats]) -> Ints:
        """The layout's number of the leaf that each row reaches."""
        reached = np.zeros(n_rows, dtype=np.uint32)
        if self.tested:
            descend = _DESCEND.pick(n_rows * len(self.column).bit_length() // 2)
            block = np.empty((len(self.tested), min(n_rows, _BLOCK)))
            arrays = [columns[name] for name in self.tested]
            for start in range(0, n_rows, _BLOCK):
                part = reached[start : start + _BLOCK]
                for position, array in enumerate(arrays):
                    block[position, : len(part)] = array[start : start + _BLOCK]
                descend(block, self.column, self.threshold, self.successor, part)
        return reached.astype(np.intp)


def intervals(test: Test, feature: Feature) -> tuple[Sequence[float], Sequence[int]]:
    """A test as inclusive upper bounds on encoded values, and the branch of each interval."""
    if isinstance(test, Cuts):
        bounds = test.cuts if test.closed == "right" else np.nextafter(test.cuts, -np.inf).tolist()
        return bounds, range(len(bounds) + 1)
    other = test.missing or 0
    if len(test.branches) == len(feature.categories) > 0:
        each = list(map(test.branches.__getitem__, feature.categories))
        changes = [code for code in range(1, len(each)) if each[code] != each[code - 1]]
        return [code - 0.5 for code in changes], [each[0], *map(each.__getitem__, changes)]
    listed = {feature.codes[value]: branch for value, branch in test.branches.items()}
    starts = sorted({0, *listed, *(code + 1 for code in listed)} - {len(feature.categories)}) or [0]
    bounds, branches = [], [listed.get(0, other)]
    for code in starts[1:]:
        if listed.get(code, other) != branches[-1]:
            bounds.append(code - 0.5)
            branches.append(listed.get(code, other))
    return bounds, branches


def build_router(layout: Layout, schema: Schema, tested: Sequence[str]) -> Router:
    position = {name: index for index, name in enumerate(tested)}
    features = {name: schema.feature(name) for name in tested}
    rows: list[tuple[float, ...]] = [(0, 0, 0, 0, 0, 0)] * len(layout.nodes)

    def fork(
        column: int, bounds: Sequence[float], ends: Sequence[int], nan: int
    ) -> tuple[float, ...]:
        if len(ends) <= 2:
            return column, bounds[0] if len(bounds) else 0, ends[0], ends[-1], nan, 1
        half = len(ends) // 2
        sides = []
        for part, below in ((bounds[: half - 1], ends[:half]), (bounds[half:], ends[half:])):
            if len(below) > 1:
                rows.append(fork(column, part, below, nan))
            sides.append(len(rows) - 1 if len(below) > 1 else below[0])
        return column, bounds[half - 1], *sides, nan, 1

    for index, node in enumerate(layout.nodes):
        if isinstance(node, Split):
            test, below = node.test, layout.children[index]
            bounds, branches = intervals(test, features[test.feature])
            ends = [below[branch] for branch in branches]
            rows[index] = fork(position[test.feature], bounds, ends, below[test.missing or 0])
    table = np.array(rows, dtype=np.float64)
    return Router(
        tested, table[:, 0].astype(np.uint32), table[:, 1].copy(), table[:, 2:].astype(np.uint32)
    )


def route_row(layout: Layout, features: Mapping[str, Feature], row: Mapping[str, object]) -> int:
    """The number of the leaf that one row reaches, without the cost of arrays."""
    nodes, children, index = layout.nodes, layout.children, 0
    while isinstance(node := nodes[index], Split):
        test = node.test
        value = row[test.feature]
        feature = features[test.feature]
        if type(value) is not float or feature.kind != "numeric" or feature.replaced:
            value = feature.read(value)
        branch = test.missing
        if value == value:
            if isinstance(test, Cuts):
                branch = (bisect_left if test.closed == "right" else bisect_right)(test.cuts, value)
            else:
                branch = test.branches.get(feature.categories[int(value)], branch)
        index = children[index][branch or 0]
    return index
