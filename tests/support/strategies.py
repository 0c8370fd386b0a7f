"""What the tests add to `purtree.testing`: trees with their data, and rows that probe them."""

import datetime as dt
import math

from hypothesis import strategies as st

import purtree as pt
from purtree.testing import datasets
from purtree.testing.strategies import CLOCKS, DATES, NUMBERS, TIMES, grown

counts = st.lists(st.integers(0, 50), min_size=2, max_size=5).filter(any)


@st.composite
def fitted(draw, task=None, **limits):
    """A tree and the data that it was grown on."""
    data = draw(datasets(task, **limits))
    return draw(grown(data)), data


def probes(tree, feature):
    """Values to try on a column: missing, unseen, and on and next to each threshold."""
    if feature.is_discrete:
        unseen = {str: ["unseen", "A", "a "], int: [99], bool: []}
        return [*feature.categories, None, *unseen[type((*feature.categories, 0)[0])]]
    tests = [
        node.test for node in pt.walk(tree.root) if node.children and node.feature == feature.name
    ]
    cuts = [cut for test in tests for cut in test.cuts]
    if feature.kind == "numeric":
        near = [math.nextafter(cut, way) for cut in cuts for way in (-math.inf, math.inf)]
        return [*cuts, *near, *NUMBERS, None]
    if feature.kind == "time":
        return [
            *(feature.decode(max(cut + k, 0)) for cut in cuts for k in (-1, 0, 1)),
            *CLOCKS,
            None,
        ]
    step = dt.timedelta(days=1) if feature.kind == "date" else dt.timedelta(microseconds=1)
    near = [feature.decode(cut) + k * step for cut in cuts for k in (-1, 0, 1)]
    return [*near, *(DATES if feature.kind == "date" else TIMES), None]


def rows_for(tree):
    row = {feature.name: st.sampled_from(probes(tree, feature)) for feature in tree.schema.features}
    # A column that held only unknown categories would earn a warning.
    known = {f.name: f.categories[0] for f in tree.schema.features if f.categories}
    rows = st.lists(st.fixed_dictionaries(row), min_size=8, max_size=20)
    return rows.map(lambda drawn: [*drawn, drawn[0] | known])
