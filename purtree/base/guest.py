"""Borrowing settings that belong to the whole process."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# A block that saves such a setting and restores it must hold this. Two threads that overlapped
# would each restore what the other had set, and so leave it changed for good.
BORROWING = threading.RLock()


@contextmanager
def ignoring(category: type[Warning]) -> Iterator[None]:
    """Hide one kind of warning while the block lasts."""
    with BORROWING, warnings.catch_warnings(action="ignore", category=category):
        yield
