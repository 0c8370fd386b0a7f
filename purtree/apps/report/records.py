"""Results as plain data, for JSON. Each record gives its public fields."""

import json
import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import attrs

from purtree.apps.audit.comparison import Comparison
from purtree.apps.audit.swaps import Swap
from purtree.apps.decisions.information import Information
from purtree.apps.decisions.sensitivity import Swing
from purtree.apps.judge.drift import Drift
from purtree.apps.judge.resampling import CrossValidation
from purtree.apps.judge.rule_scores import RuleScore
from purtree.apps.judge.score_tables import further_figures
from purtree.apps.judge.scores import Score
from purtree.base.values import as_text
from purtree.core.expected.solve import Solution, SolvedNode
from purtree.core.rules.fingerprint import condition_json
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.conditions import Condition
from purtree.core.tree.nodes import Split
from purtree.core.tree.record import Tree

# What a record's JSON has after its other fields.
_DERIVED: dict[type, tuple[str, ...]] = {
    Drift: ("empty", "columns"),
    Information: ("price",),
    SolvedNode: ("branch_value", "total"),
    Swap: ("rate",),
    Swing: ("size", "lead"),
}
_SUMMARY = ("partial", "read_differently", "entered", "left", "scores", "rates_differ", "totals")
_UNLESS_EMPTY = ("fault", "independent", "lead")
_NAMED_PAIRS = ("parameters", "options", "posterior")


def _comparison(change: Comparison) -> dict[str, Any]:
    def condition(own: Condition) -> dict[str, object]:
        feature = change._schema.feature(own.feature)
        return condition_json(own, feature.spell if feature.is_temporal else float)

    regions = [
        {**_fields(r), "conditions": list(map(condition, r.conditions))} for r in change.regions
    ]
    return {
        "equivalent": change.equivalent,
        "rows": change.rows,
        "swaps": change.swaps,
        "regions": regions,
    } | {name: getattr(change, name) for name in _SUMMARY}


def _fields(record: Any) -> dict[str, Any]:
    if isinstance(record, Solution):
        names: tuple[str, ...] = ("value", "parameters", "strategy", "nodes")
    elif isinstance(record, Score):
        names = ("accuracy", "errors", "classes", "confusion", "precision", "recall")
        names = ("weight", "n_leaves", "mean_cost", *(names if record.classes else ("rmse",)))
        names += tuple(further_figures(record))
        if isinstance(record, CrossValidation):
            names += ("standard_error",)
    elif isinstance(record, RuleScore):
        figures = {name: getattr(record, name) for name in ("support", "confidence", "rmse")}
        return {"rule": record.rule.number, **figures}
    elif isinstance(record, Rule):
        return {"number": record.number, "conclusion": record.conclusion}
    elif isinstance(record, Comparison):
        return _comparison(record)
    else:
        shown = [field.name for field in attrs.fields(type(record)) if field.repr]
        last = _DERIVED.get(type(record), ())
        names = (*(name for name in shown if name not in last), *last)
    values = {name: getattr(record, name) for name in names}
    values = {name: v for name, v in values.items() if v or name not in _UNLESS_EMPTY}
    if isinstance(record, Swap) and record.rate is None:
        del values["rate"]
    return {name: dict(v) if name in _NAMED_PAIRS else v for name, v in values.items()}


def as_plain(value: object) -> Any:
    if isinstance(value, Tree | Split | RuleList):
        return repr(value)
    if attrs.has(type(value)):
        return as_plain(_fields(value))
    if isinstance(value, Mapping):
        return {as_text(key): as_plain(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return list(map(as_plain, value))
    if isinstance(value, Fraction | float):
        return float(value) if math.isfinite(value) else None
    return value


def json_text(result: object) -> str:
    """A fraction becomes the nearest float, and an undefined number null."""
    return json.dumps(as_plain(result), ensure_ascii=False, indent=1, default=str)
