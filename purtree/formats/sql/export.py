"""Rules as SQL: one expression, a query or a view."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from purtree.base.checks import unused
from purtree.base.choices import DialectName, SqlOutput
from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Value
from purtree.core.expected.solve import RuleSource
from purtree.core.rules.model import hides_rates, to_rules
from purtree.core.rules.records import RuleList
from purtree.formats.sql.columns import Names, require_readable, sql_columns, table_alias
from purtree.formats.sql.dialects import dialect_named
from purtree.formats.sql.expression import (
    answers_by_output,
    case_sql,
    names_event,
    statement,
    stored_terms,
    warn_if_long,
)
from purtree.formats.sql.spelling import comment
from purtree.formats.stored_values import export_notes


def _require_more_than_one_label(
    rules: RuleList, answers: Mapping[str, Sequence[Value | None]]
) -> None:
    is_constant = all(len(set(own)) == 1 for own in answers.values())
    if "prediction" in answers and is_constant and hides_rates(rules):
        whose = "" if names_event(rules.schema) else f", and its class with {remedy('label')}"
        raise OptionError(
            f"This SQL would say {rules[0].conclusion!r} for every row, since the rules differ "
            f"only in their rates. Ask for the rate with {remedy('output', 'probability')}{whose}."
        )


def to_sql(
    rules: RuleSource,
    dialect: DialectName = "duckdb",
    *,
    output: SqlOutput | Sequence[SqlOutput] = "prediction",
    label: object = None,
    types: Mapping[str, str] | None = None,
    columns: Names = None,
    table: str | None = None,
    view: str | None = None,
    raw: bool = True,
    utf8: bool = False,
) -> str:
    """One CASE expression that gives every row the model's answer, NULLs and NaNs included.

    Args:
        dialect: "sqlite", "duckdb", "postgres", "mysql", "clickhouse", "spark", "tsql",
            "bigquery", "snowflake", "oracle", "hive", "trino", "redshift" or "databricks".
        output: The "prediction", the number of the "rule", its "name", or the "probability" of
            `label`, which defaults to the event. A list of these gives a column for each. One
            label for all rows is refused as the only output, where their rates differ.
        types: The SQL types of some columns, such as {"rate": "real", "paid": "boolean"}.
        columns: The names that columns have in the database: a dict, "lower" or "upper".
        table: Write a whole SELECT, which adds the answer to this table's columns.
        view: With `table`, write CREATE VIEW with this name.
        raw: The table holds the cells as training had them. If false, it holds numbers and times
            in their own types, and a value that is both a code and a category is the category.
        utf8: The connection is in UTF-8, so PostgreSQL and MySQL get Chinese as it is written.
            Otherwise text beyond ASCII is escaped for them, which serves every client.

    >>> import purtree as pt
    >>> tree = pt.cart(pt.dataset({"Age": [20, 30], "adult": [0, 1]}, "adult"))
    >>> print(pt.export.to_sql(tree, "bigquery", columns="lower", table="people"))
    SELECT t.*,
    CASE /* purtree model ... */
      WHEN (`age` <= 25 OR `age` IS NULL OR IS_NAN(`age`)) THEN 0
      ELSE 1
    END AS `prediction`
    FROM `people` t
    """
    listed = to_rules(rules)
    chosen = evolve(dialect_named(dialect), is_utf8=utf8)
    found = sql_columns(listed.schema, listed.tested, chosen, columns, types)
    answers = answers_by_output(listed, output, label)
    _require_more_than_one_label(listed, answers)
    taken = [*listed.schema.positions, listed.answer.name, listed.schema.target.name]
    if raw:
        require_readable(listed.tested.values(), found, chosen)
    terms = stored_terms(listed, found, chosen, raw=raw)
    cases = {
        unused(name, taken): case_sql(listed, own, terms, chosen) for name, own in answers.items()
    }
    query = statement(cases, table, table_alias(found.values()), view, chosen)
    text = comment(export_notes(own.feature for own in terms.values()), chosen) + query
    warn_if_long(text, chosen)
    return text
