"""Rules over three small columns, and a grid of rows on which to judge them by brute force."""

import itertools
import operator
import random

import purtree as pt
from support import table

SCHEMA = table(x=[1, 2, 3], z=[1, 2, 3], k=list("pqr"), y=list("abc")).schema
FEATURES = {feature.name: feature for feature in SCHEMA.features}
_NUMBERS = [0, 1, 1.5, 2, 3, None]  # Bounds are 1 and 2, so no stretch is left out.
GRID = [
    {"x": x, "z": z, "k": k} for x, z, k in itertools.product(_NUMBERS, _NUMBERS, [*"pqr", None])
]


def holds(condition, value):
    if value is None:
        return condition.missing
    if not isinstance(condition, pt.Interval):
        return value in getattr(condition, "values", ())
    above = operator.ge if condition.low_closed else operator.gt
    below = operator.le if condition.high_closed else operator.lt
    return above(value, condition.low) and below(value, condition.high)


def meets(conditions, row):
    return all(holds(condition, row[condition.feature]) for condition in conditions)


def rows_in(region):
    return {i for i, row in enumerate(GRID) if meets(region.values(), row)}


def any_condition(chance, name):
    missing = chance.random() < 0.4
    if chance.random() < 0.1:
        return pt.IsMissing(name)
    if name == "k":
        return pt.OneOf(name, tuple(sorted(chance.sample("pqr", chance.randint(1, 3)))), missing)
    closed = chance.random() < 0.5
    shapes = [
        {},
        {"low": chance.choice([1.0, 2.0]), "low_closed": closed},
        {"high": chance.choice([1.0, 2.0]), "high_closed": closed},
        {"low": 1.0, "high": 2.0, "low_closed": closed, "high_closed": chance.random() < 0.5},
        {"low": 1.0, "high": 1.0, "low_closed": True},
    ]
    return pt.Interval(name, missing=missing, **chance.choice(shapes))


def any_region(chance):
    names = chance.sample(list(FEATURES), chance.choice([1, 1, 2, 2, 3]))
    return {name: any_condition(chance, name) for name in names}


def any_tree(seed, learn=pt.cart, size=30):
    """A tree of random labels whose cuts lie between the numbers of the grid."""
    rows = random.Random(seed).sample(GRID, size)
    labels = random.Random(seed).choices("aabc", k=size)
    data = table(**{name: [row[name] for row in rows] for name in FEATURES}, y=labels)
    return learn(data), data


def listed(*rules, match="first", **options):
    """A list of rules, each given as its conclusion and then its conditions."""
    made = [pt.Rule(n, tuple(rule[1:]), rule[0], 0) for n, rule in enumerate(rules, 1)]
    return pt.RuleList(made, SCHEMA, {}, match, "written", **options)
