"""Cut-offs, policies and totals on the command line."""

import json
from pathlib import Path

import pytest

import purtree as pt

EVENTS = {1: 1, 2: 4, 3: 20, 4: 60}  # Of 100 rows each, whose amount is 10 times x.
EACH = {"x": list(EVENTS)}


@pytest.fixture(autouse=True)
def loans(cli):
    lines = [
        f"{x},{10 * x},{'bad' if n < bad else 'good'}\n"
        for x, bad in EVENTS.items()
        for n in range(100)
    ]
    Path("loans.csv").write_text("x,loan,y\n" + "".join(lines))
    Path("new.csv").write_text("x,loan,y\n" + "".join(lines * 2))
    Path("batch.csv").write_text("x\n1\n2\n2\n4\n")
    cli("fit loans.csv -t y --event bad --ignore loan -a cart -o m.json")


@pytest.mark.parametrize(
    ("flags", "taken"),
    [
        ("--share 0.6 --lowest-first", [1, 2]),
        ("--share 0.3 --highest-first", [4]),
        ("--max-rate 0.09 --test new.csv", [1, 2]),
        ("--max-rate 0.09 --test new.csv --confidence none", [1, 2, 3]),
        ("--max-rate 0.09 --test new.csv --confidence 60%", [1, 2, 3]),
        ("--payoffs good=1 bad=-5 --amount loan --test new.csv", [1, 2]),
        ("--payoffs good=-40 bad=212 --test new.csv", [3, 4]),
    ],
)
def test_a_cut_off_is_saved_and_its_totals_are_shown(cli, flags, taken):
    out, _ = cli(f"edit m.json --cut-off go stop {flags} -o p.json")
    assert [x for x in EVENTS if pt.predict(pt.load("p.json"), {"x": x}) == "go"] == taken
    [line] = (line.split() for line in out.splitlines() if line.startswith("go "))
    copies = 2 if "--test" in flags else 1
    assert line[1:4] == [
        f"{copies * 100 * len(taken)}",
        f"{len(taken) / 4:.1%}",
        f"{copies * sum(map(EVENTS.get, taken))}",
    ]


def test_a_share_is_set_on_a_batch_without_outcomes(cli):
    out, _ = cli("edit m.json --cut-off approve decline --share 0.8 --test batch.csv -o p.json")
    assert pt.predict(pt.load("p.json"), EACH).tolist() == ["approve"] * 2 + ["decline"] * 2
    assert ["approve", "3", "75.0%"] in [line.split() for line in out.splitlines()]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--max-rate 0.1", "fit --hold-out"),
        ("--max-rate 0.1 --data loans.csv", "its training rows"),
        ("--max-rate 0.1 --data loans.csv --test new.csv", "than chance explains"),
        ("--share 0.5", "Give --highest-first or --lowest-first."),
        ("--share 0.5 --highest-first --lowest-first", "does not go with"),
        ("--share 0.5 --lowest-first --confidence 0.9", "goes with a limit"),
    ],
)
def test_an_unsafe_cut_off_is_refused(cli, flags, words):
    assert words in cli(f"edit m.json --cut-off go stop {flags}", 2)[1]


def test_actions_and_names_by_hand(cli):
    cli("edit m.json --assign root go --assign 1 stop --name 1 R01 -o p.json")
    rules = pt.to_rules(pt.load("p.json"))
    assert [(rule.conclusion, rule.name) for rule in rules][-2:] == [("go", None), ("stop", "R01")]
    assert "at 1 has the name 'R01' already" in cli("edit p.json --name 0 R01", 2)[1]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--share 0.5", "goes with --cut-off"),
        ("--test loans.csv", "goes with --candidates"),
        ("--candidates root", "needs --data"),
    ],
)
def test_flags_that_would_do_nothing_are_refused(cli, flags, words):
    assert words in cli(f"edit m.json {flags}", 2)[1]


def test_money_asks_for_the_cut_off_table(cli):
    out, _ = cli("segments m.json loans.csv --amount loan --payoffs good=1 bad=0 --format csv")
    header, first, *_ = (line.split(",") for line in out.splitlines())
    assert float(first[header.index("Profit")]) == 990


def test_evaluate_gives_a_policys_totals(cli):
    cli("edit m.json --cut-off go stop --share 0.5 --lowest-first -o p.json")
    out = cli("evaluate p.json loans.csv")[0]
    assert "AUC" in out and "Accuracy" not in out and "Confidence" not in out
    found = json.loads(cli("evaluate p.json loans.csv --amount loan --format json")[0])
    assert [(line["action"], line["amount"]) for line in found["totals"]] == [
        ("go", 3000),
        ("stop", 7000),
    ]


def test_a_diagnostic_rule_is_set_judged_and_reported(cli):
    Path("old.csv").write_text("x,y\n" + "1,ill\n" * 9 + "1,well\n" * 3 + "0,well\n" * 17)
    cells = {"1,ill\n": 20, "1,well\n": 180, "0,ill\n": 10, "0,well\n": 1820}
    Path("new.csv").write_text("x,y\n" + "".join(line * n for line, n in cells.items()))
    cli("fit old.csv -t y --event ill -a cart -o m.json")
    cli("edit m.json --cut-off scan discharge --share 0.5 --highest-first -o p.json")
    flags = "--route-missing all riskiest --cut-off scan discharge --min-sensitivity 0.5"
    assert "47.2–82.7%" in cli(f"edit m.json {flags} --test new.csv -o r.json")[0]
    assert pt.predict(pt.load("r.json"), {"x": [None, 0]}).tolist() == ["scan", "discharge"]
    cli("edit r.json --route-missing root 0 -o back.json")
    assert pt.load("back.json").root.test.missing == 0
    for given in ("m.json new.csv", "r.json new.csv", "p.json new.csv --positive scan"):
        found = json.loads(cli(f"evaluate --format json {given}")[0])
        assert (found["diagnosis"]["tp"], found["diagnosis"]["fn"]) == (20, 10)
    page = cli("report r.json --test new.csv")[0]
    assert "47.2–82.7%" in page and "sensitivity was to be at least 50%" in page
    assert "At every split, missing values were sent to the riskiest branch. The train" in page
    assert "At node root, missing values were sent to branch 0." in cli("report back.json")[0]
