"""Helpers that several test files share."""

import json
import os
import subprocess
import sys
import warnings
from functools import cache
from pathlib import Path

import pytest

import purtree as pt

CLASSIFICATION = [
    "adult", "breast-cancer", "car", "credit-g", "diabetes", "glass", "heart-c", "hypothyroid",
    "iris", "labor", "mushroom", "soybean", "vote",
]  # fmt: skip
REGRESSION = ["autompg", "cpu"]
SAMPLES = Path(__file__).parents[1] / "contract" / "samples"


def shared(*parts):
    if not os.environ.get("PURTREE_SHARED"):
        pytest.skip("PURTREE_SHARED does not name the folder of reference data")
    return Path(os.environ["PURTREE_SHARED"], *parts)


def need(present, what):
    """Skip where something is absent, except in CI, which must have it."""
    if not present:
        if os.environ.get("PURTREE_REQUIRE_ALL"):
            pytest.fail(f"{what} is absent")
        pytest.skip(f"{what} is absent")


@cache
def reference(name):
    """A public data set with its declared categories, and the results that peers got on it."""
    stored = json.loads(shared("reference", f"{name}.json").read_text())
    data = pt.dataset(shared("reference", f"{name}.arff"), stored["target"], task=stored["task"])
    return data, stored


def table(target="y", **options):
    """A dataset from columns given as keywords, without the warnings that tiny tables earn."""
    roles = ("weights", "weighting", "task", "classes", "categorical", "ordinal")
    given = {role: options.pop(role) for role in roles if role in options}
    return quiet(options, target, **given)


def quiet(source, target="y", **options):
    """Whole weights in a dict of columns are counts, unless the test says otherwise."""
    if isinstance(source, dict) and (name := options.get("weights")) in source:
        is_whole = all(weight % 1 == 0 for weight in source[name])
        options = {"weighting": "counts" if is_whole else "sample", **options}
    with warnings.catch_warnings(action="ignore", category=pt.PurtreeWarning):
        return pt.dataset(source, target, **options)


def rows_of(data):
    columns = {name: data.column(name) for name in data.features}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def shape(tree):
    """Tests and labels, without statistics."""
    return [
        tree.at(path).test if tree.at(path).children else tree.prediction(path)
        for path in tree.paths()
    ]


def leaves(tree):
    return [path for path in tree.paths() if not tree.at(path).children]


def run(*arguments, stdin=None, **environment):
    """The command line in a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "purtree", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **environment},
        check=False,
    )


@cache
def deep_tree(depth):
    """A chain that separates 0, 1, 2, … by parity, one value at each level."""
    return pt.cart(table(x=list(range(depth + 1)), y=[i % 2 for i in range(depth + 1)]))
