"""Opening the rows that a user gives, and counting a model's rules on them."""

import numpy as np
from attrs import evolve

from purtree.apps.engines.labelled import Labelled
from purtree.apps.sources import in_engine, labelled
from purtree.base import checks
from purtree.base.checks import find_name
from purtree.base.errors import DataError, OptionError, note
from purtree.base.remedies import remedy
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature, Schema, event_code, with_event
from purtree.core.rules.ledger import Ledger, ledger_of, training_ledger
from purtree.core.rules.model import Model
from purtree.core.rules.records import RuleList
from purtree.core.tree.record import Tree
from purtree.formats.tables.conform import conform


def event_schema(schema: Schema, event: object, rows: object) -> Schema:
    """The schema with the event that was asked for, or its own, or else that of a dataset."""
    if event is None and schema.event is None and isinstance(rows, Dataset):
        event = rows.schema.event
    return with_event(schema, event)


def counted_event(data: Dataset) -> int | None:
    """The position of the event among the classes, if there is one and some outcomes are known."""
    if not data.classes or np.isnan(data.y).all():
        return None
    try:
        return event_code(data.schema, "Counting events")
    except OptionError as advice:
        note(advice.message)
        return None


def _unseen(name: str, schema: Schema) -> Feature:
    """A column of numbers that the model lacks, read as all its own columns were."""
    notations = [feature.notation for feature in (schema.target, *schema.features)]
    words = set.intersection(*(set(own.missing_values) for own in notations))
    marks = {(own.decimal, own.thousands) for own in notations if own.decimal}
    decimal, thousands = marks.pop() if len(marks) == 1 else (None, None)
    shared = Notation(missing_values=tuple(sorted(words)), decimal=decimal, thousands=thousands)
    return Feature(name, notation=shared)


def _with_amounts(source: object, model: Model, name: str) -> tuple[Dataset, Floats]:
    """Labelled rows, and the amount of each."""
    if in_engine(source) is not None:
        raise OptionError(f"{remedy('amount')} needs the rows in memory, and not in an engine.")
    schema = model.schema
    known = find_name(checks.instance("amount", name, str), list(schema.positions))
    if known is None:
        schema = evolve(schema, features=schema.features.append(_unseen(known := name, schema)))
    elif schema.feature(known).kind != "numeric":
        raise OptionError(f"The amount must be a column of numbers, and {known!r} is not.")
    data = conform(
        source, schema, list(dict.fromkeys([*model.tested, known])), "The table", reader=model
    )
    amounts = data.values[schema.positions[known]]
    faults = {"missing": np.isnan(amounts), "negative": amounts < 0, "infinite": np.isinf(amounts)}
    for fault, rows in faults.items():
        if rows.any():
            raise DataError(
                f"The amount, {known!r}, is {fault} in {rows.sum():,} of the {len(data):,} rows, "
                f"first in labelled row {rows.argmax() + 1:,}. Mend them, or leave them out."
            )
    return data, amounts


def whole_rules(model: Model, user: str) -> RuleList:
    """The rules of a model that answers for every row."""
    if not isinstance(model, Tree | RuleList):
        raise OptionError(f"{user} takes a tree or a rule list, not {type(model).__name__}.")
    rules = model.rule_list
    rules.by_priority(user)
    return rules


def open_ledger(
    model: Model, rows: object, user: str, amount: str | None = None, what: str = "The table"
) -> Ledger:
    """Of some labelled rows, or without any of the training counts."""
    rules = whole_rules(model, user)
    if rows is None:
        if amount is not None:
            raise OptionError(f"{user} needs rows here, since a model keeps no amounts.")
        if (trained := training_ledger(rules)) is None:
            raise OptionError(f"These rules have no counts of their own, so {user} needs rows.")
        return trained
    if amount is not None:
        return ledger_of(model, *_with_amounts(rows, model, amount))
    return ledger_of(model, labelled(rows, model.schema, model.tested, what, model))


def sized_ledger(model: Model, rows: object, user: str, amount: str | None = None) -> Ledger:
    """A ledger for intervals, which an engine cannot give for rows in groups."""
    groups, remote = model.schema.sampling.groups, in_engine(rows)
    if groups and isinstance(remote, Labelled) and remote.has(groups):
        raise OptionError(f"{user} needs the rows in memory, to count their groups in {groups!r}.")
    return open_ledger(model, rows, user, amount)
