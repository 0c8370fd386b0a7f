"""One SQL query that holds the test rows, and returns those that are answered wrongly."""

from collections.abc import Mapping, Sequence

import numpy as np

from purtree.apps.audit.answers import CLOSE, Cells, fired_on, require_telling
from purtree.base.checks import unused
from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Answer, as_text
from purtree.core.data.schema import Feature
from purtree.core.rules.fingerprint import fingerprint
from purtree.core.rules.model import gives_rates, hides_rates
from purtree.core.rules.records import RuleList
from purtree.formats.sql.columns import Names, sql_columns, table_alias
from purtree.formats.sql.dialects import Dialect
from purtree.formats.sql.expression import answers_by_output, case_sql, warn_if_long
from purtree.formats.sql.spelling import InlineColumn, SqlType, comment, inline_table, name_sql

_TYPES: Mapping[type, SqlType] = {bool: "boolean", int: "bigint", float: "double", str: "text"}


def _type_of(values: Sequence[Answer]) -> SqlType:
    known = [value for value in values if value is not None]
    kind = _TYPES[type(known[0])] if known else "text"
    return "text" if kind == "bigint" and max(map(abs, known)) >= 1 << 63 else kind


def _column(feature: Feature, sql: str, values: Sequence[Answer], *, whole: bool) -> InlineColumn:
    if feature.is_discrete:
        if any(isinstance(value, str) for value in values):  # A word among codes makes all text.
            return InlineColumn(sql, "text", [None if v is None else as_text(v) for v in values])
        is_fraction = any(isinstance(value, float) for value in values)
        own = "double" if is_fraction else _type_of([*feature.categories, *values])
        return InlineColumn(sql, own, values)
    if feature.kind != "numeric":
        kind: SqlType = "date" if feature.kind == "date" else "timestamp"
        kind = "time" if feature.kind == "time" else "zoned" if feature.notation.zoned else kind
        return InlineColumn(sql, kind, values)
    fits = whole and all(abs(value) < 1 << 53 and value % 1 == 0 for value in filter(None, values))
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


def _is_right(given: str, expected: str, answers: Sequence[Answer], dialect: Dialect) -> str:
    kind = _type_of(answers)
    if kind == "double":
        test = f"ABS({given} - {expected}) <= {CLOSE} * ABS({expected})"
    else:
        form = dialect.text if kind == "text" else "{x}"
        test = f"{form.format(x=given)} = {form.format(x=expected)}"
    return f"({test} OR ({given} IS NULL AND {expected} IS NULL))" if None in answers else test


def _checked(
    rules: RuleList, output: str | Sequence[str] | None, label: object, *, is_own: bool
) -> dict[str, list[Answer]]:
    """What each rule must give. The model's own SQL is also checked for the rate of its event."""
    if output is None:
        is_rated = is_own and rules.schema.event is not None and gives_rates(rules)
        output = ["prediction", "probability"] if is_rated else "prediction"
    answers = answers_by_output(rules, output, label)
    if len(answers) > 1 and not is_own:
        raise OptionError(f"{remedy('against')} is one expression, so name one {remedy('output')}.")
    better = "probability" if hides_rates(rules) and "probability" not in answers else "rule"
    require_telling(rules, answers.values(), f"Give {remedy('output', better)}.")
    return answers


def check_script(
    rules: RuleList,
    rows: Sequence[Cells],
    whole: Sequence[str],
    dialect: Dialect,
    *,
    against: str | None = None,
    output: str | Sequence[str] | None = None,
    label: object = None,
    columns: Names = None,
) -> str:
    """The rows are put to the model's own expression, or run `against` another."""
    outputs = _checked(rules, output, label, is_own=against is None)
    features = rules.schema.features if against is not None else rules.tested.values()
    inputs = sql_columns(
        rules.schema, [feature.name for feature in features], dialect, columns, None
    )
    taken = [*rules.schema.positions, *(columns.values() if isinstance(columns, Mapping) else ())]

    def named(name: str) -> str:
        return name_sql(unused(name, taken), dialect)

    found = fired_on(rules, rows, raw=against is not None).tolist()
    table = [
        InlineColumn(named("witness"), "bigint", range(1, len(rows) + 1)),
        InlineColumn(named("rule"), "bigint", [rules[position].number for position in found]),
        *(
            _column(f, inputs[f.name].sql, [row[f.name] for row in rows], whole=f.name in whole)
            for f in features
        ),
    ]
    expressions, tests = [], []
    for place, (name, answers) in enumerate(outputs.items()):
        expected, given = (named(f"{w}_{name}" if place else w) for w in ("expected", "given"))
        table.append(InlineColumn(expected, _type_of(answers), [answers[i] for i in found]))
        if against is None:
            expression = case_sql(rules, answers, inputs, dialect)
        else:
            expression = _one_expression(against, dialect)
        expressions.append(f"(\n{expression}\n) AS {given}")
        tests.append(_is_right(given, expected, answers, dialect))
    alias = table_alias(inputs.values())
    opening = [
        f"{len(rows):,} test rows for the purtree model {fingerprint(rules)}.",
        "This query returns those that get a wrong answer. It reads and changes no table.",
    ]
    script = (
        f"{comment(opening, dialect)}SELECT * FROM (\n"
        f"SELECT {alias}.*, {', '.join(expressions)}\n"
        f"FROM (\n{inline_table(table, dialect)}\n) {alias}{dialect.barrier.format(len(rows))}\n"
        ") answered\n"
        f"WHERE CASE WHEN {' AND '.join(tests)} THEN 0 ELSE 1 END = 1\n"
        f"ORDER BY {named('witness')};\n"
    )
    warn_if_long(script, dialect)
    return script
