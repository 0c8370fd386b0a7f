"""Pruning keeps a label that was set by hand, or says that it did not."""

import pytest

import purtree as pt
from purtree import edit, examples, prune

WEATHER = examples.weather()
PRUNERS = [
    prune.collapse(),
    prune.pessimistic(),
    prune.minimum_error(),
    prune.error_based(),
    prune.error_based(raise_with=WEATHER),
    prune.reduced_error(WEATHER),
    prune.cost_complexity(1),
    prune.bottom_up(lambda site: 1),
]


@pytest.mark.parametrize("pruner", PRUNERS)
def test_no_pruner_reverses_an_override(pruner):
    edited = edit.relabel(pt.id3(WEATHER), [2, 0], "no")
    assert pruner(edited).prediction([2, 0]) == "no"


@pytest.mark.parametrize(
    "cut", [prune.max_depth(1), prune.max_leaves(1), prune.cost_complexity_path]
)
def test_a_limit_on_size_says_that_it_removed_one(cut):
    with pytest.warns(pt.PurtreeWarning, match="set by hand"):
        cut(edit.relabel(pt.id3(WEATHER), [2, 0], "no"))
