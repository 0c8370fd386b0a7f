"""Why a row got its answer."""

import pytest

import purtree as pt
from purtree import examples


def test_why_names_the_rule_the_values_and_the_evidence():
    reason = pt.why(pt.id3(examples.loan()), {"有自己的房子": "否", "有工作": "是", "年龄": "青年"})
    assert (reason.conclusion, reason.rule.support) == ("是", 3)
    assert reason.values == {"有自己的房子": "否", "有工作": "是"}


@pytest.mark.parametrize(("given", "missing"), [("a", False), ("new", True), (None, True)])
@pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")
def test_a_missing_or_unknown_value_is_shown_as_it_was_given(given, missing):
    [check] = pt.why(pt.from_counts({"x": {"a": (5, 0), "b": (0, 2)}}), {"x": given}).checks
    assert (check.value, check.missing) == (given, missing)


def test_a_value_is_shown_as_the_model_read_it():
    tree = pt.cart(pt.dataset({"unit price": [1, 5], "y": ["a", "b"]}, "y"))
    assert pt.why(tree, {"unit price": "4.5"}).values == {"unit price": 4.5}
    assert pt.why(tree, {"Unit Price": 4.5}).values == {"unit price": 4.5}


def test_a_lone_leaf_needs_no_value():
    reason = pt.why(pt.id3(examples.weather(), max_depth=0), {})
    assert (reason.conclusion, reason.checks) == ("yes", ())


@pytest.mark.parametrize("rows", [{"x": ["a", "b"]}, [{"x": "a"}, {"x": "b"}]])
def test_several_rows_are_refused(rows):
    with pytest.raises(pt.PurtreeError, match="one row, and got 2"):
        pt.why(pt.from_counts({"x": {"a": (5, 0), "b": (0, 2)}}), rows)
