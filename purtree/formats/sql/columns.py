"""The database's columns that stand for a model's features: their names and their types."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from toolz import groupby

from purtree.base import checks
from purtree.base.checks import require_name, unused
from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.core.data.notation import SECONDS
from purtree.core.data.schema import Feature, Schema
from purtree.formats.sql.dialects import Dialect
from purtree.formats.sql.spelling import name_sql

Family: TypeAlias = Literal[
    "text", "truth", "bit", "integer", "decimal", "money", "narrow", "double",
    "day", "naive", "zoned", "local", "clock", "span",
]  # fmt: skip
Names: TypeAlias = Mapping[str, str] | Literal["lower", "upper"] | None

# The families of SQL's types. The first that fits the start of a type's name is its family.
_FAMILIES: Mapping[Family, str] = {
    "zoned": r"(timestamp|datetime)(.* with (local )?time zone|_?l?tz|offset|.*'.+')",
    "local": r"local timestamp",  # A moment that is shown without its zone, in the connection's.
    "naive": r"timestamp|(small)?datetime",
    "day": r"date",
    "clock": r"time(?!tz|.* with time zone)",
    "span": r"interval",
    "truth": r"bool",
    "bit": r"bit(\(1\))?$",
    "integer": r"u?(byte|tiny|small|medium|big|huge)?(int(eger|\d*)\b|serial)|long$|year$",
    "decimal": r"(big)?(dec|num)",
    "money": r"(small)?money",
    "double": r"double|float|real|binary_double",
    "text": r"n?(var)?char|(tiny|medium|long|ci|n)?text|(fixed)?string|bpchar|enum|uuid|user-def"
    r"|inet|cidr|macaddr|set\b",
}
DURATIONS = {SECONDS: 1, "days": 86_400}  # Units, in seconds.
_SUITABLE: Mapping[str, Collection[Family]] = {
    "numeric": ("truth", "bit", "integer", "decimal", "money", "narrow", "double"),
    "date": ("day", "naive", "zoned", "local"),
    "timestamp": ("day", "naive", "zoned", "local"),
    "time": ("clock",),
}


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


def _column(feature: Feature, sql: str, declared: str | None, dialect: Dialect) -> SqlColumn:
    if declared is None:
        return SqlColumn(sql)
    family = family_of(declared, dialect)
    is_span = family in ("span", "clock") and feature.notation.unit in DURATIONS
    if is_span and dialect.duration:
        return SqlColumn(sql)
    form = "clock" if feature.kind == "time" else "naive"
    reads_text = not feature.is_temporal or form in dialect.times_as_text
    suitable = _SUITABLE.get(feature.kind, _SUITABLE["numeric"])
    if not (reads_text if family == "text" else family in suitable):
        raise OptionError(
            f"The model's column {feature.name!r} is {feature.kind}, so comparing a column of type "
            f"{declared} would not be exact. Cast it in a view."
        )
    return SqlColumn(sql, family)


def require_readable(
    features: Iterable[Feature], columns: Mapping[str, SqlColumn], dialect: Dialect
) -> None:
    """Refuse columns that may hold numbers or times as text which the database would misread."""
    unread = {
        feature.name: feature
        for feature in features
        if columns[feature.name].family in (None, "text")
        and feature.notation.sample
        and not re.fullmatch(dialect.reads, feature.notation.sample)
    }
    if unread:
        looks = ", ".join(f"{name!r} as {f.notation.sample!r}" for name, f in unread.items())
        types = {name: _usual_type(feature) for name, feature in unread.items()}
        raise OptionError(
            f"Training had {looks}, which {dialect.spelling} cannot read from text. If the table "
            f"holds numbers or times there, say so with {remedy('types', types)}. Otherwise "
            "convert the text in a view first."
        )


def _usual_type(feature: Feature) -> str:
    if feature.kind == "numeric":
        return "double"
    return "timestamptz" if feature.notation.zoned else feature.kind


def is_zoned(feature: Feature, column: SqlColumn) -> bool:
    follows_model = column.family in (None, "text", "local")
    return feature.notation.zoned if follows_model else column.family == "zoned"


def table_alias(columns: Iterable[SqlColumn]) -> str:
    """A name for the table that no column has, since in BigQuery it would hide that column."""
    return unused("t", [column.sql[1:-1] for column in columns])
