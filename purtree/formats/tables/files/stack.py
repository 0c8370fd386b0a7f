"""A file's rows, held by column in little more room than the file takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import Any, cast

from purtree.base.values import Bools
from purtree.formats.tables.table import Cell


class Stack:
    """Rows of one width. The cells of a text file are joined by NUL, which no text holds."""

    def __init__(self, blocks: Iterable[Sequence[Sequence[Cell]]], *, is_text: bool) -> None:
        self._is_text = is_text
        pack: Callable[[Any], Any] = "\0".join if is_text else tuple
        self._blocks = [list(map(pack, zip(*block, strict=True))) for block in blocks if block]

    def joined(self, index: int, kept: Bools) -> str:
        """A text file's column as one text."""
        if kept.all():
            return "\0".join([block[index] for block in self._blocks])
        return "\0".join(cast(Iterable[str], self.cells(index, kept)))

    def cells(self, index: int, kept: Bools) -> Iterator[Cell]:
        parts = (block[index] for block in self._blocks)
        cells = chain.from_iterable(
            (part.split("\0") for part in parts) if self._is_text else parts
        )
        return cells if kept.all() else compress(cells, kept.tolist())
