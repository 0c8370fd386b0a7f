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
