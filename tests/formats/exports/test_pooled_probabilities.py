"""An export says when one rule stands for leaves with different probabilities."""

import pytest

import purtree as pt
from purtree import examples, export

WEATHER = examples.weather()


def test_pooled_probabilities_earn_a_warning():
    with pytest.warns(pt.PurtreeWarning, match="pools several leaves"):
        export.to_sql(pt.shorten(pt.id3(WEATHER)), output="probability")
