"""Moving along a line of rules, in which names and categories need no quotes.

Where such a word ends depends on the words that are known, so no fixed grammar can say. The longest
known word that something fitting follows is taken.
"""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple, NoReturn

from purtree.base.checks import loosely
from purtree.base.errors import ModelError
from purtree.base.signs import IN_RULES

_FOLDED = re.compile(f"[{re.escape(''.join(map(chr, IN_RULES)))}]")
_VISIBLE = re.compile(r"\S")
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'""")
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U(00(?:0[0-9a-f]|10)[0-9a-f]{4})|(.))")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", '"': '"', "'": "'", "\\": "\\"}
_SLACK = 40  # What follows a word is known within this many characters.


def folded(text: str) -> str:
    return text.translate(IN_RULES) if _FOLDED.search(text) else text


def _unescaped(found: re.Match[str]) -> str:
    code = found[1] or found[2] or found[3]
    return chr(int(code, 16)) if code else _ESCAPED.get(found[4], found[0])


class Place(NamedTuple):
    line: int
    column: int

    def refuse(self, fault: str) -> NoReturn:
        raise ModelError(f"line {self.line}, column {self.column}: {fault}".strip())


class Word(NamedTuple):
    text: str
    place: Place
    is_quoted: bool = False


class Vocabulary:
    """Known words, which may also be typed in another case or width if that leaves no doubt."""

    def __init__(self, words: Iterable[str]) -> None:
        self.exact = set(words)
        self.longest = max(map(len, self.exact), default=0)
        self._loose: dict[str, str | None] = {}
        for word in self.exact:
            key = loosely(folded(word))
            self._loose[key] = None if key in self._loose else word

    def find(self, text: str) -> str | None:
        return text if text in self.exact else self._loose.get(loosely(folded(text)))


def ending(follower: str) -> re.Pattern[str]:
    """The places at which a word may end, because this follows."""
    return re.compile(rf"(?<=\S)(?=\s*(?:{follower}))", re.IGNORECASE)


class Scanner:
    """A position in some lines. Patterns see plain punctuation, and words stay as typed."""

    def __init__(self, lines: Iterable[tuple[int, str]]) -> None:
        self._lines = iter(lines)
        self.number, self.line, self.plain, self.at = 0, "", "", 0

    def next_line(self) -> bool:
        found = next(self._lines, None)
        if found:
            self.number, self.line = found
            self.plain, self.at = folded(self.line), len(self.line) - len(self.line.lstrip())
        return bool(found)

    @property
    def place(self) -> Place:
        return Place(self.number, self.at + 1)

    def move_to(self, end: int) -> None:
        visible = _VISIBLE.search(self.line, end)
        self.at = visible.start() if visible else len(self.line)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.plain, self.at)
        if found:
            self.move_to(found.end())
        return found

    def expected(self, what: str) -> NoReturn:
        rest = self.line[self.at :].strip()
        self.place.refuse(
            f"expected {what}, but {f'found {rest[:30]!r}' if rest else 'the line ends'}."
        )

    def word(
        self,
        known: Vocabulary,
        ends: re.Pattern[str],
        what: str,
        new_ends: re.Pattern[str] | None = None,
    ) -> Word:
        """A quoted word, or the longest known one, or else all up to the first place to end.

        `new_ends` are those places, if they are fewer for a word that is not known.
        """
        place, start = self.place, self.at
        if start == len(self.line):
            self.expected(what)
        quoted = self._quoted(self.line, '"')
        text, end = quoted or self.bare(known, ends, new_ends) or self.expected(what)
        if not quoted and text not in known.exact and self.plain[start] in "\"'":
            quoted = self._quoted(self.plain, "\"'")
            text, end = quoted or place.refuse("this quote is not closed.")
        self.move_to(end)
        return Word(known.find(text) or text, place, bool(quoted))

    def is_at(self, known: Vocabulary, ends: re.Pattern[str]) -> bool:
        """Whether one of the known words starts here, exactly as it is spelled."""
        found = self.bare(known, ends)
        return found is not None and found[0] in known.exact

    def _quoted(self, line: str, quotes: str) -> tuple[str, int] | None:
        if line[self.at : self.at + 1] not in tuple(quotes):
            return None
        found = _QUOTED.match(line, self.at) or self.place.refuse("this quote is not closed.")
        return _ESCAPE.sub(_unescaped, self.line[self.at + 1 : found.end() - 1]), found.end()

    def bare(
        self, known: Vocabulary, ends: re.Pattern[str], new_ends: re.Pattern[str] | None = None
    ) -> tuple[str, int] | None:
        start, reach = self.at, self.at + 2 * known.longest
        found_ends = ends.finditer(self.plain, start + 1, reach + _SLACK) if known.exact else ()
        stops = list(takewhile(lambda stop: stop <= reach, (end.start() for end in found_ends)))
        words = [(self.line[start:stop], stop) for stop in reversed(stops)]
        for text, stop in words:
            if text in known.exact:
                return text, stop
        for text, stop in words:
            if found := known.find(text):
                return found, stop
        first = (new_ends or ends).search(self.plain, start + 1)
        return first and (self.line[start : first.start()], first.start())
