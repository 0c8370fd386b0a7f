"""The rules of the search give the same answer for a number and for an array."""

import math

import numpy as np
import pytest

import purtree as pt
from purtree.base import kernels as _compile
from purtree.core.grow.rows import SearchRules
from purtree.core.grow.search.split_rules import grouping_choices, least_branch

QUINLAN = SearchRules(epsilon=1e-6, least_share=0.1, least_share_cap=25.0)


@pytest.mark.parametrize(
    ("is_cut", "rows", "least"), [(True, 14, 2), (True, 200, 10), (True, 900, 25), (False, 900, 2)]
)
def test_a_threshold_needs_a_tenth_of_the_rows_per_class_up_to_25(is_cut, rows, least):
    one = least_branch(QUINLAN, 2.0, 2, is_cut, rows, rows)
    many = least_branch(QUINLAN, 2.0, 2, np.array([is_cut]), np.array([rows]), np.array([rows]))
    assert [one] == many.tolist() == [least - 1e-6]


@pytest.mark.parametrize("runs", [2, 3, 12, 59, 60, 2000])
def test_groupings_are_counted(runs):
    expected = pytest.approx(math.log2(2 ** (runs - 1) - 1))
    assert grouping_choices(runs) == expected
    assert grouping_choices(np.array([runs])).item() == expected


def test_both_forms_allow_a_very_light_branch(monkeypatch):
    """The one cut leaves a 10¹²th of the weight on its left."""
    columns = {"x": [1.5, 2.5, 2.5], "y": ["a", "a", "b"], "w": [1, 5e11, 5e11]}
    data = pt.dataset(columns, "y", weights="w", weighting="counts")
    for form in ("plain", "by_arrays"):

        def pick(kernel, _, only_loop=False, form=form):
            return kernel.plain if only_loop else getattr(kernel, form)

        monkeypatch.setattr(_compile.Kernel, "pick", pick)
        assert pt.cart(data).n_leaves == 2
