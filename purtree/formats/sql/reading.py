"""A condition as SQL on a column's stored values."""

from collections.abc import Callable, Mapping

from attrs import evolve

from purtree.core.data.profiles import Profile
from purtree.core.data.schema import Feature
from purtree.core.tree.conditions import Condition, IsMissing
from purtree.formats.sql.columns import SqlColumn
from purtree.formats.sql.dialects import Dialect
from purtree.formats.sql.spelling import as_double
from purtree.formats.sql.terms import term
from purtree.formats.stored_values import StoredColumn


def _as_text(column: SqlColumn, dialect: Dialect) -> SqlColumn:
    """A column of codes, such that 2 is spelled 2 or 2.0 whatever its type."""
    if dialect.any_type:
        return SqlColumn(f"CAST({column.sql} AS TEXT)")
    if column.family == "decimal":
        return SqlColumn(as_double(column.sql, dialect), "double")
    return column


def _is_no_flag(feature: Feature, profile: Profile | None) -> bool:
    """Whether training showed a number other than 0 and 1, so the column holds no truth values."""
    if feature.kind != "numeric" or profile is None:
        return False
    return any(mark not in (0, 1) for mark in profile.marks) or (
        1 in profile.marks and profile.counts[-2] > 0
    )


def stored_terms(
    features: Mapping[str, Feature],
    profiles: Mapping[str, Profile],
    columns: Mapping[str, SqlColumn],
    dialect: Dialect,
    *,
    raw: bool,
) -> Callable[[Condition, Feature], str]:
    stored = {name: StoredColumn(feature, raw=raw) for name, feature in features.items()}
    numbers = {name for name, own in features.items() if _is_no_flag(own, profiles.get(name))}
    without_flags = evolve(dialect, flag="")

    def spell(condition: Condition, feature: Feature) -> str:
        own, column = stored[feature.name], columns[feature.name]
        if own.feature is not feature:
            column = _as_text(column, dialect)
        is_number = own.feature is feature and feature.name in numbers

        def sql(part: Condition) -> str:
            return term(part, own.feature, column, without_flags if is_number else dialect)

        main, also, but_not = own.condition(condition)
        text = f"({' OR '.join(map(sql, (main, *also)))})" if also else sql(main)
        if not but_not:
            return text
        other = f"NOT ({' OR '.join(map(sql, but_not))})"
        if main.missing:
            return f"{text} AND ({sql(IsMissing(feature.name))} OR {other})"
        return f"{text} AND {other}"

    return spell
