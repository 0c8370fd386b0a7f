"""Judging trees: scores, cross-validation, and choosing how far to prune."""

from purtree.evaluation._curves import AlphaChoice, Point, choose_alpha, error_curve
from purtree.evaluation._methods import compare_pruners
from purtree.evaluation._resampling import CrossValidation, cross_validate, train_test_split
from purtree.evaluation._scores import RuleScore, Score, importance, score, score_rules

__all__ = [
    "AlphaChoice",
    "CrossValidation",
    "Point",
    "RuleScore",
    "Score",
    "choose_alpha",
    "compare_pruners",
    "cross_validate",
    "error_curve",
    "importance",
    "score",
    "score_rules",
    "train_test_split",
]
