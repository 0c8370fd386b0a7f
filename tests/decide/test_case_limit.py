"""An analysis of too many cases is refused."""

import itertools

import pytest

import purtree as pt
from purtree import decide, examples


def test_a_limit_is_checked_before_memory_is_taken():
    with pytest.raises(pt.PurtreeError, match="100,000 cases"):
        decide.sensitivity(examples.factory(), {"p_good": itertools.count()})
