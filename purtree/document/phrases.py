"""Names, values, numbers and conditions as people read them."""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction

from toolz import groupby

from purtree.data.notation import Notation
from purtree.data.schema import Feature
from purtree.data.values import Value, as_text
from purtree.document.languages import KEYWORDS
from purtree.document.words import words
from purtree.rules.records import Rule, RuleList, per_condition
from purtree.rules.stored_values import applied_and_left
from purtree.tree.conditions import Condition, Interval, IsMissing, chained, excluded
from purtree.tree.stats import Moments, Stats

MARK = "†"  # On a condition that a missing value meets too.
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
KEYWORD = re.compile(f"{KEYWORDS.quoted_in_answers}|[<>≤≥]", re.IGNORECASE)
CONNECTIVE = re.compile(KEYWORDS.connective, re.IGNORECASE)
# Characters that count as printable, and show nothing.
_UNSEEN = re.compile("(?<=[!-~])[\ufe00-\ufe0f]|[\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0]")
_TOKEN = r"[-+]?\w+(?:(?:[-+/&'’·]|(?<=\d)[,:](?=\d)|(?<=[!-~])\.(?=[!-~]))\w+)*(?:[-%％#]|\+*)"
_TOKENS = re.compile(f"{_TOKEN}(?: {_TOKEN})*")
_LONG_SET = 12  # A longer set is written by what it leaves out, if that is shorter.
_AWKWARD = re.compile(r'^$|^\s|\s$|[,{}"<>=≤≥≠†\\]|' + KEYWORDS.quoted_in_names)


def shown(value: object) -> str:
    """A name or value, in quotes and with escapes if it could be misread."""
    text = as_text(value)
    if text.isprintable() and not _AWKWARD.search(text):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in quoted)


def is_plain(text: str) -> bool:
    """Whether this is only words and numbers between single blanks, and joins no clauses.

    >>> [is_plain(text) for text in ("stay home", "A+", "$1,500", "queue #1", "go unless wet")]
    [True, True, True, False, False]
    """
    kinds = ("Mn", "Mc", "Sc", "So")  # Accents, currencies and pictures count as letters.
    letters = "".join("字" if unicodedata.category(c) in kinds else c for c in text)
    return bool(_TOKENS.fullmatch(letters)) and not (
        CONNECTIVE.search(text) or _UNSEEN.search(text)
    )


def amount(number: float | Fraction, digits: int = 2) -> str:
    """A statistic, rounded to some decimals but to no fewer than two significant digits."""
    value = float(number)
    if not math.isfinite(value):
        return str(value).replace("inf", "∞")
    if abs(value) >= 1e15 or 0 < abs(value) < 10 ** (1 - digits):
        return f"{value:.{max(digits - 1, 2)}g}"
    return f"{value + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def whole(number: float) -> str:
    return f"{round(number, 1):,}".removesuffix(".0")


def percent(share: float) -> str:
    """A share, which reads 100% or 0% only if it is that."""
    if math.isnan(share):
        return "-"
    if 1e-9 < share < 1 - 1e-9:
        share = min(max(share, 0.001), 0.999)
    return f"{share:.1%}"


def stats_text(stats: Stats, classes: Sequence[Value], say: Mapping[str, str]) -> str:
    """The rows of each class that has any; or their number, mean and spread."""
    if isinstance(stats, Moments):
        mean = amount(stats.mean, 4)
        deviation = amount(math.sqrt(stats.variance), 4)
        return say["moments"].format(weight=amount(stats.weight), mean=mean, deviation=deviation)
    pairs = zip(classes, stats, strict=True)
    return say["comma"].join(f"{shown(c)} × {amount(n)}" for c, n in pairs if n) or "0"


def weights_note(
    classes: Sequence[Value], factors: Sequence[float] | None, key: str, say: Mapping[str, str]
) -> list[str]:
    """The sentence that says which figures include class weights, if there are any."""
    return [say[key].format(weights=stats_text(tuple(factors), classes, say))] if factors else []


def counts_text(stats: Stats) -> str:
    numbers = (stats.weight, stats.mean) if isinstance(stats, Moments) else stats
    return f"({', '.join(map(amount, numbers))})"


def listed(values: Sequence[Value], say: Mapping[str, str], most: int | None = None) -> str:
    """Categories in braces, of which only so many are named."""
    names = [shown(value) for value in values[:most]]
    if len(values) > len(names):
        names[-1] = say["plus more"].format(n=len(values) - len(names) + 1)
    return f"{{{', '.join(names)}}}"


def membership(
    values: Sequence[Value], say: Mapping[str, str], most: int | None, *, negated: bool = False
) -> str:
    """What follows a column's name to say that it is one of these categories, or none of them."""
    if len(values) == 1:
        return f"{'≠' if negated else '='} {shown(values[0])}"
    return f"{say['not in' if negated else 'in']} {listed(values, say, most)}"


def range_text(interval: Interval, name: str, spell: Callable[[float], str]) -> str:
    if interval.low == interval.high and interval.low_closed and interval.high_closed:
        return f"{name} = {spell(interval.low)}"
    return chained(interval, name, spell, "≤", "≥")


def predicate(
    condition: Condition,
    feature: Feature,
    say: Mapping[str, str],
    name: str,
    most: int | None = None,
) -> str:
    """A condition, with `name` standing for its column. A picture names `most` categories."""
    if isinstance(condition, IsMissing):
        return f"{name} {say['is missing or unknown' if feature.is_discrete else 'is missing']}"
    mark = f" {MARK}" if condition.missing else ""
    if isinstance(condition, Interval):
        text = range_text(condition, name, feature.spell)
        return text + mark if text else f"{name} {say['is known']}"
    if condition.missing and len(condition.values) > max(_LONG_SET, len(feature.categories) / 2):
        return f"{name} {membership(excluded(condition, feature), say, most, negated=True)}{mark}"
    return f"{name} {membership(condition.values, say, most)}{mark}"


def _steps(notations: Mapping[str, Notation], opening: str, say: Mapping[str, str]) -> list[str]:
    steps = [(step, name) for name, notation in notations.items() for step in notation.steps()]
    lines = []
    for (step, *values), places in groupby(0, steps).items():
        names = ", ".join(repr(name) for _, name in places)
        lines.append(f"- {say[f'prepare {step}'].format(*values)}{say['colon']}{names}")
    return [say[opening], *lines] if lines else []


def preparation(rules: RuleList, lang: str = "en") -> list[str]:
    """What the file reader did to the tested columns."""
    return _steps({name: f.notation for name, f in rules._tested.items()}, "prepare", words(lang))


def export_notes(rules: RuleList, *, raw: bool = False) -> list[str]:
    """What of that an export leaves to its user, and what it does itself."""
    parts = {name: applied_and_left(feature, raw=raw) for name, feature in rules._tested.items()}
    applied, left = ({name: pair[n] for name, pair in parts.items()} for n in (0, 1))
    return [*_steps(left, "prepare", words("en")), *_steps(applied, "applied", words("en"))]


def phrasing(rules: RuleList, say: Mapping[str, str]) -> Callable[[Condition], str]:
    names = {name: shown(name) for name in rules._tested}
    return per_condition(rules, lambda c, feature: predicate(c, feature, say, names[c.feature]))


def exact_premise(rules: RuleList, say: Mapping[str, str]) -> Callable[[Rule], str]:
    """A rule's exact conditions, in words that need no footnote."""
    phrase = phrasing(rules, say)

    def spelled(condition: Condition) -> str:
        text = phrase(condition)
        return f"{text[:-2]} {say['or missing']}" if text.endswith(f" {MARK}") else text

    return lambda rule: f" {say['and']} ".join(map(spelled, rule.conditions)) or say[rules._bare]


def path_text(path: Iterable[object]) -> str:
    """A node as the command line names it."""
    return ".".join(map(str, path)) or "root"
