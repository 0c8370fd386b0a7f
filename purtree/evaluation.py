"""Judging trees: scores, cross-validation, and choosing how far to prune."""

from purtree.apps.judge.curves import AlphaChoice, Point, choose_alpha, error_curve
from purtree.apps.judge.dealing import train_test_split
from purtree.apps.judge.diagnosis import Diagnosis, Estimate, diagnose
from purtree.apps.judge.drift import ColumnDrift, Drift, SegmentDrift, drift
from purtree.apps.judge.importance import importance
from purtree.apps.judge.methods import compare_pruners
from purtree.apps.judge.resampling import cross_validate
from purtree.apps.judge.scores import CrossValidation, Score
from purtree.apps.judge.scoring import RuleScore, score, score_rules
from purtree.apps.judge.segments import Segment, segments
from purtree.apps.judge.totals import Cutoff, Total, cutoffs, totals

__all__ = [
    "AlphaChoice",
    "ColumnDrift",
    "CrossValidation",
    "Cutoff",
    "Diagnosis",
    "Drift",
    "Estimate",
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
    "diagnose",
    "drift",
    "error_curve",
    "importance",
    "score",
    "score_rules",
    "segments",
    "totals",
    "train_test_split",
]
