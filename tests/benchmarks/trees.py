"""Pruning, exporting and rolling back large trees"""

from attrs import evolve
from measuring import columns, generated, seconds, show
from sklearn.tree import DecisionTreeClassifier

import purtree as pt
from purtree import decide, export, prune

ACTIONS = {
    "`pessimistic`": prune.pessimistic(),
    "`minimum_error`": prune.minimum_error(),
    "`error_based`": prune.error_based(),
    "`cost_complexity`": prune.cost_complexity(1e-5),
    "`collapse`": prune.collapse(),
    "`max_depth`": prune.max_depth(8),
    "`max_leaves`": prune.max_leaves(100),
    "`cost_complexity_path`": prune.cost_complexity_path,
    "`to_text`": export.to_text,
    "`to_sql`": export.to_sql,
}


def decisions(levels):
    """Decisions and chances by turns, ten branches each."""
    node = decide.Outcome(1)
    for level in range(levels):
        kind, chance = (decide.Chance, "0.1") if level % 2 else (decide.Decision, None)
        branches = [decide.Branch(str(i), node, amount=i, probability=chance) for i in range(10)]
        node = kind(f"level {level}", branches)
    return node


def run():
    tables = [generated(rows) for rows in (250_000, 2_700_000)]
    trees = [pt.cart(pt.dataset(columns(x, y), "y")) for x, y in tables]
    # A fresh record has none of the tables that an earlier call worked out and kept. It is
    # marked as a grown tree is; one that is built by hand would first be checked.
    rows = [
        (name, *(seconds(lambda f=action, t=tree: f(evolve(t)), 2) for tree in trees))
        for name, action in ACTIONS.items()
    ]
    peer = seconds(lambda: DecisionTreeClassifier().fit(*tables[0]), 1)
    sizes = [f"{tree.n_leaves:,} leaves, s" for tree in trees]
    show(["", *sizes], [*rows, ("scikit-learn growing the tree", peer, "")])
    times = [seconds(lambda n=levels: decide.solve(decisions(n)), 2) for levels in (4, 5)]
    show(["Rolling back 11,111 nodes, s", "111,111 nodes, s"], [times])
