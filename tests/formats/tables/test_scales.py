"""A batch of numbers on another scale is refused, and other odd batches are not."""

import numpy as np
import pytest

import purtree as pt

RATES = np.linspace(5, 25, 201)
TREE = pt.cart(pt.dataset({"rate": RATES, "y": RATES > 12}, "y"))


@pytest.mark.parametrize("factor", [0.01, 1000])
def test_numbers_on_another_scale_are_refused(factor):
    rows = {"rate": np.append(RATES * factor, [0, np.nan])}
    with pytest.raises(pt.PurtreeError, match=f"Its numbers are about {15 * factor:g}, and"):
        pt.predict(TREE, rows)
    assert len(pt.predict(TREE, rows, unknown="route")) == 203
    assert len(pt.predict(TREE, {"rate": RATES[:19] * factor})) == 19


@pytest.mark.parametrize(
    "rates", [RATES / 10, RATES * 100, np.append(RATES / 100, 9), [0.1, 0.2] * 50, [0] * 50]
)
def test_numbers_that_may_be_on_the_same_scale_are_answered(rates):
    assert len(pt.predict(TREE, {"rate": rates})) == len(rates)


def test_the_ends_of_a_widely_spread_column_are_answered():
    amounts = np.sort(np.random.default_rng(0).lognormal(4, 2.5, 5000))
    tree = pt.cart(pt.dataset({"amount": amounts, "y": amounts > 50}, "y"))
    assert not pt.predict(tree, {"amount": amounts[:25]}).any()
    assert pt.predict(tree, {"amount": amounts[-25:]}).all()


def test_words_in_a_models_numbers_are_offered_recoding_and_not_categories(tmp_path):
    (path := tmp_path / "new.csv").write_text("rate,z\nlow,1\nhigh,2\n")
    with pytest.raises(pt.PurtreeError, match="give recode") as refusal:
        pt.predict(TREE, path)
    assert "categorical" not in str(refusal.value)


def test_drift_says_when_it_had_no_outcomes_to_check():
    said = "no values of y, so outcomes were not checked"
    assert said in str(pt.evaluation.drift(TREE, {"rate": RATES, "result": RATES > 12}))
    assert said not in str(pt.evaluation.drift(TREE, {"rate": RATES, "y": RATES > 12}))
