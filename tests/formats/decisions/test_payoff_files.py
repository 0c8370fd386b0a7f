"""Payoff tables as textbooks and word processors write them."""

import pytest

import purtree as pt
from purtree import decide
from purtree.base.remedies import Remedy
from purtree.cli import main

STOCK = "Demand,Stock 10,Stock 20,Stock 30\nLow,50,10,-30\nMiddle,50,100,60\nHigh,50,100,150\n"
PLANS = "plan,boom,flat,slump\nrent,70,50,20\nlease,80,55,10\nbuild,200,90,-30\n"


def test_a_table_with_its_states_in_rows_is_turned(saved):
    found = decide.criteria(saved(STOCK), states_in_rows=True)
    best = {name: (*own.best, own.values[own.best[0]]) for name, own in found.items()}
    assert [best[name] for name in ("maximin", "maximax", "laplace", "regret")] == [
        ("Stock 10", 50), ("Stock 30", 150), ("Stock 20", 70), ("Stock 20", 50),
    ]  # fmt: skip


def test_the_command_says_which_are_the_options(saved, capsys):
    main(["decide", str(saved(STOCK))])
    printed = capsys.readouterr()
    assert "are Low, Middle, High." in printed.out
    assert "--states-in-rows" in printed.err
    main(["decide", str(saved(STOCK)), "--states-in-rows"])
    assert "are Stock 10, Stock 20, Stock 30." in capsys.readouterr().out


def test_a_column_of_probabilities_earns_the_offer_to_turn_the_table(saved):
    path = saved("state,a,b,probability\nwet,10,40,0.25\ndry,30,0,0.75\n")
    with pytest.raises(pt.PurtreeError) as refusal:
        decide.criteria(path)
    assert refusal.value.remedies == (Remedy("states_in_rows", True),)
    assert decide.criteria(path, states_in_rows=True)["expected"].values == {"a": 25, "b": 10}


@pytest.mark.parametrize("dash", "–—−‑")
def test_a_dash_is_a_minus(saved, dash):
    assert decide.criteria(saved(PLANS.replace("-", dash))).payoffs["build"]["slump"] == -30


def test_the_value_of_perfect_information(saved):
    path = saved(f"{PLANS}probability,0.2,0.5,0.3\n")
    found = decide.criteria(path)
    assert found.expected_losses == {"rent": 46, "lease": 44.5, "build": 15}
    assert (found.informed, found.evpi) == (91, 15)
    assert "worth 15 (EVPI)" in str(found)
    assert "worth 15 (EVPI)" in pt.explain(found)
    costs = decide.criteria(path, goal="min")
    assert (costs.informed, costs.evpi) == (30, 15)  # The least expected cost is 45.
