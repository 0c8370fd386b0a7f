"""A rule list as one CASE expression, and as a whole statement."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from purtree.base import checks
from purtree.base.errors import OptionError, warn
from purtree.base.remedies import remedy
from purtree.base.values import Value
from purtree.core.data.profiles import Profile
from purtree.core.data.schema import Feature, Schema, class_code, event_code
from purtree.core.rules.fingerprint import fingerprint
from purtree.core.rules.model import given_rates
from purtree.core.rules.records import RuleList
from purtree.formats.sql.columns import SqlColumn
from purtree.formats.sql.dialects import Dialect
from purtree.formats.sql.nesting import Line, case_lines
from purtree.formats.sql.spelling import as_double, cast_form, name_sql, value_sql
from purtree.formats.sql.terms import Terms
from purtree.formats.stored_values import as_prepared

OUTPUTS = ("prediction", "probability", "rule", "name")
_FEW = 32  # So many rules keep a line each.
_TEST = re.compile(r" (?:WHEN|AND|OR) |, ['\d-]")  # What opens a comparison, or an item of a list.


def _is_no_flag(feature: Feature, profile: Profile | None) -> bool:
    """Whether training showed a number other than 0 and 1, so the column holds no truth values."""
    if feature.kind != "numeric" or profile is None:
        return False
    return any(mark not in (0, 1) for mark in profile.marks) or (
        1 in profile.marks and profile.counts[-2] > 0
    )


def stored_terms(
    listed: RuleList, columns: Mapping[str, SqlColumn], dialect: Dialect, *, raw: bool = True
) -> dict[str, Terms]:
    """Those of each tested column, for values as training had them or else for prepared ones."""
    return {
        name: Terms(
            feature if raw else as_prepared(feature),
            columns[name],
            dialect,
            may_be_flag=not _is_no_flag(feature, listed.profiles.get(name)),
        )
        for name, feature in listed.tested.items()
    }


def names_event(schema: Schema) -> bool:
    """Whether it is plain whose probability is meant, as it also is among 0 and 1."""
    return schema.event is not None or schema.classes in ((0, 1), (1, 0))


def answers_by_output(
    listed: RuleList, output: str | Sequence[str], label: object
) -> dict[str, list[Value | None]]:
    """What each rule gives in each of some outputs. The `label` is for the probability."""
    outputs = checks.names(output) or [""]
    unlabelled = set(outputs) - {"probability"} if "probability" in outputs else set()
    return {
        each: answers_of(listed, each, None if each in unlabelled else label) for each in outputs
    }


def answers_of(listed: RuleList, output: str, label: object) -> list[Value | None]:
    """What each rule gives."""
    if checks.one_of("output", output, OUTPUTS) != "probability":
        if label is not None:
            raise OptionError(f"{remedy('label')} goes with {remedy('output', 'probability')}.")
        fields = {"prediction": "conclusion", "rule": "number", "name": "name"}
        return [getattr(rule, fields[output]) for rule in listed]
    shares = given_rates(listed, "A probability")
    if label is not None:
        column = class_code(listed.schema.target, label, "label")
    elif names_event(listed.schema):
        column = event_code(listed.schema, "A probability")
    else:
        raise OptionError(
            f"A probability needs its class. Name one of {checks.listing(listed.schema.classes)} "
            f"with {remedy('label')}."
        )
    return list(shares[:, column].tolist())


def case_sql(
    listed: RuleList,
    answers: Sequence[Value | None],
    terms: Mapping[str, Terms],
    dialect: Dialect,
) -> str:
    """One CASE, with a line for each rule unless they are many. The last takes all other rows."""
    # SQL Server refuses a CASE that gives only plain NULLs.
    null = "NULL" if any(answers) else cast_form("text", dialect).format("NULL")
    results = [null if answer is None else value_sql(answer, dialect) for answer in answers]
    pairs = zip(
        listed.by_priority("to_sql"), results[:: -1 if listed.match == "last" else 1], strict=True
    )
    rules = []
    for rule, result in pairs:
        rules.append(Line(rule.conditions, result))
        if not rule.conditions:
            break
    spell = cache(lambda condition: terms[condition.feature](condition))
    depth = dialect.deepest if listed.match == "one" and len(rules) > _FEW else 0
    *lines, last = (f"  {line}" for line in case_lines(rules, spell, listed.tested, depth))
    result = last.removeprefix("  ELSE ")
    size = dialect.longest_case or len(lines) or 1
    for start in reversed(range(0, len(lines), size)):
        result = "\n".join(["CASE", *lines[start : start + size], f"  ELSE {result}", "END"])
    stamp = f" /* purtree model {fingerprint(listed)} */"
    result = result.replace("CASE", f"CASE{stamp}", 1) if lines else result + stamp
    return as_double(result, dialect) if isinstance(answers[0], float) else result


def statement(
    cases: Mapping[str, str], table: str | None, alias: str, view: str | None, dialect: Dialect
) -> str:
    """Expressions alone, or by their names as new last columns of a table, or that as a view."""
    added = ",\n".join(f"{case} AS {name_sql(name, dialect)}" for name, case in cases.items())

    def qualified(dotted: str) -> str:
        return ".".join(name_sql(part, dialect) for part in str(dotted).split("."))

    if table is None:
        if view is not None:
            raise OptionError(f"A view needs the table that it reads: give {remedy('table')}.")
        return added if len(cases) > 1 else next(iter(cases.values()))
    query = f"SELECT {alias}.*,\n{added}\nFROM {qualified(table)} {alias}"
    return query if view is None else f"CREATE VIEW {qualified(view)} AS\n{query}"


def warn_if_long(sql: str, dialect: Dialect) -> None:
    if dialect.longest_statement and len(sql.encode(errors="replace")) > dialect.longest_statement:
        warn(
            f"This SQL is longer than the {dialect.longest_statement:,} bytes that "
            f"{dialect.spelling} usually accepts. Shorten the rules, or prune the tree."
        )
    elif dialect.most_tests and len(_TEST.findall(sql)) > dialect.most_tests:
        warn(
            f"This SQL has more than {dialect.most_tests:,} comparisons, which {dialect.spelling} "
            "may fail to compile. Shorten the rules, or prune the tree."
        )
