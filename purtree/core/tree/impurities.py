"""The impurity that each name of a criterion stands for, in growing and in pruning alike."""

from collections.abc import Mapping

from purtree.base import checks
from purtree.base.choices import ImpurityName

_IMPURITY_OF: Mapping[object, ImpurityName] = {
    "gain": "entropy",
    "gain_ratio": "entropy",
    "gini": "gini",
    "error": "error",
    "variance": "variance",
    "entropy": "entropy",
    "log_loss": "entropy",
    "classification_error": "error",
    "squared_error": "variance",
    "friedman_mse": "variance",
}


def impurity_named(option: str, name: object) -> ImpurityName:
    """One of "entropy", "gini", "error" and "variance". `option` is for the message."""
    return _IMPURITY_OF[checks.one_of(option, name, _IMPURITY_OF)]
