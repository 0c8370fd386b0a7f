"""One SQL query that holds the test rows, and returns those that are answered wrongly."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from itertools import pairwise

import numpy as np
from attrs import evolve

from purtree.apps.audit.answers import CLOSE, Cells, fired_on, require_telling
from purtree.base.checks import listing, unused
from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Answer, as_text
from purtree.core.data.schema import Feature
from purtree.core.data.widths import twin
from purtree.core.rules.fingerprint import fingerprint
from purtree.core.rules.model import gives_rates, hides_rates
from purtree.core.rules.records import RuleList
from purtree.formats.sql.columns import Names, SqlColumn, is_zoned, sql_columns, table_alias
from purtree.formats.sql.dialects import Dialect
from purtree.formats.sql.expression import answers_by_output, case_sql, stored_terms, warn_if_long
from purtree.formats.sql.spelling import InlineColumn, SqlType, comment, inline_table, name_sql

_TYPES: Mapping[type, SqlType] = {bool: "boolean", int: "bigint", float: "double", str: "text"}


def _type_of(values: Sequence[Answer]) -> SqlType:
    known = [value for value in values if value is not None]
    kind = _TYPES[type(known[0])] if known else "text"
    return "text" if kind == "bigint" and max(map(abs, known)) >= 1 << 63 else kind


def _column(
    feature: Feature, column: SqlColumn, values: Sequence[Answer], *, whole: bool
) -> InlineColumn:
    sql, family = column
    if family == "narrow":
        values = [float(np.float32(v)) if isinstance(v, float) else v for v in values]
    if feature.is_discrete:
        if any(isinstance(value, str) for value in values):  # A word among codes makes all text.
            return InlineColumn(sql, "text", [None if v is None else as_text(v) for v in values])
        is_fraction = any(isinstance(value, float) for value in values)
        own = "double" if is_fraction else _type_of([*feature.categories, *values])
        return InlineColumn(sql, own, values)
    if feature.kind != "numeric":
        kind: SqlType = "date" if feature.kind == "date" else "timestamp"
        kind = "time" if feature.kind == "time" else "zoned" if is_zoned(feature, column) else kind
        return InlineColumn(sql, kind, values)
    fits = whole and all(abs(value) < 1 << 53 and value % 1 == 0 for value in filter(None, values))
    return InlineColumn(sql, "bigint" if fits else "double", values)


def _in_four_bytes(value: Answer, feature: Feature) -> Answer:
    """A number that four bytes cannot hold moves on to one of six digits, away from its bound."""
    own = twin(value)
    if own is None or feature.is_discrete:
        return value
    nearest = own[0] if feature.notation.widened else own[1]
    if nearest != value:
        rounding = ROUND_CEILING if value > nearest else ROUND_FLOOR
        value = float(Context(6, rounding).create_decimal(value))
    return float(np.float32(value)) if feature.notation.widened else value


def _expressions(text: str, dialect: Dialect, *, is_query: bool) -> list[str]:
    """The expressions in the user's text, without their names. They are run in a query only."""
    from sqlglot import TokenType, tokenize
    from sqlglot.errors import TokenError

    text = text.strip().removesuffix(";")
    try:
        tokens = tokenize(text, read=dialect.spelling)
    except TokenError as cause:
        raise OptionError(f"{remedy('against')} needs one SQL expression: {cause}.") from cause
    kinds = [token.token_type for token in tokens]
    depths = np.cumsum([(k == TokenType.L_PAREN) - (k == TokenType.R_PAREN) for k in kinds])
    outer = [place for place, depth in enumerate(depths) if not depth]
    commas = [place for place in outer if kinds[place] == TokenType.COMMA]
    edges = [-1, *commas, len(tokens)]
    if is_query:  # The expressions stand between the table's own columns and its name.
        edges = [*commas, *[place for place in outer if kinds[place] == TokenType.FROM][-1:]]
    spans = [
        (start + 1, end - 2 if end > 2 and kinds[end - 2] == TokenType.ALIAS else end)
        for start, end in pairwise(edges)
    ]
    statements = ("SELECT", "WITH", "CREATE", "UPDATE", "DELETE", "INSERT", "DROP")
    if (
        not spans
        or any(start >= end or kinds[start].name in statements for start, end in spans)
        or TokenType.SEMICOLON in kinds
        or depths.min() < 0
        or depths[-1]
    ):
        raise OptionError(
            f"{remedy('against')} needs one SQL expression for each output, such as CASE … END, "
            f"without SELECT or FROM. For a whole exported query, give its {remedy('table')}."
        )
    return [text[tokens[start].start : tokens[end - 1].end + 1] for start, end in spans]


def _is_right(given: str, expected: str, answers: Sequence[Answer], dialect: Dialect) -> str:
    kind = _type_of(answers)
    if kind == "double":
        test = f"ABS({given} - {expected}) <= {CLOSE} * ABS({expected})"
    else:
        form = dialect.compared.format(dialect.text) if kind == "text" else "{x}"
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
    types: Mapping[str, str] | None = None,
    table: str | None = None,
    view: str | None = None,
    raw: bool = True,
    utf8: bool = False,
) -> str:
    """The rows are put to the model's own SQL, or run `against` other. Options are `to_sql`'s."""
    dialect = evolve(dialect, is_utf8=utf8)
    outputs = _checked(rules, output, label, is_own=against is None)
    features = rules.schema.features if against is not None else rules.tested.values()
    inputs = sql_columns(
        rules.schema, [feature.name for feature in features], dialect, columns, types
    )
    narrow = [feature for feature in features if inputs[feature.name].family == "narrow"]
    rows = [{**row, **{f.name: _in_four_bytes(row[f.name], f) for f in narrow}} for row in rows]
    if against is None:
        terms = stored_terms(rules, inputs, dialect, raw=raw)
        cases = [case_sql(rules, answers, terms, dialect) for answers in outputs.values()]
    else:
        cases = _expressions(against, dialect, is_query=bool(table or view))
    if len(cases) != len(outputs):
        raise OptionError(
            f"{remedy('against')} needs one expression for each of {listing(outputs)}, and has "
            f"{len(cases)}. Name what each gives, in their order, with {remedy('output')}."
        )
    taken = [*rules.schema.positions, *(columns.values() if isinstance(columns, Mapping) else ())]

    def named(name: str) -> str:
        return name_sql(unused(name, taken), dialect)

    found = fired_on(rules, rows, raw=raw).tolist()
    inline = [
        InlineColumn(named("witness"), "bigint", range(1, len(rows) + 1)),
        InlineColumn(named("rule"), "bigint", [rules[position].number for position in found]),
        *(
            _column(f, inputs[f.name], [row[f.name] for row in rows], whole=f.name in whole)
            for f in features
        ),
    ]
    expressions, tests = [], []
    for place, (name, answers) in enumerate(outputs.items()):
        expected, given = (named(f"{w}_{name}" if place else w) for w in ("expected", "given"))
        inline.append(InlineColumn(expected, _type_of(answers), [answers[i] for i in found]))
        expressions.append(f"(\n{cases[place]}\n) AS {given}")
        tests.append(_is_right(given, expected, answers, dialect))
    alias = table_alias(inputs.values())
    opening = [
        f"{len(rows):,} test rows for the purtree model {fingerprint(rules)}.",
        "This query returns those that get a wrong answer. It reads and changes no table.",
    ]
    script = (
        f"{comment(opening, dialect)}SELECT * FROM (\n"
        f"SELECT {alias}.*, {', '.join(expressions)}\n"
        f"FROM (\n{inline_table(inline, dialect)}\n) {alias}{dialect.barrier.format(len(rows))}\n"
        ") answered\n"
        f"WHERE CASE WHEN {' AND '.join(tests)} THEN 0 ELSE 1 END = 1\n"
        f"ORDER BY {named('witness')};\n"
    )
    warn_if_long(script, dialect)
    return script
