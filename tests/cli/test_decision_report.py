"""The parts of a decision's report, printed and as a page."""

import json
from pathlib import Path

import pytest
from support import run
from support.decisions import (
    WELL_FILE,
)

from purtree import decide, export


def test_the_command_line_and_the_report(tmp_path):
    flags = [
        "--criterion",
        "expected",
        "--frontier",
        "--simulate",
        100,
        "--evpi",
        "ground,probe",
        "--lang",
        "zh",
    ]
    parts = ["贝叶斯公式", "成本效果分析", "可接受曲线", "信息的价值"]
    printed = run("decide", WELL_FILE, *flags, "--chart", tmp_path / "curve.svg")
    page = export.to_html(decide.solve(decide.load(WELL_FILE)), lang="zh")
    assert all(part in text for part in parts for text in (printed.stdout, page)), printed.stderr


PAYOFFS = "option,good,poor\nsmall,100,40\nlarge,150,-10\n"
UNWEIGHED = """
tree:
  decision: plant
  branches:
    small: {chance: demand, branches: {good: 100, poor: 40}}
    large: {chance: demand, branches: {good: 150, poor: -10}}
"""


@pytest.fixture
def lines(cli):
    """What a command prints, with single spaces, beside payoffs.csv and unweighed.yaml."""
    Path("payoffs.csv").write_text(PAYOFFS, encoding="utf-8")
    Path("unweighed.yaml").write_text(UNWEIGHED, encoding="utf-8")
    return lambda line: [" ".join(each.split()) for each in cli(line)[0].splitlines()]


@pytest.mark.parametrize("source", ["payoffs.csv", "unweighed.yaml"])
def test_the_criteria_of_a_table_or_a_model(lines, source):
    printed = lines(f"decide {source} --optimism 0.6 --probabilities poor=0.3 good=0.7")
    assert {"small 40 100 76 70 50 82", "large 0 50", "Laplace small, large"} <= set(printed)
    assert "small max(50, 0) = 50" in lines(f"explain {source} --criteria")


def test_one_criterion_as_data(lines):
    printed = lines("decide payoffs.csv --criterion regret --format csv")
    assert printed == ["Option,Minimax regret,Best by", "small,50,regret", "large,50,regret"]
    found = json.loads("".join(lines("decide payoffs.csv --goal min --format json")))
    hopeful = found["rankings"]["maximax"]
    assert hopeful == {"values": {"small": 40, "large": -10}, "best": ["large"]}


def test_maximin_needs_no_probabilities(lines):
    assert "Worst case: 40" in lines("decide unweighed.yaml --criterion maximin")


def test_a_model_may_have_the_name_of_a_table(lines):
    Path("model.txt").write_text(UNWEIGHED, encoding="utf-8")
    assert "Best case: 150" in lines("decide model.txt --criterion maximax")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("decide unweighed.yaml", "line 5: At small ('demand'): the branch 'good' needs a prob"),
        ("decide unweighed.yaml --criterion maximin --evpi demand", "needs the probabilities"),
        ("decide payoffs.csv --tornado", "--tornado does not apply"),
        ("decide payoffs.csv --discount 0.1", "--discount does not apply"),
        ("decide payoffs.csv --criterion expected", "needs probabilities"),
        ("decide payoffs.csv --probabilities good=0.5 good=0.5", "twice"),
        ("decide factory.yaml --delimiter ,", "for reading a table"),
        ("decide factory.yaml --format csv", "for a payoff table"),
        ("decide factory.yaml --lead", "goes with --tornado"),
        ("explain --criteria", "Name the file"),
        ("explain payoffs.csv", "For a payoff table, give --criteria."),
        ("decide unweighed.yaml --criterion maximin --chart risk.svg", "needs probabilities"),
        ("explain factory.yaml --goal min", "goes with --criteria"),
    ],
)
@pytest.mark.usefixtures("lines")
def test_a_flag_that_cannot_apply_is_refused(cli, line, words):
    assert words in cli(line, status=2)[1]


def test_a_parameter_without_a_swing_is_explained(cli):
    assert "add --lead" in cli("decide --tornado large_cost=580:700")[1]
    assert not cli("decide --tornado large_cost=480:700")[1]


def test_a_tornado_follows_a_lead(lines):
    printed = lines("decide --tornado large_cost=580:700 --lead")
    assert "Lead of build the small plant over build the large plant: 39" in printed
    assert "large_cost 580 700 19 139 120" in printed


@pytest.mark.parametrize(
    ("price", "at"), [(7, "100/7 ≈ 14.2857"), (8, "12.5"), (7.00001, "14.2857")]
)
def test_a_breakpoint_is_a_fraction_only_where_that_is_short(lines, price, at):
    model = f"parameters: {{n: 1}}\ntree: {{decision: d, branches: {{a: 100, b: {price} * n}}}}"
    Path("sales.yaml").write_text(model, encoding="utf-8")
    assert lines("decide sales.yaml --breakpoints n=0:20")[-1] == f"n {at} a b"
