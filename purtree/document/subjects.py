"""Every kind of result, and its table."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, cast

from purtree._display import Named, Results
from purtree.audit.comparison import Comparison, Difference
from purtree.audit.swaps import Swap
from purtree.decide import Breakpoint, Case, Criteria, Information, Solution, Strategy, Swing
from purtree.decide._frontier import Alternative
from purtree.decide._information import Finding
from purtree.decide._simulate import Simulation
from purtree.document import analyses, changes, decisions, scores, strategies
from purtree.document.blocks import Block
from purtree.document.candidates import candidate_table
from purtree.document.criteria import criteria_table
from purtree.document.plain import is_plain
from purtree.document.rules import reason_table, rule_table
from purtree.document.segments import segment_table
from purtree.document.tables import Table, in_words, other_fields
from purtree.document.uncertainty import bayes_blocks, payoff_blocks
from purtree.edit import Candidate, Change
from purtree.evaluation._curves import AlphaChoice, Point
from purtree.evaluation._drift import ColumnDrift, Drift, SegmentDrift
from purtree.evaluation._resampling import CrossValidation
from purtree.evaluation._rule_scores import RuleScore
from purtree.evaluation._scores import Score
from purtree.evaluation._segments import Segment
from purtree.evaluation._totals import Cutoff, Total
from purtree.metrics import Cut
from purtree.models import RuleSource, to_rules
from purtree.prune import Stage, Verdict
from purtree.rules.why import Reason

_Tabulate: TypeAlias = Callable[[Any, Mapping[str, str]], Table]


def _one_score(score: Score, say: Mapping[str, str]) -> Table:
    name = say["validated" if isinstance(score, CrossValidation) else "given"]
    return scores.with_confusion({name: score}, say)


def _numbered_scores(found: Sequence[Score], say: Mapping[str, str]) -> Table:
    return scores.score_table({str(n): score for n, score in enumerate(found, 1)}, "#", say)


def plain_table(records: Sequence[object], kind: type | None, say: Mapping[str, str]) -> Table:
    """The table of records that declare no columns: one for each field."""
    columns = other_fields(kind, (), say) if kind else []
    return Table(records, [c._replace(write=in_words).shown_if(c.field != "tree") for c in columns])


_WHOLES: Mapping[type, _Tabulate] = {
    AlphaChoice: lambda choice, say: table_of(choice.curve, say),
    Comparison: changes.comparison_table,
    Criteria: criteria_table,
    CrossValidation: _one_score,
    Drift: changes.drift_table,
    Information: analyses.information_table,
    Reason: reason_table,
    Score: _one_score,
    Simulation: analyses.simulation_table,
}
_ROWS: Mapping[type | None, _Tabulate] = {
    Alternative: analyses.frontier_table,
    Breakpoint: analyses.breakpoint_table,
    Candidate: candidate_table,
    Case: analyses.case_table,
    Cutoff: strategies.cutoff_table,
    ColumnDrift: changes.column_drift_table,
    Difference: changes.region_table,
    Finding: analyses.finding_table,
    RuleScore: scores.rule_score_table,
    Score: _numbered_scores,
    Segment: segment_table,
    SegmentDrift: changes.segment_drift_table,
    Strategy: analyses.strategy_table,
    Swap: changes.swap_table,
    Swing: analyses.swing_table,
    Total: strategies.total_table,
}
_PLAIN_ROWS = (Change, Cut, Point, Stage, Verdict)
_MAY_BE_EMPTY = (Breakpoint, Difference, RuleScore, Swap, Swing)


def kind_of_rows(subject: object) -> type | None:
    """The type of the records in a result, or in a user's list of its rows."""
    if isinstance(subject, Results):
        return subject._kind
    if isinstance(subject, tuple | list) and subject:
        kind = type(subject[0])
        return kind if kind in _ROWS or kind in _PLAIN_ROWS else None
    return None


def _is_scores_by_name(subject: object) -> bool:
    if not isinstance(subject, dict) or not subject:
        return False
    return all(isinstance(score, Score) for score in subject.values())


def is_result(subject: object) -> bool:
    if type(subject) in _WHOLES or isinstance(subject, Named | Results):
        return True
    return _is_scores_by_name(subject) or bool(kind_of_rows(subject))


def table_of(subject: Any, say: Mapping[str, str], style: str = "exact") -> Table:
    """A result's own table, or else that of a model's rules."""
    plain = is_plain(style)
    if type(subject) in _WHOLES:
        return _WHOLES[type(subject)](subject, say)
    if _is_scores_by_name(subject):
        return scores.pruner_table(subject, say)
    if isinstance(subject, Named):
        return scores.importance_table(subject, say)
    kind = kind_of_rows(subject)
    if kind in _ROWS and (subject or kind in _MAY_BE_EMPTY):
        return _ROWS[kind](subject, say)
    if kind or (isinstance(subject, tuple) and not subject):
        return plain_table(subject, kind, say)
    return rule_table(to_rules(cast(RuleSource, subject)), say, plain=plain)


def whole_solution(solution: Solution, say: Mapping[str, str], sunk: bool = False) -> list[Block]:
    further = *payoff_blocks(solution, say), *bayes_blocks(solution, say)
    return [*decisions.solution_blocks(solution, say, sunk), *further]


def blocks_of(subject: object, say: Mapping[str, str], style: str = "exact") -> list[Block]:
    if isinstance(subject, Solution):
        is_plain(style)
        return whole_solution(subject, say)
    return table_of(subject, say, style).blocks
