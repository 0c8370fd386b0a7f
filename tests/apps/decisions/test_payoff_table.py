"""Payoff tables, as people save them."""

from fractions import Fraction

import pytest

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
        "option,good,poor\nsmall,1000,40.5\nlarge,1500,-10\nProbability (%),70,30%\n",
        "option,good,poor\nsmall,1000,40.5\nlarge,1500,-10\nprob,0.7,rest\n",
        "option,good,poor\nsmall,1000,40.5\nlarge,1500,-10\nChance (%),70,30\n",
    ],
)
def test_probabilities_are_a_row(read, text):
    found = read(text)
    assert (found.payoffs, found.probabilities) == (PAYOFFS, SHARES)


def test_options_and_states_may_be_numbers(read):
    newspapers = ",10,20,30\n10,50,50,50\n20,20,100,100\n"
    assert read(newspapers).payoffs["20"] == {"10": 20, "20": 100, "30": 100}
    assert list(read("order,sell 10,sell 20\n10,50,50\n20,20,100\n").payoffs) == ["10", "20"]
    assert list(read("option,good (2025),poor (2026)\nsmall,100,40\n").payoffs) == ["small"]


def test_a_state_is_not_working_for_one_word_of_its_name(read):
    assert len(read("option,EV boom,average,best\nsmall,1,2,3\n").payoffs["small"]) == 3


TWO = "option,good,poor\nsmall,100,40\nlarge,150,-10\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TWO + "Best,150,40\n", "'Best', is the greatest"),
        (TWO + "Both,250,30\n", "'Both', is the sum"),
        (TWO + "Average,125,15\n", "'Average', is the mean"),
        (TWO + "Column max,150,40\n", "'Column max' seems to be working"),
        (TWO + "P,0.7,0.3\n", "'P' sums to 1"),
        (TWO + "chance of state,70,30\n", "seems to hold probabilities"),
        (TWO + "prob,1,0\nprobability,0,1\n", "'probability' seems to hold"),
        ("option,good,poor,worst\na,100,40,40\nb,5,90,5\n", "'worst', is the least"),
        ("option,good,poor,EMV\nsmall,100,40,82\nlarge,150,-10,102\n", "'EMV' seems"),
        ("option,good,poor,remark\nsmall,100,40,safe\nlarge,150,-10,\n", "'remark' holds no"),
        ("option,good (0.7),poor (p = 30%)\nsmall,100,40\n", "headings seem"),
        ("State,small,large\ngood,100,150\npoor,40,-10\n", "its rows are states"),
        ("demand,chance of state,small\ngood,0.7,100\npoor,0.3,40\n", "seems to hold"),
        ("demand,p,small\ngood,0.7,100\npoor,0.3,40\n", "column 'p' sums to 1"),
        (",option,good,poor\n0,small,100,40\n1,large,150,-10\n", "'option' holds no"),
        ("good,fair,poor\n100,70,40\n150,60,-10\n", "'good' may hold payoffs"),
    ],
)
def test_another_layout_is_refused_and_the_one_is_stated(read, text, words):
    with pytest.raises(DataError, match=f"{words}.*a row for each option"):
        read(text)


def test_an_option_that_looks_like_working_can_be_moved(read):
    found = read("option,good,poor\nboth,250,30\nsmall,100,40\nlarge,150,-10\n")
    assert found["maximax"].best == ("both",)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("option,good,poor\nsmall,1,2\nsmall,3,4\n", "line 3.*a name of its own"),
        ("option,good,poor\nsmall,1,2\n,3,4\n", "line 3.*a name of its own"),
        ("option,good,poor\nprobability,0.5,0.5\nsmall,1,2\nlarge,3,\n", "line 4.*'poor'"),
        ("option,good,poor\nsmall,1,2\nlarge,3,much\n", "'much' .* is not a number. Mend the cell"),
        ("option,good,poor\nsmall,1,2\nlarge,3,(4)\n", "as plain numbers.$"),
        ("option,good,poor\n", "has no options"),
        ("good,option,poor\n1,small,2\n3,large,4\n", "'option' holds no numbers"),
        ("small,100,40\nlarge,150,-10\n", "no header"),
        ("option,good,poor\nsmall,1,2\nprobability,1,\n", "line 3: the probability of 'poor'"),
        ("option,good,poor\nsmall,$1,€2\nlarge,$3,€4\n", "not in one unit"),
    ],
)
def test_a_fault_is_placed(read, text, words):
    with pytest.raises(DataError, match=words):
        read(text)


@pytest.mark.parametrize("row", ["P,0.2,3", "P,1,0", "P,3,-2"])
def test_an_option_may_pay_little(read, row):
    assert list(read(f"option,good,poor\nsmall,100,40\n{row}\n").payoffs) == ["small", "P"]


def test_a_model_file_may_have_an_encoding(tmp_path):
    text = "tree: {decision: d, branches: {建厂: {chance: c, branches: {好: 5, 差: 1}}}}"
    (tmp_path / "model.yaml").write_text(text, encoding="gbk")
    found = decide.criteria(tmp_path / "model.yaml", encoding="gbk")
    assert found.payoffs == {"建厂": {"好": 5, "差": 1}}


def test_a_probability_may_be_zero(read):
    found = read("option,good,fair,poor\nsmall,100,70,40\nprob,0.5,0.5,0\n")
    assert found["expected"].values == {"small": 85}


def test_an_option_called_p_may_pay_nothing(read):
    assert list(read("option,good,poor\nsmall,100,40\nP,0,0.5\n").payoffs) == ["small", "P"]
