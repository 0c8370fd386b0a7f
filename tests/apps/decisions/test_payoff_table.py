"""Payoff tables, as people save them."""

import logging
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
        ",option,good,poor\n0,small,1000,40.5\n1,large,1500,-10\n",
        ",option,good,poor\n,small,1000,40.5\n,large,1500,-10\n",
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
        "option,good,poor\nsmall,1000,40.5\nlarge,1500,-10\nProbability (%),70,30%\n",
        "option,good,poor\nsmall,1000,40.5\nlarge,1500,-10\nprob,0.7,rest\n",
        "option,good,poor\nPj,0.7,0.3\nsmall,1000,40.5\nlarge,1500,-10\n",
        "option,good,poor\n,0.7,0.3\nsmall,1000,40.5\nlarge,1500,-10\n",
        "option,good,poor\nsmall,1000,40.5\nlarge,1500,-10\nChance (%),70,30\n",
        "state,P(state),small,large\ngood,0.7,1000,1500\npoor,0.3,40.5,-10\n",
        "state,p,small,large\ngood,0.7,1000,1500\npoor,0.3,40.5,-10\n",
        "state,probability,small,large\ngood,0.7,1000,1500\npoor,0.3,40.5,-10\n",
    ],
)
def test_probabilities_are_a_row_or_a_column(read, text):
    found = read(text)
    assert (found.payoffs, found.probabilities) == (PAYOFFS, SHARES)


def test_probabilities_may_be_in_the_headings(read):
    found = read("option,good (0.7),poor (p = 30%)\nsmall,100,40\n")
    assert found["expected"].values == {"small": 82}
    assert "expected" not in read("option,good (2025),poor (2026)\nsmall,100,40\n")
    assert "expected" not in read("option,good (0.7),fair,poor (0.3)\nsmall,100,70,40\n")


def test_options_and_states_may_be_numbers(read, caplog):
    newspapers = ",10,20\n10,50,50\n20,20,100\n"
    with caplog.at_level(logging.INFO, "purtree"):
        assert read(newspapers).payoffs == {"10": {"10": 50, "20": 50}, "20": {"10": 20, "20": 100}}
        assert not caplog.text
        read("good,poor\n100,40\n150,-10\n")
    assert "took the numbers under 'good' for the names" in caplog.text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("option,good,poor,EMV\nsmall,1000,40.5,712\nlarge,1500,-10,1047\nP,0.7,0.3,\n", "'EMV'"),
        (
            "state,prob,small,large\ngood,0.7,1000,1500\npoor,0.3,40.5,-10\n期望值,,712,1047\n",
            "期望",
        ),
        ("option,good,poor,remark\nsmall,1000,40.5,safe\nlarge,1500,-10,\nP,0.7,0.3,\n", "remark"),
    ],
)
def test_working_and_remarks_are_left_out(read, text, words):
    with pytest.warns(pt.PurtreeWarning, match=words):
        found = read(text)
    assert (found.payoffs, found.probabilities) == (PAYOFFS, SHARES)


def test_a_state_is_not_working_for_one_word_of_its_name(read):
    assert len(read("option,EV boom,average,best\nsmall,1,2,3\n").payoffs["small"]) == 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("option,good,poor\nsmall,100,40\nodds,0.7,0.3\n", "'odds' is taken for an option"),
        ("option,good,poor\nsmall,100,40\nP,0.7,0.4\n", "does not sum to 1"),
        ("option,good (0.7),poor (0.4)\nsmall,100,40\nlarge,9,9\n", "do not sum to 1"),
        ("option,good,poor\nsmall,100,40\nBest,100,40\n", "'Best' is taken for an option"),
        ("option,good,poor\nsmall,100,40\nMax,100,40\n", "'Max' is taken for an option"),
        ("option,good,poor\nsmall,100,40\nColumn max,100,40\n", "max' is taken for an option"),
        ("option,good,min\nsmall,100,40\nlarge,150,-10\n", "'min' is taken for a state"),
        ("State,small,large\ngood,100,150\npoor,40,-10\n", "each row is taken for an option"),
    ],
)
def test_what_is_in_doubt_is_kept_and_mentioned(read, text, words):
    with pytest.warns(pt.PurtreeWarning, match=words):
        found = read(text)
    assert [len(row) for row in found.payoffs.values()] == [2, 2]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("option,good,poor\nsmall,1,2\nsmall,3,4\n", "line 3.*a name of its own"),
        ("option,good,poor\nsmall,1,2\n,3,4\n", "line 3.*a name of its own"),
        ("option,good,poor\nprobability,0.5,0.5\nsmall,1,2\nlarge,3,\n", "line 4.*'poor'"),
        ("option,good,poor\nsmall,1,2\nlarge,3,much\n", "'much' .* is not a number. For a line"),
        ("option,good,poor\nsmall,1,2\nlarge,3,(4)\n", "as plain numbers.$"),
        ("option,good,poor\n", "has no rows"),
        ("good,option,poor\n1,small,2\n3,large,4\n", "'option' must be the first column"),
        ("small,100,40\nlarge,150,-10\n", "no header"),
        ("option,good,poor\nsmall,1,2\nprobability,1,\n", "line 3: the probability of 'poor'"),
        ("option,good,poor\nsmall,1,2\nprob,1,0\nprobability,0,1\n", "keep only one"),
        ("option,good,poor\nsmall,$1,€2\nlarge,$3,€4\n", "not in one unit"),
    ],
)
def test_a_fault_is_placed(read, text, words):
    with pytest.raises(DataError, match=words):
        read(text)


@pytest.mark.parametrize("row", ["P,0.2,3", "P,1,0", "P,3,-2"])
def test_an_option_may_pay_little(read, row):
    assert list(read(f"option,good,poor\nsmall,100,40\n{row}\n").payoffs) == ["small", "P"]


def test_names_with_digits_need_no_note(read, caplog):
    with caplog.at_level(logging.INFO, "purtree"):
        assert list(read("option,good,poor\nA1,100,40\nA2,150,-10\n").payoffs) == ["A1", "A2"]
    assert not caplog.text


def test_a_model_file_may_have_an_encoding(tmp_path):
    text = "tree: {decision: d, branches: {建厂: {chance: c, branches: {好: 5, 差: 1}}}}"
    (tmp_path / "model.yaml").write_text(text, encoding="gbk")
    found = decide.criteria(tmp_path / "model.yaml", encoding="gbk")
    assert found.payoffs == {"建厂": {"好": 5, "差": 1}}


def test_a_probability_may_be_zero(read):
    found = read("option,good,fair,poor\nsmall,100,70,40\nP,0.5,0.5,0\n")
    assert found["expected"].values == {"small": 85}


def test_an_option_called_p_may_pay_nothing(read):
    assert list(read("option,good,poor\nsmall,100,40\nP,0,0.5\n").payoffs) == ["small", "P"]
