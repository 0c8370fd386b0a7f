"""Payoff tables, as people save them."""

import warnings
from fractions import Fraction

import pytest

import purtree as pt
from purtree import decide
from purtree.errors import DataError

PAYOFFS = {"small": {"good": 1000, "poor": 40.5}, "large": {"good": 1500, "poor": -10}}
SHARES = {"good": Fraction(7, 10), "poor": Fraction(3, 10)}


@pytest.fixture
def read(tmp_path):
    def criteria(text, **options):
        (tmp_path / "payoffs.csv").write_text(text, encoding=options.get("encoding", "utf-8"))
        return decide.criteria(tmp_path / "payoffs.csv", **options)

    return criteria


@pytest.mark.parametrize(
    "text",
    [
        "option,good,poor\nsmall,1000,40.5\nlarge,1500,-10\n",
        ",good,poor\nsmall,1000,40.5\nlarge,1500,-10\n",
        "option;good;poor\nsmall;1000;40,5\nlarge;1500;-10\n",
        'option,good,poor\nsmall,"$1,000.00",$40.50\nlarge,"$1,500.00",($10.00)\n',
    ],
)
def test_options_run_down_and_states_across(read, text):
    found = read(text)
    assert (found.payoffs, found.probabilities) == (PAYOFFS, {})


@pytest.mark.parametrize(
    "text",
    [
        "option,good,poor\nsmall,1000,40.5\nlarge,1500,-10\nProbability,0.7,0.3\n",
        "option,good,poor\n概率,70%,30%\nsmall,1000,40.5\nlarge,1500,-10\n",
        "option;good;poor\nsmall;1000;40,5\nlarge;1500;-10\nprior probability;0,7;0,3\n",
        "option,good,poor\nsmall,1000,40.5\nlarge,1500,-10\nP(state),7/10,3/10\n",
        "state,probability,small,large\ngood,0.7,1000,1500\npoor,0.3,40.5,-10\n",
    ],
)
def test_probabilities_are_a_row_or_a_column(read, text):
    with warnings.catch_warnings(action="ignore", category=pt.PurtreeWarning):
        found = read(text)
    assert (found.payoffs, found.probabilities) == (PAYOFFS, SHARES)


def test_an_option_that_looks_like_probabilities_is_mentioned(read):
    with pytest.warns(pt.PurtreeWarning, match="'odds' is taken for an option"):
        found = read("option,good,poor\nsmall,100,40\nodds,0.7,0.3\n")
    assert list(found.payoffs) == ["small", "odds"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("option,good,poor\nsmall,1,2\nsmall,3,4\n", "line 3.*a name of its own"),
        ("option,good,poor\nsmall,1,2\n,3,4\n", "line 3.*a name of its own"),
        ("option,good,poor\nprobability,0.5,0.5\nsmall,1,2\nlarge,3,\n", "line 4.*'poor'"),
        ("option,good,poor\nsmall,1,2\nlarge,3,much\n", "much"),
        ("option,good,poor\nsmall,$1,€2\nlarge,$3,€4\n", "not in one unit"),
    ],
)
def test_a_fault_is_placed(read, text, words):
    with pytest.raises(DataError, match=words):
        read(text)
