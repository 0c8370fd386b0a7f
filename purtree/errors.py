"""The exceptions and the warning that purtree raises."""

from purtree.base.errors import (
    DataError,
    EngineError,
    MissingExtraError,
    ModelError,
    OptionError,
    PurtreeError,
    PurtreeWarning,
)
from purtree.base.remedies import Remedy

__all__ = [
    "DataError",
    "EngineError",
    "MissingExtraError",
    "ModelError",
    "OptionError",
    "PurtreeError",
    "PurtreeWarning",
    "Remedy",
]
