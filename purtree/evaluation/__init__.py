"""Judging trees: scores, cross-validation, and choosing how far to prune."""

from purtree.evaluation._curves import AlphaChoice, Point, choose_alpha, error_curve
from purtree.evaluation._dealing import train_test_split
from purtree.evaluation._drift import ColumnDrift, Drift, SegmentDrift, drift
from purtree.evaluation._importance import importance
from purtree.evaluation._methods import compare_pruners
from purtree.evaluation._resampling import CrossValidation, cross_validate
from purtree.evaluation._rule_scores import RuleScore, score_rules
from purtree.evaluation._scores import Score, score
from purtree.evaluation._segments import Segment, segments
from purtree.evaluation._totals import Cutoff, Total, cutoffs, totals

__all__ = [
    "AlphaChoice",
    "ColumnDrift",
    "CrossValidation",
    "Cutoff",
    "Drift",
    "Point",
    "RuleScore",
    "Score",
    "Segment",
    "SegmentDrift",
    "Total",
    "choose_alpha",
    "compare_pruners",
    "cross_validate",
    "cutoffs",
    "drift",
    "error_curve",
    "importance",
    "score",
    "score_rules",
    "segments",
    "totals",
    "train_test_split",
]
