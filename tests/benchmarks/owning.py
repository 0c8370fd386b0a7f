"""Parsing, comparing and verifying rules"""

import random
from functools import partial

import numpy as np
from measuring import columns, generated, seconds, show

import purtree as pt


def typed(count, seed=0, width=20):
    chance = random.Random(seed)

    def condition():
        return f"x{chance.randrange(width)} {chance.choice(['>', '<='])} {chance.gauss(0, 2):.3f}"

    lines = [f"IF {' AND '.join(condition() for _ in range(3))} THEN {n % 2}" for n in range(count)]
    return "\n".join([*lines, "ELSE 0"])


def policies():
    """50 overlapping rules over 40 columns, the same with one edit, and 10,000 rows."""
    rows = np.random.default_rng(0).normal(0, 2, (10_000, 41))
    data = pt.dataset(columns(rows[:, :40], rows[:, 40] > 0), "y", classes=[0, 1])
    lines = typed(50, width=40).splitlines()
    edited = [*lines[:40], lines[40].replace(" THEN", "1 THEN"), *lines[41:]]
    return *(pt.parse_rules("\n".join(own), data) for own in (lines, edited)), data


def by_category(size, learn):
    rng = np.random.default_rng(0)
    codes, x = rng.integers(size, size=20 * size), rng.random(20 * size)
    rows = {"k": [f"c{code}" for code in codes], "x": x, "y": (codes % 3 == 0) ^ (x > 0.8)}
    return learn(pt.dataset(rows, "y"))


def tenfold(name, small, large):
    times = [seconds(partial(pt.witnesses, model), 2) for model in (small, large)]
    sizes = [len(pt.witnesses(model)) for model in (small, large)]
    return name, times[1], sizes[1], times[1] / times[0], sizes[1] / sizes[0]


def run():
    data = pt.dataset(columns(*generated(170_000)), "y")
    large = pt.prune.max_leaves(10_000)(pt.cart(data))
    halves = (data.take(range(start, 40_000, 2)) for start in (0, 1))
    first, second = (pt.prune.max_leaves(1000)(pt.cart(half)) for half in halves)
    text, lists = pt.export.to_text(large), [pt.parse_rules(typed(300, s), first) for s in (1, 2)]
    policy = policies()
    work = {
        f"Parse a tree's {large.n_leaves:,} rules": partial(pt.parse_rules, text, large),
        "The same, and count 170,000 rows": partial(pt.parse_rules, text, data),
        "Parse 10,000 overlapping rules": partial(pt.parse_rules, typed(10_000), large),
        "Compare two unrelated trees of 1,000 leaves": partial(pt.compare, first, second),
        "Compare one with its shortened list": partial(pt.compare, first, pt.shorten(first)),
        "Compare two unrelated lists of 300 rules": partial(pt.compare, *lists),
        "One edit in 50 rules over 40 columns, on 10,000 rows": partial(pt.compare, *policy),
        "Witnesses for those 50 rules": partial(pt.witnesses, policy[0]),
    }
    show(["Work", "Seconds"], ([name, seconds(action, 2)] for name, action in work.items()))
    binary, multiway = partial(pt.cart, max_depth=3), partial(pt.id3, max_depth=1)
    show(
        ["Witnesses for 1,000", "Seconds", "Rows", "Times as long as for 100", "Times the rows"],
        [
            tenfold("Leaves", pt.prune.max_leaves(100)(first), first),
            tenfold("Categories, in sets", *(by_category(n, binary) for n in (100, 1000))),
            tenfold("Categories, a leaf each", *(by_category(n, multiway) for n in (100, 1000))),
        ],
    )
