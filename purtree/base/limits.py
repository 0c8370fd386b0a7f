"""The sizes past which a table is refused."""

from purtree.base.errors import DataError

MAX_COLUMNS = 20_000
MAX_CATEGORIES = 1_000_000
MAX_CLASSES = 1_000
MAX_UNPACKED = 1 << 30  # Bytes.
MAX_ROWS = 500_000_000  # The split search keeps a row number and two flags in 32 bits.


def check_limit(what: str, count: int, limit: int, advice: str = "") -> None:
    if count > limit:
        raise DataError(f"{what}: {count:,} is past the limit of {limit:,}. {advice}".strip())


def unpacked_limit(packed: int) -> int:
    """The most bytes that a compressed file of this size may hold.

    Tables seldom shrink to a hundredth, so what unpacks to more is refused long before the limit.
    """
    return min(MAX_UNPACKED, max(100 * packed, MAX_UNPACKED // 8))


def check_cells(name: str, cells: int, size: int) -> None:
    """A file of so many bytes may leave out empty cells, each of which takes eight in memory."""
    advice = "Clear what stands far from the table, or save it as CSV or Parquet."
    check_limit(f"{name} has too many cells for its size", cells, unpacked_limit(size) // 8, advice)
