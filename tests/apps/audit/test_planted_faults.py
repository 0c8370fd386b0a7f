"""A fault that changes the answer for any row of a full grid changes it for a test row."""

import datetime as dt
import itertools
import math
import random

import numpy as np
import pytest
from attrs import evolve
from support import quiet

import purtree as pt
from purtree.core.data.notation import Notation

DAY = 86_400_000_000
# Whole numbers about 0, of which -2 means missing; halves; whole days; and categories.
VALUES = {
    "n": [-4, -3, -1, 0, 1, 2, 3],
    "x": [-1.5, -1, -0.5, 0, 0.5, 1, 1.5],
    "d": [dt.date(1970, 1, 1) + dt.timedelta(days) for days in range(-2, 3)],
    "k": list("pqr"),
}
BOUNDS = {"n": [-3.5, -2, -0.5, 0.5, 2], "x": [-1, 0, 1], "d": [-DAY, 0, DAY]}
GRID = np.array(list(itertools.product(*([*own, None] for own in VALUES.values()))), object).T
ROWS = dict(zip(VALUES, map(list, GRID), strict=True))
DATA = quiet({**ROWS, "y": random.Random(0).choices("abc", k=GRID.shape[1])})
SENTINEL = evolve(DATA.schema.feature("n"), notation=Notation(missing_values=("-2",)))
SCHEMA = evolve(DATA.schema, features=[SENTINEL, *DATA.schema.features[1:]])


def condition(chance, name):
    missing = chance.random() < 0.4
    if name == "k":
        return pt.OneOf(name, tuple(chance.sample("pqr", chance.randint(1, 2))), missing)
    low, high = sorted(map(float, chance.sample(BOUNDS[name], 2)))
    high += DAY * (name == "d")
    ends = chance.choice([{"low": low}, {"high": high}, {"low": low, "high": high}])
    closed = {f"{end}_closed": chance.random() < 0.5 for end in ends}
    return pt.Interval(name, missing=missing, **ends, **closed)


def ordered(rules):
    """As a CASE expression: the first match wins, and the last rule takes all other rows."""
    *others, last = rules
    return pt.RuleList([*others, evolve(last, conditions=())], SCHEMA, {}, "first", "written")


def any_list(chance):
    def rule(number):
        names = chance.sample(list(VALUES), chance.randint(1, 3))
        return pt.Rule(number, [condition(chance, n) for n in names], chance.choice("ab"), 0)

    return ordered(map(rule, range(1, 6)))


def any_tree(chance):
    tree = pt.cart(DATA.take(chance.sample(range(len(DATA)), 14)))
    return pt.to_rules(evolve(tree, schema=SCHEMA))


def sides(c):
    """A bound that the rule has no side for could stand anywhere, so no row can speak for it."""
    low, high = (getattr(c, end, math.inf) for end in ("low", "high"))
    return {end for end, bound in (("low", low), ("high", high)) if math.isfinite(bound)}


def faults(rules, chance):
    made = list(rules)
    for n, rule in enumerate(made[:-1]):
        yield [*made[:n], *made[n + 1 :]]
        yield [*made[:n], evolve(rule, conclusion="c"), *made[n + 1 :]]
        if rules.match == "first":
            yield [rule, *made[:n], *made[n + 1 :]]
            yield [*made[:n], *made[n + 1 : -1], rule, made[-1]]
        for right in rule.conditions:
            rest = [own for own in rule.conditions if own is not right]
            tries = [condition(chance, right.feature) for _ in range(6)]
            wrong = [[own] for own in tries if sides(own) <= sides(right)]
            for others in [[], *wrong]:
                yield [*made[:n], evolve(rule, conditions=rest + others), *made[n + 1 :]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [any_list, any_tree])
@pytest.mark.parametrize("seed", range(12))
def test_a_fault_that_changes_an_answer_is_caught(make, seed):
    chance = random.Random(seed)
    rules = make(chance)
    rows = pt.witnesses(rules)
    assert all(row["n"] is None or row["n"] % 1 == 0 for row in rows)
    assert all(row["n"] != -2 for row in rows[:-1])  # The code has one row, the last.
    assert {type(row["d"]) for row in rows} <= {dt.date, type(None)}
    right, tested = pt.predict(rules, DATA).tolist(), pt.predict(rules, rows).tolist()
    for faulty in map(ordered, faults(rules, chance)):
        if pt.predict(faulty, DATA).tolist() != right:
            assert pt.predict(faulty, rows).tolist() != tested, f"{rules}\n{faulty}"
