"""What a message asks for, as data: an option and its value.

`remedy` gives a record as a marked piece of text, so that it can stand in an f-string. An error, a
warning or a note finds the records in its message, and words them for whoever reads it.

>>> message = f"For a line of notes, give {remedy('skip', [3])}."
>>> remedies_in(message)
(Remedy(option='skip', value=[3]),)
>>> worded(message)
'For a line of notes, give skip=[3].'
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby, islice
from typing import Any, NamedTuple

# Unicode keeps these two characters for a program's own use, and `repr` escapes them in a cell.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MARKED = re.compile(f"{_OPEN}([0-9a-f]+){_CLOSE}")
_SHORT_RUN = 5
_MOST_PAIRS = 12  # In a message.


class Remedy(NamedTuple):  # Not of attrs, which the help does without.
    """A keyword and its value, which is None where the user must choose one.

    An `option` with a dot, such as `edit.refresh`, is a function to call.
    """

    option: str
    value: Any = None

    def __str__(self) -> str:
        if "." in self.option:
            return self.option
        if self.option == "skip" and self.value:
            parts = (
                f"*range({r.start}, {r.stop})" if r[1:] else str(r[0]) for r in runs(self.value)
            )
            return f"skip=[{', '.join(parts)}]"
        if isinstance(self.value, str):
            return f"{self.option}={json.dumps(self.value, ensure_ascii=False)}"
        return f"{self.option}={'' if self.value is None else self.value}"


def runs(lines: Iterable[int]) -> Iterator[range]:
    """Rising line numbers as ranges. A few in a row stay single."""
    for _, pairs in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]):
        run = [line for _, line in pairs]
        if len(run) > _SHORT_RUN:
            yield range(run[0], run[-1] + 1)
        else:
            yield from (range(line, line + 1) for line in run)


_WORDING: ContextVar[Callable[[Remedy], str]] = ContextVar("wording", default=str)


def remedy(option: str, value: object = None) -> str:
    """A remedy for a message. Any other text that holds one must be `worded`."""
    record = json.dumps([option, value], default=str)
    return f"{_OPEN}{record.encode().hex()}{_CLOSE}"


def recoding(column: str, cells: Mapping[str, str]) -> str:
    """The remedy that replaces some cells of a column."""
    return remedy("recode", {column: dict(islice(cells.items(), _MOST_PAIRS))})


def _record(marked: re.Match[str]) -> Remedy:
    return Remedy(*json.loads(bytes.fromhex(marked[1])))


def remedies_in(message: str) -> tuple[Remedy, ...]:
    return tuple(map(_record, _MARKED.finditer(message)))


def worded(message: str) -> str:
    """The message with its remedies as keywords, unless another `wording` is in force."""
    return _MARKED.sub(lambda marked: _WORDING.get()(_record(marked)), message)


@contextmanager
def wording(word: Callable[[Remedy], str]) -> Iterator[None]:
    """Word remedies in another way, as the command line does."""
    token = _WORDING.set(word)
    try:
        yield
    finally:
        _WORDING.reset(token)
