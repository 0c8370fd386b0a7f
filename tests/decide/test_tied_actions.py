"""Of actions that are worth the same, the first is chosen."""

import purtree as pt
from purtree import decide


def test_payoffs_that_cancel_still_tie():
    payoffs = {"wait": {0: 0, 1: 0}, "act": {0: 0.9, 1: -0.3}}
    for order in (payoffs, dict(reversed(payoffs.items()))):
        assert decide.best_actions(pt.from_counts((1, 3)), order)[0].conclusion == next(iter(order))
