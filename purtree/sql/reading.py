"""A condition as SQL on a column's stored values."""

from collections.abc import Callable, Mapping

from purtree.data.schema import Feature
from purtree.rules.stored_values import StoredColumn
from purtree.sql.columns import SqlColumn
from purtree.sql.dialects import Dialect
from purtree.sql.spelling import as_double
from purtree.sql.terms import term
from purtree.tree.conditions import Condition, IsMissing


def _as_text(column: SqlColumn, dialect: Dialect) -> SqlColumn:
    """A column of codes, such that 2 is spelled 2 or 2.0 whatever its type."""
    if dialect.any_type:
        return SqlColumn(f"CAST({column.sql} AS TEXT)")
    if column.family == "decimal":
        return SqlColumn(as_double(column.sql, dialect), "double")
    return column


def stored_terms(
    features: Mapping[str, Feature],
    columns: Mapping[str, SqlColumn],
    dialect: Dialect,
    *,
    raw: bool,
) -> Callable[[Condition, Feature], str]:
    stored = {name: StoredColumn(feature, raw=raw) for name, feature in features.items()}

    def spell(condition: Condition, feature: Feature) -> str:
        own, column = stored[feature.name], columns[feature.name]
        if own.feature is not feature:
            column = _as_text(column, dialect)

        def sql(part: Condition) -> str:
            return term(part, own.feature, column, dialect)

        main, also, but_not = own.condition(condition)
        text = f"({' OR '.join(map(sql, (main, *also)))})" if also else sql(main)
        if not but_not:
            return text
        other = f"NOT ({' OR '.join(map(sql, but_not))})"
        if main.missing:
            return f"{text} AND ({sql(IsMissing(feature.name))} OR {other})"
        return f"{text} AND {other}"

    return spell
