"""A model's answers as new columns of rows that stay in an engine."""

from typing import Any

from purtree.apps.engines.queries import require_typed
from purtree.apps.engines.relations import Relation
from purtree.base.checks import unused
from purtree.base.values import as_text
from purtree.core.rules.records import RuleList
from purtree.formats.sql.expression import answers_of, case_sql, stored_terms
from purtree.formats.sql.spelling import name_sql


def with_answers(rules: RuleList, rows: Relation, *, probabilities: bool) -> Any:
    """The engine's own kind of table, with a column prediction or a column p_… for each class."""
    columns = {name: rows.column(name) for name in rules.tested}
    for name, feature in rules.tested.items():
        require_typed(feature, columns[name].family)
    terms = stored_terms(rules, columns, rows.sql)
    taken = list(rows.types())
    added: dict[str, str] = {}
    for label in rules.schema.classes or [None] if probabilities else [None]:
        name = unused(f"p_{as_text(label)}" if probabilities else "prediction", [*taken, *added])
        answers = answers_of(rules, "probability" if probabilities else "prediction", label)
        added[name] = case_sql(rules, answers, terms, rows.sql)
    named = (f"{case} AS {name_sql(name, rows.sql)}" for name, case in added.items())
    return rows.select("*", *named).native
