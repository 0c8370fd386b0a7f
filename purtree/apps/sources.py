"""Opening whatever a user gives as labelled rows. The core takes only what is opened here."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from attrs import evolve

from purtree.apps.engines.batches import require_readable
from purtree.apps.engines.labelled import Labelled
from purtree.apps.engines.relations import as_relation
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Schema
from purtree.core.rules.model import Model
from purtree.core.tree.counting import Counting, Source
from purtree.formats.tables.build import open_table
from purtree.formats.tables.conform import Unread, conform


def in_engine(rows: object) -> Counting | None:
    """The rows as an engine counts them, or None if they are anywhere else."""
    if isinstance(rows, Dataset):
        return None
    if relation := as_relation(rows):
        return Labelled(relation)
    return rows if isinstance(rows, Counting) else None


def opened(rows: object) -> Source:
    if (counting := in_engine(rows)) is not None:
        return counting
    return rows if isinstance(rows, Unread) else Unread(rows)


def reusable(rows: object, target: str) -> object:
    """Rows for a function that reads them several times. Each column is converted only once."""
    if rows is None or isinstance(rows, Dataset) or in_engine(rows) is not None:
        return rows
    table = open_table(rows, {}, [target])
    return evolve(table, column=cache(table.column))


def labelled(
    rows: object, schema: Schema, needed: Collection[str], what: str, reader: Model | None = None
) -> Dataset | Counting:
    """Rows that are ready to be counted under a model, as often as need be."""
    source = opened(rows)
    if isinstance(source, Unread):
        return conform(source.rows, schema, needed, what, reader=reader)
    if reader is not None and isinstance(source, Labelled):
        require_readable(reader, source.rows)
    return source.under(schema, needed, what)


def with_opened_rows(options: Mapping[str, object]) -> dict[str, Any]:
    """Options for growing, with their validation rows opened."""
    rows = options.get("validation")
    return dict(options) if rows is None else {**options, "validation": opened(rows)}
