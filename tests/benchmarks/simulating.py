"""Tables whose true rates are known: real rows, with labels drawn from a logistic model of them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from attrs import evolve
from measuring import reference, reference_path
from sklearn.linear_model import LogisticRegression

import purtree as pt

TABLES = ["credit-g", "diabetes", "breast-cancer", "titanic", "lending-club", "adult"]
_FILES = {
    "titanic": {"target": "Survived", "ignore": ["PassengerId", "Name", "Ticket", "Cabin"]},
    "lending-club": {"target": "Class"},
}


class World(NamedTuple):
    """The rows that can be drawn, and each one's true chance of the event."""

    rows: pt.Dataset
    chances: np.ndarray

    def draw(self, size, rng, chances=None):
        picked = rng.integers(len(self.rows), size=size)
        is_event = rng.random(size) < (self.chances if chances is None else chances)[picked]
        code = self.rows.classes.index(self.rows.schema.event)
        return evolve(self.rows.take(picked), y=np.where(is_event, code, 1.0 - code))

    def rule_of_rows(self, tree):
        """The number of the rule that each row meets."""
        numbers = np.zeros(len(self.rows), int)
        for scored in pt.evaluation.score_rules(pt.to_rules(tree), self.rows):
            numbers[list(scored.rows)] = scored.rule.number
        return numbers


def _design(data):
    for feature, values in zip(data.schema.features, data.values, strict=True):
        yield np.isnan(values)
        if feature.is_discrete:
            yield from (values == code for code in range(len(feature.categories)))
        else:
            yield np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1))


@cache
def world(name):
    if name in _FILES:
        data = pt.dataset(reference_path(f"{name}.csv"), **_FILES[name])
    else:
        data = reference(name)[0]
    code = int(data.y.mean() < 0.5)
    design = np.column_stack(list(_design(data))).astype(float)
    fitted = LogisticRegression(max_iter=2000).fit(design, data.y == code)
    rated = evolve(data, schema=evolve(data.schema, event=data.classes[code]))
    return World(rated, fitted.predict_proba(design)[:, 1])
