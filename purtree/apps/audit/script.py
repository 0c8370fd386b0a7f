"""One SQL query that holds the test rows, and returns those that are answered wrongly."""

from collections.abc import Mapping, Sequence

import numpy as np

from purtree.apps.audit.answers import CLOSE, Cells, fired_on
from purtree.base.checks import unused
from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Answer
from purtree.core.data.schema import Feature
from purtree.core.rules.fingerprint import fingerprint
from purtree.core.rules.records import RuleList
from purtree.formats.sql.columns import Names, sql_columns, table_alias
from purtree.formats.sql.dialects import Dialect
from purtree.formats.sql.expression import answers_of, case_sql, warn_if_long
from purtree.formats.sql.spelling import InlineColumn, SqlType, comment, inline_table, name_sql

_TYPES: Mapping[type, SqlType] = {bool: "boolean", int: "bigint", float: "double", str: "text"}


def _type_of(values: Sequence[Answer]) -> SqlType:
    known = [value for value in values if value is not None]
    kind = _TYPES[type(known[0])] if known else "text"
    return "text" if kind == "bigint" and max(map(abs, known)) >= 1 << 63 else kind


def _column(feature: Feature, sql: str, values: Sequence[Answer], *, whole: bool) -> InlineColumn:
    if feature.is_discrete:
        return InlineColumn(sql, _type_of([*feature.categories, *values]), values)
    if feature.kind != "numeric":
        kind: SqlType = "date" if feature.kind == "date" else "timestamp"
        kind = "time" if feature.kind == "time" else "zoned" if feature.notation.zoned else kind
        return InlineColumn(sql, kind, values)
    fits = whole and all(abs(value or 0) < 1 << 53 for value in values)
    return InlineColumn(sql, "bigint" if fits else "double", values)


def _one_expression(text: str, dialect: Dialect) -> str:
    """The user's text, if it cannot be more than an expression. It is then run in a query only."""
    from sqlglot import TokenType, tokenize
    from sqlglot.errors import TokenError

    text = text.strip().removesuffix(";")
    try:
        kinds = [token.token_type for token in tokenize(text, read=dialect.spelling)]
    except TokenError as cause:
        raise OptionError(f"{remedy('against')} needs one SQL expression: {cause}.") from cause
    depths = np.cumsum([(k == TokenType.L_PAREN) - (k == TokenType.R_PAREN) for k in kinds])
    statements = (
        TokenType.SELECT,
        TokenType.WITH,
        TokenType.CREATE,
        TokenType.UPDATE,
        TokenType.DELETE,
        TokenType.INSERT,
        TokenType.DROP,
    )
    if (
        not kinds
        or kinds[0] in statements
        or TokenType.SEMICOLON in kinds
        or kinds[-2:-1] == [TokenType.ALIAS]
        or depths.min() < 0
        or depths[-1]
    ):
        raise OptionError(
            f"{remedy('against')} needs one SQL expression, such as CASE … END, without SELECT, "
            "AS or FROM. The script gives it the test rows as the table t."
        )
    return text


def check_script(
    rules: RuleList,
    rows: Sequence[Cells],
    whole: Sequence[str],
    dialect: Dialect,
    *,
    against: str | None = None,
    output: str = "prediction",
    label: object = None,
    columns: Names = None,
) -> str:
    """The rows are put to the model's own expression, or run `against` another."""
    answers = answers_of(rules, output, label)
    features = rules.schema.features if against is not None else rules.tested.values()
    inputs = sql_columns(
        rules.schema, [feature.name for feature in features], dialect, columns, None
    )
    taken = [*rules.schema.positions, *(columns.values() if isinstance(columns, Mapping) else ())]
    key, rule, expected, given = (
        name_sql(unused(name, taken), dialect) for name in ("witness", "rule", "expected", "given")
    )
    found = fired_on(rules, rows).tolist()
    kind = _type_of(answers)
    table = [
        InlineColumn(key, "bigint", range(1, len(rows) + 1)),
        InlineColumn(rule, "bigint", [rules[position].number for position in found]),
        *(
            _column(f, inputs[f.name].sql, [row[f.name] for row in rows], whole=f.name in whole)
            for f in features
        ),
        InlineColumn(expected, kind, [answers[position] for position in found]),
    ]
    if against is None:
        expression = case_sql(rules, answers, inputs, dialect)
    else:
        expression = _one_expression(against, dialect)
    if kind == "double":
        is_right = f"ABS({given} - {expected}) <= {CLOSE} * ABS({expected})"
    else:
        form = dialect.text if kind == "text" else "{x}"
        is_right = f"{form.format(x=given)} = {form.format(x=expected)}"
    alias = table_alias(inputs.values())
    if None in answers:
        is_right += f" OR ({given} IS NULL AND {expected} IS NULL)"
    opening = [
        f"{len(rows):,} test rows for the purtree model {fingerprint(rules)}.",
        "This query returns those that get a wrong answer. It reads and changes no table.",
    ]
    script = (
        f"{comment(opening, dialect)}SELECT * FROM (\n"
        f"SELECT {alias}.*, (\n{expression}\n) AS {given}\n"
        f"FROM (\n{inline_table(table, dialect)}\n) {alias}{dialect.barrier.format(len(rows))}\n"
        ") answered\n"
        f"WHERE CASE WHEN {is_right} THEN 0 ELSE 1 END = 1\nORDER BY {key};\n"
    )
    warn_if_long(script, dialect)
    return script
