"""Accuracy for size"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from measuring import j48, reference, reference_path, show

import purtree as pt
from purtree.evaluation import compare_pruners, cross_validate

PEERS = {"sklearn_ccp": "scikit-learn, alpha tuned", "c50": "C5.0", "rpart": "rpart", "j48": "J48"}
LEARNERS = {
    "`auto`": pt.auto,
    "`auto(max_leaves=10)`": partial(pt.auto, max_leaves=10),
    "Pruned C4.5": j48,
    "`shorten` of that": lambda data: pt.shorten(j48(data)),
    "`generalize` of that": lambda data: pt.generalize(j48(data), data),
}


def scores(name):
    """Each method's accuracy and size on the stored folds of one set."""
    data, stored = reference(name)
    found = {title: cross_validate(f, data, stored["folds"]) for title, f in LEARNERS.items()}
    for recipe in (pt.c45, pt.cart):
        compared = compare_pruners(data, recipe, stored["folds"])
        found |= {(recipe.__name__, pruner): score for pruner, score in compared.items()}
    sizes = stored["cv_leaves"] | stored["cv_nonempty_leaves"]
    theirs = {title: (stored["cv_accuracy"][peer], sizes[peer]) for peer, title in PEERS.items()}
    return {title: (score.accuracy, score.n_leaves) for title, score in found.items()} | theirs


def cell(accuracy, size):
    return f"{100 * accuracy:.2f}% / {size:.1f}"


def run():
    names = sorted(path.name.split(".")[0] for path in reference_path("").glob("*.j48.txt"))
    with ProcessPoolExecutor() as pool:
        found = list(pool.map(scores, names))
    means = {key: cell(*np.mean([each[key] for each in found], axis=0)) for key in found[0]}
    titles = [*list(LEARNERS)[:2], *PEERS.values()]
    rows = [
        [name, *(cell(*each[t]) for t in titles)] for name, each in zip(names, found, strict=True)
    ]
    show(["Set", *titles], [*rows, ["Mean", *(means[title] for title in titles)]])
    pruners = ["none", "rep", "pep", "mep", "ebp", "ccp"]
    rows = [[recipe, *(means[recipe, p] for p in pruners)] for recipe in ("c45", "cart")]
    show(["Mean", *pruners], rows)
    show(list(LEARNERS)[2:], [[means[title] for title in list(LEARNERS)[2:]]])
