"""Every kind of result, and its table."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, cast

from purtree.apps.audit import tables as changes
from purtree.apps.audit.comparison import Comparison, Difference
from purtree.apps.audit.swaps import Swap
from purtree.apps.decisions import tables as analyses
from purtree.apps.decisions.breakpoints import Breakpoint
from purtree.apps.decisions.criteria import Criteria
from purtree.apps.decisions.criteria_table import criteria_table
from purtree.apps.decisions.frontier import Alternative
from purtree.apps.decisions.information import Finding, Information
from purtree.apps.decisions.sensitivity import Case, Swing
from purtree.apps.decisions.simulate import Simulation
from purtree.apps.decisions.uncertainty import bayes_blocks, payoff_blocks
from purtree.apps.judge import score_tables as scores
from purtree.apps.judge import total_tables as strategies
from purtree.apps.judge.curves import AlphaChoice, Point
from purtree.apps.judge.drift import ColumnDrift, Drift, SegmentDrift
from purtree.apps.judge.resampling import CrossValidation
from purtree.apps.judge.rule_scores import RuleScore
from purtree.apps.judge.scores import Score
from purtree.apps.judge.segment_table import segment_table
from purtree.apps.judge.segments import Segment
from purtree.apps.judge.totals import Cutoff, Total
from purtree.apps.steer.candidate_table import candidate_table
from purtree.apps.steer.candidates import Candidate
from purtree.apps.steer.diff import Change
from purtree.base.blocks import Block
from purtree.base.display import Named, Results
from purtree.base.tables import Table, in_words, other_fields
from purtree.core.expected import text as decisions
from purtree.core.expected.solve import RuleSource, Solution, Strategy
from purtree.core.metrics import Cut
from purtree.core.prune.cost_complexity import Stage
from purtree.core.prune.verdict import Verdict
from purtree.core.rules.model import to_rules
from purtree.core.rules.plain import is_plain
from purtree.core.rules.text import reason_table, rule_table
from purtree.core.rules.why import Reason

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
