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

__all__ = [
    "DataError",
    "EngineError",
    "MissingExtraError",
    "ModelError",
    "OptionError",
    "PurtreeError",
    "PurtreeWarning",
]
