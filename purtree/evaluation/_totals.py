"""What a model does: the rows that get each of its answers."""

import math
from typing import NamedTuple

import numpy as np
from toolz import groupby

from purtree.data.values import Answer, Floats
from purtree.evaluation._segments import ratio
from purtree.rules.records import RuleList


class Total(NamedTuple):
    action: Answer
    rows: float
    share: float
    events: float
    rate: float


def totals_of(rules: RuleList, counts: Floats) -> list[Total]:
    """From each rule's counts of the outcome. The highest rate, or else share, comes first."""
    outcome, event = rules._labelled.target, rules.schema.event
    sizes = counts.sum(axis=1) if outcome.is_discrete else counts[:, 0]
    hits = np.full(len(rules), math.nan) if event is None else counts[:, outcome.codes[event]]
    totals = []
    for action, places in groupby(lambda i: rules[i].conclusion, range(len(rules))).items():
        rows, events = float(sizes[places].sum()), float(hits[places].sum())
        share = ratio(rows, float(sizes.sum()))
        totals.append(Total(action, rows, share, events, ratio(events, rows)))
    return sorted(totals, key=lambda total: (-np.nan_to_num(total.rate), -total.rows))
