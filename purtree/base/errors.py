"""The exceptions and the warning that purtree raises."""

import logging
import re
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from purtree.base.remedies import Remedy, remedies_in, worded


def _shown(message: str) -> str:
    """A name from a user's file must not steer the terminal that shows it."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda c: repr(c[0])[1:-1], worded(message))


class _Message(Exception):
    def __init__(self, message: str = "") -> None:
        super().__init__(_shown(message))
        self._message = message

    @property
    def message(self) -> str:
        """The text with its remedies still marked, for a longer message to quote."""
        return self._message

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """The options that the message offers, in its order."""
        return remedies_in(self.message)

    def __str__(self) -> str:
        return _shown(self.message)


class PurtreeError(_Message):
    """The base of every error that a user can cause."""


class DataError(PurtreeError, ValueError):
    """A table cannot be read, or does not suit the task or the model."""


class OptionError(PurtreeError, ValueError):
    """An argument has a value that cannot be used."""


class ModelError(PurtreeError, ValueError):
    """A tree, a rule list, a decision model or the file of one is not valid."""


class EngineError(PurtreeError, RuntimeError):
    """DuckDB or Spark failed to run a query."""


class MissingExtraError(PurtreeError, ImportError):
    """An optional package is not installed."""


class PurtreeWarning(_Message, UserWarning):
    """Input is legal but suspicious."""


def note(message: str) -> None:
    """Log what was done unasked. The command line shows it unless it is told to be quiet."""
    extra = {"remedies": remedies_in(message)}
    logging.getLogger("purtree").info("%s", _shown(message), extra=extra)


def warn(message: str) -> None:
    """Issue a PurtreeWarning that points at the first caller outside the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("purtree."):
        frame, level = frame.f_back, level + 1
    warnings.warn(PurtreeWarning(message), stacklevel=level)


# A block that saves such a setting and restores it must hold this. Two threads that overlapped
# would each restore what the other had set, and so leave it changed for good.
BORROWING = threading.RLock()


@contextmanager
def ignoring(category: type[Warning]) -> Iterator[None]:
    """Hide one kind of warning while the block lasts."""
    with BORROWING, warnings.catch_warnings(action="ignore", category=category):
        yield
