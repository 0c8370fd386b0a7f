"""What a picture leaves out."""

import re

import numpy as np
from support import quiet, table

import purtree as pt
from purtree import export


def test_pictures_show_only_what_can_arrive():
    sizes = ["low", "mid", "high"]
    tree = pt.cart(table(size=sizes, y=list("abc"), ordinal={"size": sizes}))
    edges = re.findall(r'-> n\d+ \[label="(.*?)"', export.to_dot(tree, style="exact"))
    assert edges == ["low", "{mid, high} †", "mid †", "high"]


def test_mermaid_stays_within_its_limits():
    draw = np.random.default_rng(0).integers
    columns = {c: [f"category_{c}_{n}" for n in draw(0, 120, 3000)] for c in "abc"}
    text = export.to_mermaid(pt.cart(quiet({**columns, "y": draw(0, 2, 3000)})), max_nodes=5000)
    assert 30_000 < len(text) <= 50_000
    assert text.count("---") <= 500


def test_no_line_of_a_label_begins_with_a_closing_bracket():
    picture = export.to_svg(pt.c45(pt.examples.watermelon_missing()), lang="zh", direction="down")
    assert ">（0.9）<" in picture


def test_a_tree_of_numbers_shows_rows_and_means():
    tree = pt.cart(table(x=[1, 2], y=[3, 5], task="regression"))
    labels = re.findall(r'n\d+ \[label="(.*?)" shape', export.to_dot(tree))
    assert labels == [r"x\nn = 2 · mean = 4", r"3\nn = 1 · mean = 3", r"5\nn = 1 · mean = 5"]


def test_with_an_event_a_leaf_has_its_rules_number_and_its_events_of_rows():
    tree = pt.cart(pt.dataset({"x": [1, 1, 1, 2], "y": list("aaab")}, "y", event="b"))
    assert r"#1 · a\n0 of 3 (0.0%)" in export.to_dot(tree)
