"""Impurities, gains and error estimates, in bits where a logarithm is taken."""

from purtree.core.metrics import (
    Cut,
    candidate_cuts,
    classification_error,
    conditional_entropy,
    entropy,
    gain_ratio,
    gini,
    information_gain,
    self_information,
    split_information,
    upper_errors,
    variance,
    weighted_gini,
)

__all__ = [
    "Cut",
    "candidate_cuts",
    "classification_error",
    "conditional_entropy",
    "entropy",
    "gain_ratio",
    "gini",
    "information_gain",
    "self_information",
    "split_information",
    "upper_errors",
    "variance",
    "weighted_gini",
]
