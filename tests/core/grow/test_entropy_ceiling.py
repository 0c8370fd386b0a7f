"""Cuts that cannot beat the best by entropy are passed over, and no tree changes."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

import purtree as pt
from purtree.base import kernels as _compile
from purtree.base.values import TOLERANCE
from purtree.core.grow.search import thresholds
from purtree.core.grow.search.impurity import entropy_ceiling

WEIGHTS = st.just(0.0) | st.floats(1e-12, 1e12)


def fall_and_ceiling(left, right):
    def cost(counts):
        return counts.sum() * entropy(counts, base=2) if counts.any() else 0.0

    left, right = np.array(left), np.array(right)
    total = left + right
    share = left.sum() / total.sum()
    ceiling = sum(entropy_ceiling(*own, share) for own in zip(left, total, strict=True))
    return cost(total) - cost(left) - cost(right), ceiling


@given(st.lists(st.tuples(WEIGHTS, WEIGHTS), min_size=2, max_size=5).filter(np.any))
def test_no_fall_is_above_its_ceiling(classes):
    fall, ceiling = fall_and_ceiling(*zip(*classes, strict=True))
    assert fall <= ceiling + TOLERANCE * np.sum(classes) / 100


@pytest.mark.parametrize("unit", [1e-200, 1.0, 1e200])
def test_the_ceiling_is_close_to_a_slight_fall(unit):
    fall, ceiling = fall_and_ceiling([210 * unit, 790 * unit], [590 * unit, 2410 * unit])
    assert fall < ceiling < 1.02 * fall


@pytest.mark.parametrize("classes", [2, 4])
def test_the_tree_is_that_of_scoring_every_cut(classes, monkeypatch):
    rng = np.random.default_rng(classes)
    x, z = rng.normal(size=(2, 300))
    columns = {
        "x": np.where(rng.random(300) < 0.1, np.nan, x),
        "z": z.round(1),
        "y": np.floor(x + z + rng.normal(size=300)) % classes,
        "w": rng.exponential(size=300) + 0.5,
    }
    data = pt.dataset(columns, "y", weights="w", task="classification")
    monkeypatch.setattr(_compile.Kernel, "pick", lambda kernel, *_, **__: kernel.plain)
    tree = pt.cart(data, criterion="gain")
    monkeypatch.setattr(thresholds, "entropy_ceiling", lambda *_: math.inf)
    assert tree.n_leaves > 30 and pt.cart(data, criterion="gain") == tree
