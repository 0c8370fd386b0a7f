"""What weights are taken to mean, and what weighted or grouped rows are worth."""

import math

import numpy as np
import pytest
from pytest import approx

from purtree import Dataset, Feature, Schema
from purtree.core.data.profiles import independent_weights
from purtree.core.data.schema import Sampling
from purtree.core.data.weighting import Design, checked_weighting, design_of, with_meaning
from purtree.errors import DataError, OptionError


def rows(y, weights=None, groups=None, weighting=None, classes=(), event=None):
    sampling = Sampling(weighting=weighting, groups=groups and "g")
    target = Feature("y", "categorical" if classes else "numeric", classes)
    return Dataset(
        Schema([], target, event=event, sampling=sampling),
        np.empty((0, len(y))),
        np.array(y, float),
        np.array(weights or [1] * len(y), float),
        groups=groups and np.array(groups),
    )


def test_only_fractions_say_what_they_mean():
    def meaning(weights, asked=None):
        return with_meaning(rows([0, 1], weights), Sampling(weighting=asked)).schema.sampling

    assert meaning([1, 0]).weighting is None
    assert meaning([1, 2.5]).weighting == meaning([1, 3], "sample").weighting == "sample"
    assert meaning([1, 3], "counts").weighting == "counts"
    with pytest.raises(DataError, match="two things"):
        meaning([1, 3])
    with pytest.raises(DataError, match="no counts"):
        meaning([1, 2.5], "counts")
    checked_weighting(None, has_weights=False)
    with pytest.raises(OptionError, match="Name their column"):
        checked_weighting("counts", has_weights=False)


@pytest.mark.parametrize(
    ("weighting", "likeness", "units"),
    [
        ("sample", 0, [14 / 6, 4]),
        ("sample", 0.5, [16 / 6, 4]),
        ("counts", 0, [1, 1]),
        ("counts", 1, [18 / 6, 4]),
    ],
)
def test_rows_of_one_group_count_as_one_as_far_as_they_are_alike(weighting, likeness, units):
    data = rows([0] * 4, [1, 2, 3, 4], [0, 0, 1, 1], weighting)
    found = Design(data, likeness).units(np.arange(4), np.array([0, 0, 0, 2]), 3)
    assert found == approx([units[0], math.nan, units[1]], nan_ok=True)


def test_a_profile_counts_each_group_once():
    assert independent_weights(rows([0] * 4, groups=[0, 0, 1, 1])).tolist() == [0.5] * 4


@pytest.mark.parametrize(
    ("data", "likeness"),
    [
        (rows([1, 2, 4, 5], groups=[0, 0, 1, 1]), 0.8),
        (rows([1, 2, 4, 5, math.nan], groups=[0, 0, 1, 1, 1]), 0.8),
        (rows([1, 5, 2, 4], groups=[0, 0, 1, 1]), 0),
        (rows([1, 2, 4], groups=[0, 1, 2]), 1),
        (rows([0, 0, 1, 1, 1], groups=[0, 0, 1, 2, 3]), 1),
        (rows([1, 2, 4, 5], [2] * 4, [0, 0, 1, 1], "sample"), 0.8),
        (rows([1, 2, 4, 5], [2] * 4, [0, 0, 1, 1], "counts"), 13 / 15),
        (rows([2, 2, 0, 1], groups=[0, 0, 1, 1], classes=(0, 1, 2)), 1),
        (rows([2, 2, 0, 1], groups=[0, 0, 1, 1], classes=(0, 1, 2), event=0), 0),
    ],
)
def test_likeness_is_the_correlation_of_two_rows_of_one_group(data, likeness):
    assert design_of(data).likeness == approx(likeness)
