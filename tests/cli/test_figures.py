"""What the commands say of their figures."""

from pathlib import Path

import numpy as np
import pytest

import purtree as pt

TALLY = "tier,paid,n\n1,late,90\n1,prompt,10\n2,late,20\n2,prompt,80\n3,late,70\n3,prompt,30\n"


def lines(header, *groups):
    return "\n".join([header, *(line for line, times in groups for _ in range(times))]) + "\n"


@pytest.mark.parametrize("pruner", ["ccp", "rep"])
def test_a_tally_is_pruned_as_its_long_form(cli, saved, pruner):
    saved(TALLY)
    out, _ = cli(f"fit table.csv -t paid --weights n --weighting counts -a cart -p {pruner}")
    assert out.count("IF") == 3
    assert (
        "80.0%"
        in cli("evaluate table.csv -t paid --weights n --weighting counts -a cart --compare ccp")[0]
    )


def test_the_limit_applies_to_a_column_that_has_changed_beyond_chance(cli, saved):
    saved(lines("x,y", (",a", 8), ("1,a", 86), ("2,b", 6)))
    cli("fit table.csv -t y -a cart -o m.json")
    saved(lines("x,z", (",0", 94), ("2,0", 6)), "blank.csv")
    assert "missing: 8% → 94%" in cli("drift m.json blank.csv --limit 0.25", 1)[1]
    cli("drift m.json blank.csv --limit 10")
    cli("drift m.json blank.csv", 1)
    saved(lines("x,z", (",0", 2), ("1,0", 6), ("2,0", 1)), "few.csv")
    cli("drift m.json few.csv --limit 0.1")


def test_rates_are_checked_where_there_are_outcomes(cli, saved):
    saved(lines("x,y", ("1,a", 90), ("1,b", 10), ("2,a", 30), ("2,b", 70)))
    saved(lines("x,y", ("1,b", 100), ("2,a", 30), ("2,b", 70)), "worse.csv")
    cli("fit table.csv -t y --event b -a cart -o m.json")
    cli("drift m.json table.csv --check-rates")
    saved(lines("x,z", ("1,0", 5), ("2,0", 1)), "few.csv")  # An index of 0.54, by chance.
    cli("drift m.json few.csv")
    cli("drift m.json few.csv --limit 0.5", 1)
    cli("drift m.json few.csv --check-rates", 2)
    saved(lines("x,z", ("1,0", 50), ("2,0", 10)), "many.csv")
    assert "The index 0.5365 is above the limit of 0.25" in cli("drift m.json many.csv", 1)[1]
    assert "(!) in rule 1." in cli("drift m.json worse.csv", 1)[0]
    assert "--refresh" in cli("edit m.json --data worse.csv", 2)[1]
    cli("edit m.json --data table.csv")


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--min-samples-split 301", "too few for the limits"),
        ("--max-depth 0", "--max-depth is 0"),
        ("-p ccp --alpha 1", "pruning removed every split"),
        ("--min-gain 0.9", "no column can split"),
    ],
)
def test_one_leaf_is_given_its_real_reason(cli, saved, flags, reason):
    saved(TALLY)
    assert reason in cli(f"fit table.csv -t paid --weights n --weighting counts -a cart {flags}")[1]


def test_the_comparison_of_pruners_as_csv_and_latex(cli):
    data = pt.dataset("weather.csv", "Play", ignore="No")
    found = pt.evaluation.compare_pruners(data, folds=3, pruners={"pep": "pep"})
    line = "evaluate weather.csv -t Play --ignore No --folds 3 --compare pep --format"
    assert cli(f"{line} csv")[0] == pt.export.to_csv(found)
    assert cli(f"{line} latex")[0] == pt.export.to_latex(found)
    assert "several tables" in cli("evaluate model.json --format csv", 2)[1]


def test_fit_goes_on_to_rates_where_labels_give_one_leaf_and_prunes_once(cli):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 4, 2000)
    lines = (f"{a},{int(b)}" for a, b in zip(x, rng.random(2000) < 0.02 + 0.08 * x, strict=True))
    Path("rare.csv").write_text("\n".join(["x,y", *lines]))
    assert "rates of 1" in cli("fit rare.csv -t y -o m.json")[1]
    assert (pt.load("m.json").event, pt.load("m.json").n_leaves > 1) == (1, True)
    cli("fit rare.csv -t y --event 1 --cost 1 0 500 --max-leaves 3 -o m.json")
    data = pt.dataset("rare.csv", "y", event=1)
    assert pt.load("m.json") == pt.auto(data, max_leaves=3, costs={(1, 0): 500})
