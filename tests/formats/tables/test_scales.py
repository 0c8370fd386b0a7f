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


def test_only_numbers_have_a_scale():
    days = np.datetime64("2020-01-01") + np.arange(200)
    tree = pt.cart(pt.dataset({"day": days, "y": days > days[50]}, "y"))
    assert not pt.predict(tree, {"day": np.datetime64("1970-01-02") + np.arange(50)}).any()


def test_a_model_without_profiles_refuses_a_renamed_category_in_a_long_batch():
    tree = pt.from_counts({"k": {"a": (4000, 0), "b": (0, 4000)}})
    assert len(pt.predict(tree, {"k": ["a"] * 9600 + ["c"] * 400})) == 10_000
    with pytest.raises(pt.PurtreeError, match="in 800 of 10,000 rows"):
        pt.predict(tree, {"k": ["a"] * 9200 + ["c"] * 800})


@pytest.mark.parametrize("numbers", [[-1.5, 2, 3.25], [1.5, -2, 30], [-0.5, -20, 7]])
def test_each_number_of_a_file_keeps_its_own_sign(tmp_path, numbers):
    (path := tmp_path / "signs.csv").write_text("x,y\n" + "".join(f"{n},a\n" for n in numbers))
    assert list(pt.dataset(path, "y").column("x")) == numbers


def test_grams_are_refused_where_training_had_kilograms(tmp_path):
    (path := tmp_path / "bags.csv").write_text(
        "mass,y\n" + "".join(f"{n} kg,{n > 30}\n" for n in range(1, 100))
    )
    tree = pt.cart(pt.dataset(path, "y", numeric=["mass"]))
    assert len(pt.predict(tree, {"mass": np.arange(1, 100)})) == 99
    with pytest.raises(pt.PurtreeError, match="has no unit"):
        pt.predict(tree, {"mass": 1000 * np.arange(1, 100)})
