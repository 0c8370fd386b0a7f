"""Sharing columns among threads. A column's result is the same whoever works on it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from attrs import frozen

_WORTH_A_THREAD = 100_000  # Entries; below this, handing work over costs more than it saves.


@frozen(eq=False)
class ColumnPool:
    """Threads that start when first needed and end with this record."""

    size: int

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.size - 1)

    def spread(self, work: Callable[[int, int], None], n_columns: int, n_rows: int) -> None:
        """Call `work(first, last)` on ranges that cover the columns."""
        parts = max(min(self.size, n_columns, n_columns * n_rows // _WORTH_A_THREAD), 1)
        ends = [n_columns * part // parts for part in range(parts + 1)]
        others = [self._pool.submit(work, ends[part], ends[part + 1]) for part in range(1, parts)]
        work(0, ends[1])
        for other in others:
            other.result()
