"""Spellings that training told apart stay apart in SQL, and the others stay together."""

import pytest
from support import quiet

import purtree as pt
from purtree.core.data.spellings import Form


@pytest.mark.parametrize(
    ("form", "expected"), [(Form(), " Ab "), (Form(trims=True), "Ab"), (Form(folds=True), " ab ")]
)
def test_a_form_changes_only_what_it_says(form, expected):
    assert form.plainly(" Ab ") == expected


def test_only_the_cells_that_training_told_apart_are_compared_strictly(light_database):
    tree = pt.id3(quiet({"x": ["a", "A", "Own", "rent", "rent"], "y": [0, 1, 2, 3, 3]}))
    rows = [{"x": cell} for cell in ("a", "A", "Own", " OWN ")]
    assert light_database(tree, rows) == [0, 1, 2, 2]
