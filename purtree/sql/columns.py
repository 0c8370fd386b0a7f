"""The database's columns that stand for a model's features: their names and their types."""

import re
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple, TypeAlias

from toolz import groupby

from purtree import _checks
from purtree.data.schema import Schema, require_name
from purtree.errors import OptionError
from purtree.sql.dialects import Dialect
from purtree.sql.spelling import name_sql

Family: TypeAlias = Literal[
    "text", "truth", "integer", "decimal", "narrow", "double", "day", "naive", "zoned", "clock"
]
Names: TypeAlias = Mapping[str, str] | Literal["lower", "upper"] | None

# The families of SQL's types. The first that fits the start of a type's name is its family.
_FAMILIES: Mapping[Family, str] = {
    "zoned": r"(timestamp|datetime)(.* with (local )?time zone|_?l?tz|offset|.*'.+')",
    "naive": r"timestamp|(small)?datetime",
    "day": r"date",
    "clock": r"time(?!tz|.* with time zone)",
    "truth": r"bool|bit$",
    "integer": r"u?(byte|tiny|small|medium|big|huge)?(int(eger|\d*)\b|serial)|long$|bit\(1\)",
    "decimal": r"(big)?(dec|num)|(small)?money",
    "double": r"double|float|real|binary_double",
    "text": r"n?(var)?char|(tiny|medium|long|ci|n)?text|(fixed)?string|bpchar|enum|uuid|user-def",
}
_SUITABLE: Mapping[str, Collection[Family]] = {
    "numeric": ("truth", "integer", "decimal", "narrow", "double"),
    "date": ("day", "naive", "zoned"),
    "timestamp": ("day", "naive", "zoned"),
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
        raise OptionError(f"{option} must be a dict by column, not {_checks.short(given)}.")
    known = [*schema.positions, schema.target.name]
    return {require_name(name, known, f"column in {option}="): str(v) for name, v in given.items()}


def _names(schema: Schema, names: Names) -> dict[str, str]:
    if isinstance(names, str):
        _checks.one_of("columns, if not a dict,", names, ("lower", "upper"))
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
                f"In {dialect.spelling}, {_checks.listing(alike)} would be one column. Give the "
                "names that they have there with columns= (--columns NAME=COLUMN)."
            )
    columns = {}
    for name in tested:
        kind = schema.feature(name).kind
        family = None
        if name in declared:
            family = family_of(declared[name], dialect)
            as_text = family == "text" and bool(dialect.times_as_text) and kind == "time"
            as_text |= family == "text" and "naive" in dialect.times_as_text and kind != "numeric"
            if not as_text and family not in _SUITABLE.get(kind, _FOR_CATEGORIES):
                raise OptionError(
                    f"The model's column {name!r} is {kind}, so comparing a column of type "
                    f"{declared[name]} would not be exact. Cast it in a view."
                )
        columns[name] = SqlColumn(name_sql(own[name], dialect), family)
    return columns
