"""Steering a tree, and keeping to a limit"""

from itertools import product

import numpy as np
from measuring import columns, seconds, show
from simulating import TABLES, world
from sklearn.datasets import make_classification

import purtree as pt
from purtree.errors import PurtreeError

SEEDS = range(100, 103)
DRAWS = 20  # Of held-out rows, for each tree.
LEAVES = (None, 8)
LIMIT = 0.6  # Of the overall rate.
SENSITIVITY = 0.8
CONFIDENCES = (0.9, None)


def candidate_times():
    x, y = make_classification(100_000, 30, n_informative=10, flip_y=0.05, random_state=0)
    data = pt.dataset(columns(x, y), "y", event=1)
    trees = {"`cart`, by Gini": pt.cart(data, max_depth=1), "`auto`, by entropy": pt.auto(data, 4)}

    def timed(tree, resamples):
        return seconds(lambda: pt.edit.candidates(tree, [], data, resamples=resamples), 2)

    return ([name, timed(tree, 0), timed(tree, 30)] for name, tree in trees.items())


def one_run(name, leaves, seed, one_draw):
    truth, rng = world(name), np.random.default_rng(seed)
    tree = pt.auto(truth.draw(len(truth.rows), rng), leaves)
    draws = (truth.draw(len(truth.rows), rng) for _ in range(DRAWS))
    return np.mean([one_draw(truth, tree, held_out) for held_out in draws], axis=0)


def rate_draw(truth, tree, held_out):
    """The best cut-off's share of the rows; then for each confidence, a breach and the share."""
    limit = LIMIT * truth.chances.mean()
    rates = pt.predict_proba(tree, truth.rows)[:, tree.classes.index(tree.schema.event)]
    cuts = (rates <= rate for rate in np.unique(rates))
    found = [max((cut.mean() for cut in cuts if truth.chances[cut].mean() <= limit), default=0)]
    for confidence in CONFIDENCES:
        try:
            policy = pt.edit.cut_off(tree, held_out, max_rate=limit, confidence=confidence)
        except PurtreeError:  # It is refused, so nothing is taken.
            found += [False, 0]
        else:
            taken = np.array(pt.predict(policy, truth.rows)) == "approve"
            found += [truth.chances[taken].mean() > limit, taken.mean()]
    return found


def sensitivity_draw(truth, tree, held_out):
    """The same, for the rows that are cleared while enough of the events are found."""
    events = truth.chances / truth.chances.sum()
    rates = pt.predict_proba(tree, truth.rows)[:, tree.classes.index(tree.schema.event)]
    cuts = (rates <= rate for rate in np.unique(rates))
    found = [max((cut.mean() for cut in cuts if events[~cut].sum() >= SENSITIVITY), default=0)]
    for confidence in CONFIDENCES:
        try:
            rule = pt.edit.cut_off(
                tree,
                held_out,
                ("scan", "clear"),
                min_sensitivity=SENSITIVITY,
                confidence=confidence,
            )
        except PurtreeError:
            found += [False, 0]
        else:
            cleared = np.array(pt.predict(rule, truth.rows)) == "clear"
            found += [events[~cleared].sum() < SENSITIVITY, cleared.mean()]
    return found


def summary(runs):
    best, *rest = np.mean(list(runs), axis=0)
    return [f"{share:.0%}" for share in rest / np.tile([1, best], len(CONFIDENCES))]


def limits(goal, one_draw):
    runs = {case: one_run(*case, one_draw) for case in product(TABLES, LEAVES, SEEDS)}
    rows = [[name, *summary(runs[case] for case in runs if case[0] == name)] for name in TABLES]
    for label, leaves in (("All, unpruned", None), ("All, at 8 leaves", 8)):
        rows.append([label, *summary(runs[case] for case in runs if case[1] == leaves)])
    heading = [goal, "Broken at confidence 0.9", "Rows taken", "Broken without", "Rows taken"]
    show(heading, [*rows, ["All", *summary(runs.values())]])


def run():
    show(["Candidates", "Without resamples, s", "With 30, s"], candidate_times())
    limits("A limit on the rate", rate_draw)
    limits("A sensitivity", sensitivity_draw)
