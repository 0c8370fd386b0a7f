"""A category as the threshold of a split."""

import pytest
from pytest import approx

import purtree as pt
from purtree import examples, metrics


def test_one_category_against_the_rest():
    gini = [
        metrics.weighted_gini(examples.loan(), "年龄", threshold=v)
        for v in ("青年", "中年", "老年")
    ]
    assert gini == approx([0.44, 0.48, 0.44])
    with pytest.raises(pt.PurtreeError, match="no value of"):
        metrics.weighted_gini(examples.loan(), "年龄", threshold="少年")
