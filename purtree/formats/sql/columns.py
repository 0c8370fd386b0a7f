"""The database's columns that stand for a model's features: their names and their types."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from toolz import groupby

from purtree.base import checks
from purtree.base.checks import require_name, unused
from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.core.data.schema import Feature, Schema
from purtree.formats.sql.dialects import Dialect
from purtree.formats.sql.spelling import name_sql

Family: TypeAlias = Literal[
    "text", "truth", "bit", "integer", "decimal", "money", "narrow", "double",
    "day", "naive", "zoned", "local", "clock",
]  # fmt: skip
Names: TypeAlias = Mapping[str, str] | Literal["lower", "upper"] | None

# The families of SQL's types. The first that fits the start of a type's name is its family.
_FAMILIES: Mapping[Family, str] = {
    "zoned": r"(timestamp|datetime)(.* with (local )?time zone|_?l?tz|offset|.*'.+')",
    "local": r"local timestamp",  # A moment that is shown without its zone, in the connection's.
    "naive": r"timestamp|(small)?datetime",
    "day": r"date",
    "clock": r"time(?!tz|.* with time zone)",
    "truth": r"bool",
    "bit": r"bit(\(1\))?$",
    "integer": r"u?(byte|tiny|small|medium|big|huge)?(int(eger|\d*)\b|serial)|long$|year$",
    "decimal": r"(big)?(dec|num)",
    "money": r"(small)?money",
    "double": r"double|float|real|binary_double",
    "text": r"n?(var)?char|(tiny|medium|long|ci|n)?text|(fixed)?string|bpchar|enum|uuid|user-def"
    r"|inet|cidr|macaddr|set\b",
}
_PADDED = re.compile(r"(n?char(acter)?|bpchar) ?\(", re.IGNORECASE)
_SUITABLE: Mapping[str, Collection[Family]] = {
    "numeric": ("truth", "bit", "integer", "decimal", "money", "narrow", "double"),
    "date": ("day", "naive", "zoned", "local"),
    "timestamp": ("day", "naive", "zoned", "local"),
    "time": ("clock",),
}
_FOR_CATEGORIES: Collection[Family] = ("text", *_SUITABLE["numeric"])


class SqlColumn(NamedTuple):
    """A column as SQL, and the family of its type if that is known."""

    sql: str
    family: Family | None = None


def family_of(declared: str, dialect: Dialect) -> Family:
    name = re.sub(r"(nullable|lowcardinality)\(", "", " ".join(str(declared).lower().split()))
    name = dict(dialect.own_types).get(re.sub(r"\(\d+\)", "", name), name)
    if dialect.narrow and re.match(rf"({dialect.narrow})\b|float\((1?\d|2[0-4])\)", name):
        wide = re.match(r"float\((2[5-9]|[3-9]\d)\)", name)
        return "double" if wide else "narrow"
    for family, pattern in _FAMILIES.items():
        if re.match(pattern, name):
            return family
    raise OptionError(
        f"{declared!r} is no type that purtree can compare with. Give a type such as text, enum, "
        "boolean, integer, numeric, real, double precision, date, timestamp or timestamptz."
    )


def _by_feature(option: str, given: object, schema: Schema) -> dict[str, str]:
    if not isinstance(given, Mapping):
        raise OptionError(f"{option} must be a dict by column, not {checks.short(given)}.")
    known = [*schema.positions, schema.target.name]
    return {require_name(name, known, f"column in {option}="): str(v) for name, v in given.items()}


def _names(schema: Schema, names: Names) -> dict[str, str]:
    if isinstance(names, str):
        checks.one_of("columns, if not a dict,", names, ("lower", "upper"))
        return {n: n.lower() if names == "lower" else n.upper() for n in schema.positions}
    return {name: name for name in schema.positions} | _by_feature("columns", names or {}, schema)


def sql_columns(
    schema: Schema,
    tested: Collection[str],
    dialect: Dialect,
    names: Names,
    types: Mapping[str, str] | None,
) -> dict[str, SqlColumn]:
    """The column of each tested feature. One that cannot give exact answers is refused."""
    own = _names(schema, names)
    declared = _by_feature("types", types or {}, schema)

    def as_seen(feature: str) -> bytes:
        name = own[feature].lower() if dialect.folds_names else own[feature]
        return name.encode(errors="replace")[: dialect.name_bytes]

    for alike in groupby(as_seen, schema.positions).values():
        if len(alike) > 1 and any(name in tested for name in alike):
            raise OptionError(
                f"In {dialect.spelling}, {checks.listing(alike)} would be one column. Give the "
                f"names that they have there with {remedy('columns')}."
            )
    return {
        name: _column(
            schema.feature(name), name_sql(own[name], dialect), declared.get(name), dialect
        )
        for name in tested
    }


def _reads_text(kind: str, dialect: Dialect) -> bool:
    """Whether numbers or times of this kind are compared rightly where they are held as text."""
    if kind == "numeric":
        return bool(dialect.number)
    return ("clock" if kind == "time" else "naive") in dialect.times_as_text


def _column(feature: Feature, sql: str, declared: str | None, dialect: Dialect) -> SqlColumn:
    if declared is None:
        return SqlColumn(sql)
    family = family_of(declared, dialect)
    suitable = family in _SUITABLE.get(feature.kind, _FOR_CATEGORIES)
    if not suitable and not (family == "text" and _reads_text(feature.kind, dialect)):
        raise OptionError(
            f"The model's column {feature.name!r} is {feature.kind}, so comparing a column of type "
            f"{declared} would not be exact. Cast it in a view."
        )
    trimmed = _PADDED.match(declared) and not keeps_padding(feature)
    return SqlColumn(f"RTRIM({sql})" if trimmed else sql, family)


def keeps_padding(feature: Feature) -> bool:
    return any(str(category).endswith(" ") for category in feature.categories)


def table_alias(columns: Iterable[SqlColumn]) -> str:
    """A name for the table that no column has, since in BigQuery it would hide that column."""
    return unused("t", [column.sql[1:-1] for column in columns])
