"""A model's answers as new columns of rows that stay in an engine."""

from typing import Any

from attrs import evolve

from purtree.data.values import as_text
from purtree.export.sql import expression
from purtree.rules.records import RuleList
from purtree.sql.engines import Rows
from purtree.sql.queries import located


def unused(name: str, taken: Any) -> str:
    folded = {other.casefold() for other in taken}
    while name.casefold() in folded:
        name += "_"
    return name


def with_answers(rules: RuleList, rows: Rows, *, probabilities: bool) -> Any:
    """The engine's own kind of table, with a column prediction or a column p_… for each class."""
    types, columns = rows.types(), {}
    for name in rules._tested:
        column, kind = located(rows, types, name)
        columns[name] = rows.form("utc", column) if kind == "moment" else column
    sql = evolve(rows.sql, columns=columns)
    added: dict[str, str] = {}
    for label in rules.schema.classes or [None] if probabilities else [None]:
        name = unused(f"p_{as_text(label)}" if probabilities else "prediction", [*types, *added])
        added[name] = expression(
            rules, sql, "probability" if probabilities else "prediction", label
        )
    return rows.select("*", *(f"{case} AS {rows.sql.name(n)}" for n, case in added.items())).native
