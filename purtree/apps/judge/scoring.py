"""How well a model answers labelled rows."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from purtree.apps.judge.ranking import (
    against_the_rest,
    buckets_of,
    surprises,
)
from purtree.apps.judge.scores import Score, Sums
from purtree.apps.sources import in_engine, labelled
from purtree.base import checks
from purtree.base.choices import MissingRoute
from purtree.base.errors import OptionError
from purtree.base.values import Floats, Ints, Value
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Schema, event_code, with_event
from purtree.core.rules.checking import checked_rules
from purtree.core.rules.model import class_shares, has_shares
from purtree.core.rules.records import RuleList
from purtree.core.tree.blending import blended_labels, blended_shares
from purtree.core.tree.costs import cost_matrix, losses
from purtree.core.tree.counting import count_nodes, leaves_of
from purtree.core.tree.record import Tree
from purtree.core.tree.stats import Moments, as_matrix, merge, tally
from purtree.formats.tables.conform import conform


class Answered(NamedTuple):
    """Groups of labelled rows: each one's statistics, and the label and rates that it got."""

    classes: Sequence[Value]
    stats: Floats
    labels: Floats
    shares: Floats | None
    absolute: float | None = None


def _rate_sums(groups: Answered, schema: Schema) -> Sums:
    if groups.shares is None:
        return Sums()
    counts, shares = groups.stats, groups.shares
    shares = np.pad(shares, ((0, 0), (0, counts.shape[1] - shares.shape[1])))
    used = np.flatnonzero(shares.any(axis=0) | counts.any(axis=0)).tolist()
    sides = [0, 1] if len(schema.classes) == 2 else used  # A declared class may have no rows.
    if schema.event is None and len(sides) != 2:
        return Sums(surprise=float(surprises(counts, shares).sum()))
    code = sides[1] if schema.event is None else event_code(schema, "score")
    counts, shares = against_the_rest(counts, code), against_the_rest(shares, code)
    return Sums(buckets_of(shares[:, 0], *counts.T), float(surprises(counts, shares).sum()))


def _score(groups: Answered, model: Tree | RuleList, schema: Schema) -> Score:
    classes, stats, labels = groups[:3]
    cost = float(losses(stats, labels, cost_matrix(schema.target, model.costs)).sum())
    size = model.n_leaves if isinstance(model, Tree) else len(model)
    if not classes:
        target = cast(Moments, merge(list(map(Moments, *stats.T.tolist()))))
        return Score(target.weight, cost, size, sums=Sums(absolute=groups.absolute, target=target))
    confusion = np.zeros((len(classes), len(classes)))
    np.add.at(confusion.T, labels.astype(np.intp), stats)
    table, sums = tuple(map(tuple, confusion.tolist())), _rate_sums(groups, schema)
    return Score(
        float(stats.sum()), cost, size, tuple(classes), table, event=schema.event, sums=sums
    )


def _counted(tree: Tree, rows: object) -> Answered:
    """From the counts in the leaves alone: those of training, or an engine's."""
    layout = tree.layout
    classes, stats = (
        (tree.classes, layout.observed)
        if rows is None
        else count_nodes(tree, labelled(rows, tree.schema, tree.tested, "The test set"))
    )
    ends = layout.is_leaf
    return Answered(
        classes, stats[ends], layout.labels[ends], layout.shares[ends] if classes else None
    )


def _answered(model: Tree | RuleList, rows: object, blended: bool) -> Answered:
    data, target = conform(rows, model.schema, model.tested, "The test set"), model.schema.target
    groups: Ints
    if isinstance(model, RuleList):
        groups = model.rules_of(len(data), data.columns)
        labels = np.array([target.encode(rule.conclusion) for rule in model], dtype=np.float64)
        shares = class_shares(model, "score") if has_shares(model) else None
    elif blended:
        groups, answers = np.arange(len(data)), blended_labels(model, len(data), data.columns)
        labels = np.array(list(map(target.encode, answers.tolist())), dtype=np.float64)
        shares = blended_shares(model, len(data), data.columns) if model.classes else None
    else:
        ends, groups = np.unique(leaves_of(model, data), return_inverse=True)
        labels = model.layout.labels[ends]
        shares = model.layout.shares[ends] if model.classes else None
    stats = as_matrix(tally(data.schema.target, data.y, data.weights, groups, len(labels)))
    return Answered(
        data.classes, stats, labels, shares, float(data.weights @ abs(data.y - labels[groups]))
    )


def score(
    model: Tree | RuleList,
    rows: object = None,
    *,
    missing: MissingRoute = "route",
    event: object = None,
) -> Score:
    """The results of a tree or a rule list on labelled rows, or a tree's on its training counts.

    `event` is by default the model's, or else that of the rows.

    >>> import purtree as pt
    >>> result = pt.evaluation.score(pt.cart(pt.examples.cheat_train()), pt.examples.cheat_test())
    >>> result.errors, result.confusion
    (1.0, ((4.0, 1.0), (0.0, 1.0)))
    """
    blended = checks.one_of("missing", missing, ("route", "blend")) == "blend"
    on_counts = isinstance(model, Tree) and not blended and (rows is None or in_engine(rows))
    if not on_counts and (
        not isinstance(model, Tree if blended else Tree | RuleList) or rows is None
    ):
        raise OptionError(
            "score takes a tree, or rows with a rule list; blending needs a tree and rows."
        )
    model = model if isinstance(model, Tree) else checked_rules(model)
    if isinstance(model, RuleList) and model.concludes == "action":
        raise OptionError(
            "These rules conclude actions, which are not right or wrong. See segments."
        )
    groups = _counted(cast(Tree, model), rows) if on_counts else _answered(model, rows, blended)
    return _score(groups, model, event_schema(model.schema, event, rows))


def event_schema(schema: Schema, event: object, rows: object) -> Schema:
    """The schema with the event that was asked for, or its own, or else that of a dataset."""
    if event is None and schema.event is None and isinstance(rows, Dataset):
        event = rows.schema.event
    return with_event(schema, event)
