"""A policy is a tree whose leaves have actions."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np
from attrs import evolve
from toolz import valfilter

from purtree.apps.judge.event_rates import Payoffs
from purtree.apps.judge.provenance import are_training_rows, is_too_alike
from purtree.apps.judge.totals import Cutoff, cutoffs
from purtree.apps.steer.edits import replaced
from purtree.base import checks
from purtree.base.errors import DataError, OptionError, warn
from purtree.base.remedies import remedy
from purtree.base.values import TOLERANCE, as_text
from purtree.core.rules.model import for_event
from purtree.core.tree.nodes import Leaf, Node, with_children
from purtree.core.tree.phrases import path_text
from purtree.core.tree.policy import leaves_under, with_actions
from purtree.core.tree.record import PathLike, Step, Tree, require_tree
from purtree.core.tree.traversal import fold


def _word(what: str, given: object) -> str:
    if not isinstance(given, str | int) or not (text := as_text(given).strip()):
        raise OptionError(f"{what} must be some text, not {checks.short(given)}.")
    return text


def _require_unused(tree: Tree, name: str, leaves: Sequence[int]) -> None:
    layout = tree.layout
    for leaf in layout.names.keys() - set(leaves):
        if layout.names[leaf] == name:
            raise OptionError(
                f"The leaf at {path_text(layout.paths[leaf])} has the name {name!r} already."
            )


def assign(tree: Tree, path: PathLike, action: object = None, *, name: str | None = None) -> Tree:
    """The tree in which the leaf at the path, or every leaf under it, takes this action or name.

    An action that is no class makes the tree a policy. Its other leaves keep their answers.

    To set the number that a regression's leaf predicts, use `relabel`.

    >>> import purtree as pt
    >>> tree = pt.edit.assign(pt.from_counts([(9, 1), (3, 2)]), [1], "refer", name="R07")
    >>> [(rule.conclusion, rule.name) for rule in pt.to_rules(tree)]
    [('0', None), ('refer', 'R07')]
    """
    path = require_tree(tree, "assign").site(path).path
    leaves = leaves_under(tree, tree.index_of(path))
    if action is None and name is None:
        raise OptionError("assign needs an action, or a name.")
    if name is not None:
        _require_unused(tree, name := _word("A name", name), leaves)
    target = tree.schema.target
    label = target.decode(target.encode(action)) if tree.classes else None
    if action is not None and (tree.actions or label is None):
        require_tree(tree, "A policy", classification=True)
        action = _word("An action", action)
        step = Step("assign", (("path", tuple(map(int, path))), ("to", action)))
        names = None if name is None else dict.fromkeys(leaves, name)
        return with_actions(tree, dict.fromkeys(leaves, action), step, names=names)

    def combine(node: Node, children: tuple[Node, ...]) -> Node:
        if not isinstance(node, Leaf):
            return with_children(node, children)
        return evolve(node, label=node.label if label is None else label, name=name or node.name)

    settings = {} if label is None else {"to": label}
    return replaced(
        tree, path, fold(combine, tree.at(path)), "assign" if settings else "name", **settings
    )


def _surest(lines: Sequence[Cutoff], limit: float) -> int:
    """The position of the cut-off most likely to pass, if the model's own rates came true."""
    rows = np.array([line.rows for line in lines])
    events = np.cumsum(np.diff(rows, prepend=0) * [line.predicted for line in lines])
    return int(np.argmax((limit * rows - events) / np.sqrt(rows)))


def _unmet(lines: Sequence[Cutoff], max_rate: float, confidence: float | None) -> str:
    refusal = f"No cut-off keeps the rate within {max_rate:.2%}"
    if confidence is None:
        lowest = min(line.rate for line in lines)
        return f"{refusal}. The lowest limit that one meets is {lowest:.2%}."
    bound = lines[_surest(lines, max_rate)].high
    return f"{refusal} with a confidence of {confidence:g}. The surest has the bound {bound:.2%}."


def _within(lines: Sequence[Cutoff], max_rate: float, confidence: float | None) -> list[Cutoff]:
    """The cut-offs that keep to a limit.

    Of many bounds, one might pass by luck. So they are tried in an order that the outcomes do not
    affect, up to the first that fails. The confidence then holds for all at once.
    """
    limit = max_rate + TOLERANCE
    if confidence is None:
        passing = [line for line in lines if line.rate <= limit]
    else:
        tried = lines[_surest(lines, limit) :]
        passing = list(takewhile(lambda line: (line.high or 1) <= limit, tried))
    if not passing:
        raise DataError(_unmet(lines, max_rate, confidence))
    return passing


def _chosen(
    lines: Sequence[Cutoff], share: float | None, max_rate: float | None, confidence: float | None
) -> Cutoff | None:
    """Of the cut-offs within the limits, the widest, or that with the most profit."""
    lines = [line for line in lines if line.rows]
    if share is not None:
        least, lines = lines[0].share, [line for line in lines if line.share <= share + TOLERANCE]
        if not lines:
            raise DataError(
                f"No cut-off takes as little as {share:.1%}. The first takes {least:.1%}."
            )
    if max_rate is not None:
        lines = _within(lines, max_rate, confidence)
    if lines[0].profit is None:
        return lines[-1]
    best = max(lines, key=lambda line: line.profit or 0)
    if (best.profit or 0) < 0:
        warn("Every cut-off within the limits makes a loss, so the policy takes no row.")
        return None
    return best


def _require_unseen(tree: Tree, rows: object) -> None:
    if rows is None or are_training_rows(tree, rows, repeated=False):
        raise OptionError(
            "A confidence needs rows that did not choose the tree, not its training rows. "
            f"Hold some out, as {remedy('evaluation.train_test_split')} does."
        )
    if is_too_alike(tree, rows):
        warn(
            "These rows are closer to the training counts than new rows would be. If they include "
            "training rows, the confidence does not hold."
        )


def cut_off(
    tree: Tree,
    rows: object = None,
    actions: Sequence[object] = ("approve", "decline"),
    *,
    share: float | None = None,
    max_rate: float | None = None,
    confidence: float | None = None,
    payoffs: Payoffs | None = None,
    amount: str | None = None,
    highest_first: bool = False,
    event: object = None,
) -> Tree:
    """The policy whose segments take the first action up to a cut-off, and the second beyond it.

    It takes as many as fit within a `share` of the rows and a `max_rate` of the event, or with
    `payoffs` those that give the most profit. With a `confidence`, the limit holds for the true
    rate, by Wilson's one-sided bound; that needs `rows` that did not choose the tree. The other
    options are those of `evaluation.cutoffs`.

    Prefer this for two actions. `decide.best_actions` chooses among any number, by payoffs alone.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(76, 4), (14, 6)], classes=["good", "bad"])
    >>> policy = pt.edit.cut_off(tree, max_rate=0.06, event="bad")
    >>> policy.prediction([0]), policy.prediction([1])
    ('approve', 'decline')
    """
    require_tree(tree, "cut_off", classification=True)
    pair = [_word("An action", action) for action in checks.names(actions)]  # type: ignore[arg-type]
    if len(set(pair)) != 2 or len(pair) != 2:
        raise OptionError(
            "cut_off needs two actions: for the rows that are taken, and for the rest."
        )
    if share is None and max_rate is None and payoffs is None:
        raise OptionError("cut_off needs a share, a max_rate or payoffs to choose by.")
    limits = {"share": share, "max_rate": max_rate, "confidence": confidence}
    limits = {key: checks.number(key, own, 0, 1) for key, own in limits.items() if own is not None}
    if confidence is not None and (max_rate is None or not 0.5 < confidence < 1):
        raise OptionError("A confidence is for max_rate, and lies between 0.5 and 1.")
    # The top of a two-sided interval at this level is the one-sided bound.
    level = 0.95 if confidence is None else 2 * confidence - 1
    options = {"amount": amount, "payoffs": payoffs, "highest_first": highest_first, "event": event}
    lines = cutoffs(tree, rows, confidence=level, **options)  # type: ignore[arg-type]
    if confidence is not None:
        _require_unseen(tree, rows)
    line = _chosen(lines, share, max_rate, confidence)
    ends = tree.layout.rule_leaves.tolist()
    reached = lines[: lines.index(line) + 1] if line else ()
    taken = [ends[number - 1] for each in reached for number in each.added]
    given = dict.fromkeys(leaves_under(tree, 0), pair[1]) | dict.fromkeys(taken, pair[0])
    is_validated = lines.basis == "other rows"
    marks = {"by_profit": payoffs is not None, "validation": is_validated}
    step = Step("cut_off", (("to", pair[0]), *limits.items(), *valfilter(bool, marks).items()))
    rated = lines.rules.schema.event
    return with_actions(tree if rated == tree.event else for_event(tree, rated), given, step, pair)
