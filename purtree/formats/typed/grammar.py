"""The grammar of rules. It finds the words, and leaves their meaning to others.

rule      = [name :] IF clause {AND clause} THEN answer | (OTHERWISE | ELSE | ALWAYS | FIRST) answer
clause    = (word sign word [sign word] | word [not] in {word, …} | word is [not] missing) [†]
answer    = [word =] word

Round or square brackets may stand for the braces, and (1, 2] and [1, 2) are ranges.
"""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from purtree.base.errors import ModelError
from purtree.base.languages import KEYWORDS
from purtree.base.phrases import KEYWORD
from purtree.base.values import as_text
from purtree.core.data.schema import Feature
from purtree.formats.typed.lines import rule_lines
from purtree.formats.typed.scanner import Place, Scanner, Vocabulary, Word, ending, folded

ORDER_SIGNS = ("<", "<=", ">", ">=")
NEGATIONS = ("!=", "not in", "known")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_SIGNS = {
    "<=": "<=|≤|=<",
    ">=": ">=|≥|=>",
    "!=": "!=|<>|≠",
    "=": "==?",
    "<": "<",
    ">": ">",
    "not in": f"∉|{KEYWORDS.not_in}",
    "in": f"∈|{KEYWORDS.in_}",
    "known": KEYWORDS.known,
    "unknown": KEYWORDS.unknown,
    "missing": KEYWORDS.missing,
}
_ANY_SIGN = "|".join(_SIGNS.values())
_OR = rf"(?<=\s)(?:{KEYWORDS.or_})\s"
_MARK = rf"†|\(\s*(?:{KEYWORDS.or_missing})\s*\)"
_END = r"(?<![!-\-/-:<-~])(?:#|//).*|$"  # Within a Latin word, as in C#, no comment starts.
_NUMBERED = r"#(?:\d|\s*\d+\s*$)"  # The # of queue #1 starts no comment after a bare word.


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


MAX_CHARACTERS = 64 << 20

_NAME_ENDS = ending(_ANY_SIGN)
_VALUE_ENDS = ending(
    rf"{_MARK}|(?:,\s*)?(?:{KEYWORDS.and_}|{KEYWORDS.then}|(?!{_NUMBERED})(?:{_END}))|{_OR}|[<>≤≥=≠]"
)
_CLOSERS = {"{": "}", "(": ")]", "[": "])"}  # The second of each only ends a range.
_MEMBER_ENDS = {opener: ending(rf",|[{re.escape(own)}]|$") for opener, own in _CLOSERS.items()}
_ANSWER_ENDS = ending(rf"[.;,]\s*(?:{_END})|(?!{_NUMBERED})(?:{_END})|=")
# The # of tag #urgent starts a comment only if tag is known.
_NEW_ANSWER_ENDS = ending(
    rf"[.;,]\s*(?:{_END})|(?!{_NUMBERED})(?:(?<=\s\s)|(?<=\t)|(?!#\S))(?:{_END})|="
)
_SIGN = _pattern("|".join(f"({forms})" for forms in _SIGNS.values()))
_FIGURES = r"(?:[-*•]|\d+[.),]|\d+(?:\s+[-\d∞][\d.e+%∞-]*(?=\s))*)?\s*"
_OPENING = _pattern(
    rf"{_FIGURES}(?:(?P<if>{KEYWORDS.if_})|(?:{KEYWORDS.else_})"
    rf"(?:\s*(?P<elif>{KEYWORDS.else_if}))?|(?P<first>{KEYWORDS.first}))"
    r"(?:[:,](?!\S)|(?<=[^\x00-~])[:,])?"
)
_NAMED = _pattern(
    rf'(?:{_FIGURES}(?<=\s))?(?P<name>"(?:[^"\\]|\\.)*"|[^\W\d][\w .-]*?|\d[\w.-]*)'
    rf"(?: \((?P<part>\d+)\))? ?:\s*(?={KEYWORDS.if_}|{KEYWORDS.else_}|{KEYWORDS.first})"
)
_STARTS = _pattern(f"{_OPENING.pattern}|{_NAMED.pattern}")
_JOINT = _pattern(rf",?\s*(?:(?P<and>{KEYWORDS.and_})|(?:{KEYWORDS.then})(?::(?!\S))?)")
_NEXT_JOINT = re.compile(f" (?:(?P<and>{KEYWORDS.printed_and})|{KEYWORDS.printed_then}) ")
_PRINTED_RANGE = re.compile(
    r"(?:(?P<low>-?[\d.]+) (?P<above>[<≤]) )?(?P<name>\w[^<>≤≥]*) "
    r"(?P<sign>[<>]=?|[≤≥]) (?P<end>-?[\d.]+)(?P<mark> †)?"
)
_ASCII = {"≤": "<=", "≥": ">="}
_MARKED, _EITHER, _EQUALS, _COMMA = map(_pattern, (_MARK, _OR, "==?", ","))
_REST, _STOP, _OPEN = map(_pattern, (rf",?\s*(?:{_END})", rf"[.;,]?\s*(?:{_END})", r"[{(\[]"))
_CONDITION = _pattern(f"{KEYWORDS.sign_of_conditions}|[<>≤≥]")
_NOTHING = Vocabulary(())


class Clause(NamedTuple):
    """A column, a key of `_SIGNS`, and what it is compared with.

    `marked` is for †, and `listed` is a list of values as it was typed, with its brackets.
    """

    name: Word
    sign: str
    values: tuple[Word, ...]
    marked: bool
    listed: str = ""

    @property
    def brackets(self) -> str:
        return folded(self.listed[:1] + self.listed[-1:])

    @property
    def is_range(self) -> bool:
        return self.brackets in ("(]", "[)")


class Statement(NamedTuple):
    """One rule as it was written. `subject` is the name before an = in its answer."""

    place: Place
    clauses: tuple[Clause, ...]
    subject: Word | None
    answer: Word
    is_first: bool
    name: str | None = None


def looks_like_rules(text: str) -> bool:
    starts = (_STARTS.match(line.strip()) for line in text.splitlines()[:1000])
    return any(start and (not start["if"] or _SIGN.search(start.string)) for start in starts)


class _Reader:
    def __init__(self, text: str, features: Mapping[str, Feature], target: Feature | None) -> None:
        self.scan, self.names = Scanner(rule_lines(text, _STARTS)), Vocabulary(features)
        self.categories = cache(
            lambda name: (
                Vocabulary(map(as_text, features[name].categories))
                if name in features
                else _NOTHING
            )
        )
        self.subjects = Vocabulary([target.name] if target else [])
        self.answers = Vocabulary(map(as_text, target.categories if target else ()))
        # Only the grammar can tell where a category ends, or a name that holds a sign.
        self.measures = {name for name, own in features.items() if not own.is_discrete}
        if any(map(_SIGN.search, map(folded, features))):
            self.measures.clear()
        self.seen: dict[str, tuple[Clause, ...]] = {}  # A tree's rules repeat most conditions.
        self.named: dict[str, int] = {}  # The line of each name.
        self.endings: dict[str, tuple[Word | None, Word]] = {}

    def statements(self) -> Iterator[Statement]:
        scan = self.scan
        while scan.next_line():
            place, name = scan.place, self.name()
            opening = scan.take(_OPENING) or scan.expected("IF or OTHERWISE")
            clauses = tuple(self.premise()) if opening["if"] or opening["elif"] else ()
            if (rest := scan.line[scan.at :]) not in self.endings:
                self.endings[rest] = self.answer()
            yield Statement(place, clauses, *self.endings[rest], bool(opening["first"]), name)

    def name(self) -> str | None:
        """The name before a rule. Only a numbered part, as in R07 (2), may repeat one."""
        scan = self.scan
        found = not _OPENING.match(scan.plain, scan.at) and scan.take(_NAMED)
        if not found:
            return None
        name, place = (
            scan.line[slice(*found.span("name"))],
            Place(scan.number, found.start("name") + 1),
        )
        try:
            name = json.loads(f'"{name[1:-1]}"') if found["name"][0] == '"' else name
        except ValueError:
            place.refuse("this name has a faulty escape.")
        if not name:
            place.refuse("a name cannot be empty.")
        if self.named.setdefault(name, scan.number) != scan.number and not found["part"]:
            place.refuse(
                f"line {self.named[name]} has the name {name!r} too. Rename one, or if both are "
                f"parts of one reason, write {name} (2)."
            )
        return name

    def go_on(self, what: str) -> None:
        """A rule may go on in the next line."""
        if self.scan.take(_REST) and not self.scan.next_line():
            self.scan.expected(what)

    def premise(self) -> list[Clause]:
        scan = self.scan
        found: list[Clause] = []
        while self.skim(found):
            line, start = scan.number, scan.at
            ahead = _NEXT_JOINT.search(scan.line, start)
            clauses = self.clauses()
            if ahead and (scan.number, scan.at) == (line, ahead.start() + 1):
                self.seen[scan.line[start : ahead.start()]] = clauses
            found += clauses
            if not self.joint():
                break
        return found

    def skim(self, found: list[Clause]) -> bool:
        """Add the conditions that were read before or are printed ranges. Do more follow?"""
        line, at = self.scan.line, self.scan.at
        for joint in _NEXT_JOINT.finditer(line, at):
            text = line[at : joint.start()]
            if not (clauses := self.seen.get(text) or self.printed_range(text, at)):
                break
            self.seen[text] = clauses
            found += clauses
            at = joint.end()
            if not joint["and"]:
                self.scan.move_to(at)
                return False
        self.scan.move_to(at)
        return True

    def printed_range(self, text: str, at: int) -> tuple[Clause, ...]:
        """As `clauses`, but five times as fast, for x ≤ 2 and 1 < x ≤ 2, which fill long lists."""
        found = _PRINTED_RANGE.fullmatch(text)
        if not found or found["name"] not in self.measures:
            return ()

        def word(part: str) -> Word:
            return Word(found[part], Place(self.scan.number, at + found.start(part) + 1))

        name, marked = word("name"), bool(found["mark"])
        last = Clause(name, _ASCII.get(found["sign"], found["sign"]), (word("end"),), marked)
        if not found["low"]:
            return (last,)
        return Clause(name, ">" if found["above"] == "<" else ">=", (word("low"),), marked), last

    def joint(self) -> bool:
        """Whether AND follows, and not THEN."""
        scan, end = self.scan, self.scan.place
        if _EITHER.match(scan.plain, scan.at):
            end.refuse("a rule has no OR. Write a rule for each side, or a set such as in {a, b}.")
        if scan.take(_REST) and not (scan.next_line() and _JOINT.match(scan.plain, scan.at)):
            end.refuse("expected AND or THEN, but the line ends.")
        return bool((scan.take(_JOINT) or scan.expected("AND or THEN"))["and"])

    def sign(self) -> str | None:
        found = self.scan.take(_SIGN)
        return found and list(_SIGNS)[(found.lastindex or 0) - 1]

    def clauses(self) -> tuple[Clause, ...]:
        scan, wanted = self.scan, "a condition such as age > 30, kind in {a, b} or age is missing"
        if _REST.match(scan.plain, scan.at) and not scan.is_at(self.names, _NAME_ENDS):
            self.go_on(wanted)  # A column may be called "# of rooms", which is no comment.
        left = scan.word(self.names, _NAME_ENDS, wanted)
        sign = self.sign() or scan.expected("a sign such as = or >")
        parts: list[tuple[Word, str, tuple[Word, ...]]]
        listed = ""
        if sign in ("missing", "unknown", "known"):
            parts = [(left, sign, ())]
        elif sign in ("in", "not in"):
            members, listed = self.members(self.categories(left.text))
            parts = [(left, sign, members)]
        else:
            parts = self.comparison(left, sign)
        marked = bool(scan.take(_MARKED))
        return tuple(Clause(*part, marked, listed) for part in parts)

    def comparison(self, left: Word, sign: str) -> list[tuple[Word, str, tuple[Word, ...]]]:
        """One of x < 2, 1 < x and 1 < x < 2."""
        scan, start = self.scan, self.scan.at
        if sign in ORDER_SIGNS:
            middle = scan.word(self.names, _VALUE_ENDS, "a value")
            if (second := self.sign()) in ORDER_SIGNS:
                right = scan.word(self.categories(middle.text), _VALUE_ENDS, "a value")
                return [(middle, _MIRRORED[sign], (left,)), (middle, second, (right,))]
            is_value = left.text not in self.names.exact and (
                middle.text in self.names.exact or re.fullmatch(r"[-+\d.,: ]+", left.text)
            )
            if is_value and not second:
                return [(middle, _MIRRORED[sign], (left,))]
            scan.at = start
        return [(left, sign, (scan.word(self.categories(left.text), _VALUE_ENDS, "a value"),))]

    def members(self, known: Vocabulary) -> tuple[tuple[Word, ...], str]:
        """The values between brackets, and all of that as it was typed."""
        scan, start = self.scan, self.scan.at
        opener = (scan.take(_OPEN) or scan.expected("{"))[0]
        found, typed = [], scan.line[start]
        while True:
            if scan.at == len(scan.line):
                self.go_on("a category")
                typed += " "
            if scan.line[scan.at] in (",", "}"):
                scan.expected("a category")
            start = scan.at
            found.append(scan.word(known, _MEMBER_ENDS[opener], "a category"))
            more = scan.take(_COMMA)
            typed += scan.line[start : scan.at]
            if not more:
                break
        closers = _CLOSERS[opener] if len(found) == 2 else _CLOSERS[opener][0]
        if not scan.plain.startswith(tuple(closers), scan.at):
            scan.expected(f"a comma or {closers[0]}")
        typed += scan.line[scan.at]
        scan.move_to(scan.at + 1)
        return tuple(found), typed

    def answer(self) -> tuple[Word | None, Word]:
        scan = self.scan
        start, subject = scan.at, scan.word(self.subjects, _ANSWER_ENDS, "a conclusion")
        named = bool(scan.take(_EQUALS))
        if named and subject.text not in self.subjects.exact and _CONDITION.search(subject.text):
            subject.place.refuse("conditions go before THEN, and one conclusion after it.")
        scan.at = scan.at if named else start
        answer = scan.word(self.answers, _ANSWER_ENDS, "a conclusion", _NEW_ANSWER_ENDS)
        is_new = not answer.is_quoted and answer.text not in self.answers.exact
        if is_new and KEYWORD.search(answer.text):
            answer.place.refuse(
                "a rule ends with one conclusion, and the next starts on a line of its own. "
                "If this is all one conclusion, put it in double quotes."
            )
        if not scan.take(_STOP):
            scan.expected("the end of the rule")
        return subject if named else None, answer


def statements(
    text: str, features: Mapping[str, Feature], target: Feature | None
) -> list[Statement]:
    """The rules in a text. The features and the target only help to tell where a word ends."""
    if len(text) > MAX_CHARACTERS:
        raise ModelError(f"The rules are longer than the limit of {MAX_CHARACTERS:,} characters.")
    found = list(_Reader(text, features, target).statements())
    return found or Place(1, 1).refuse("there are no rules. One reads IF age > 30 THEN approve.")
