"""Trees and rows on which every export is tried."""

import random
from functools import cache

import purtree as pt
from purtree.testing.strategies import AWKWARD
from support import (
    quiet,
    reference,
    rows_of,
)
from support.strategies import probes


@cache
def reference_case(name):
    """Trees of a public set, and its rows with some values replaced by hard ones."""
    data, chance = reference(name)[0], random.Random(0)
    trees = [pt.cart(data, max_depth=9), (pt.c45 if data.classes else pt.id3)(data, max_depth=5)]
    cases = []
    for tree in trees:
        rows = rows_of(data.take(range(min(len(data), 1500))))
        hard = {feature.name: probes(tree, feature) for feature in tree.schema.features}
        rows += [
            {k: chance.choice(hard[k]) if chance.random() < 0.3 else v for k, v in row.items()}
            for row in rows[:500]
        ]
        cases.append((tree, rows, pt.predict(tree, rows, unknown="route").tolist()))
    return cases


def awkward_tree():
    return pt.id3(quiet({"my col": AWKWARD, "y": AWKWARD[::-1]}))
