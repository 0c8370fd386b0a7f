"""A model holds no one's name."""

import re

import numpy as np
import pytest
from attrs import evolve

import purtree as pt

RNG = np.random.default_rng(0)
AGE = RNG.integers(20, 30, 60)
ROWS = {
    "name": [f"Person {i}" for i in range(60)],
    "customer_id": RNG.permutation(60) * 7,
    "town": ["Rareville", *["North", "South"] * 29, "North"],
    "age": AGE,
    "y": AGE > 24,
}
NOISE = ROWS | {"y": RNG.random(60) < 0.5}


@pytest.mark.parametrize("learn", [pt.id3, pt.c45, pt.cart, pt.auto])
def test_no_learner_tests_a_column_that_only_tells_rows_apart(learn):
    assert not {"name", "customer_id"} & set(learn(pt.dataset(NOISE, "y")).tested)


def test_such_a_column_is_used_where_it_is_named_and_in_a_lesson():
    assert pt.id3(pt.dataset(NOISE, "y", categorical=["name"])).root.feature == "name"
    assert "customer_id" in pt.cart(pt.dataset(NOISE, "y", numeric=["customer_id"])).tested
    assert "Person 1" in pt.explain(pt.dataset(NOISE, "y"), max_nodes=1)


def test_a_counter_that_may_be_a_year_is_left_out_by_auto_alone():
    data = pt.dataset({"year": range(1960, 2020), "z": [0] * 60, "y": [0] * 30 + [1] * 30}, "y")
    assert (list(pt.cart(data).tested), list(pt.auto(data).tested)) == (["year"], [])


def test_the_categories_of_untested_columns_leave_a_model_and_an_edit_finds_them(tmp_path):
    data = pt.dataset(ROWS, "y")
    tree = pt.cart(data)
    by_town = pt.edit.split_at(tree, [], "town", ROWS, max_depth=0)
    assert by_town.schema.feature("town").categories == ("North", "Rareville", "South")
    assert "town" in by_town.profiles
    typed = pt.parse_rules("IF age > 24 THEN true\nOTHERWISE false", data)
    for model in (tree, typed, pt.edit.prune_at(by_town, []), pt.prune.max_depth(0)(by_town)):
        pt.save(model, tmp_path / "model.json")
        assert pt.load(tmp_path / "model.json") == model
        assert not {"Rareville", "Person"} & set(
            re.findall(r"\w+", (tmp_path / "model.json").read_text())
        )
    assert "name" not in [own.feature for own in pt.edit.candidates(tree, [], ROWS, resamples=0)]


def test_rules_may_name_the_categories_of_a_column_that_a_model_does_not_test():
    tree = pt.cart(pt.dataset(ROWS, "y"))
    typed = pt.parse_rules("IF town = North THEN true\nOTHERWISE false", tree)
    assert pt.predict(typed, {"town": ["North", "South"]}).tolist() == [True, False]
    with pytest.raises(pt.PurtreeError, match="keeps no categories of 'town'"):
        pt.parse_rules("IF town != North THEN true\nOTHERWISE false", tree)


@pytest.mark.parametrize(
    "change", [{"class_weight": (1,)}, {"class_weight": (1, -1)}, {"shrinkage": -1}]
)
def test_a_trees_settings_are_checked(change):
    with pytest.raises(pt.errors.ModelError, match=next(iter(change))):
        evolve(pt.from_counts((1, 2)), **change).prediction()
