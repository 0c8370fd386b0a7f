"""Rules as a Python module without dependencies."""

import math
from collections.abc import Iterator, Mapping

from toolz import valfilter

from purtree.core.data.schema import Feature
from purtree.core.expected.solve import RuleSource
from purtree.core.rules.fingerprint import fingerprint
from purtree.core.rules.model import class_shares, gives_rates, to_rules
from purtree.core.rules.records import RuleList, per_condition
from purtree.core.tree.conditions import Condition, Interval, IsMissing, chained, excluded
from purtree.formats.stored_values import export_notes

_HEAD = '''\
"""Decision rules, exported by purtree. Each function takes a row as a dict."""

import datetime as dt
import decimal
import re
import unicodedata

NAN = float("nan")


def missing(value):
    return value != value


def _plain(value, widened):
    if type(value).__name__ == "datetime64":
        value = value.astype("datetime64[us]")
    elif type(value).__name__ == "timedelta64":
        value = value.astype("timedelta64[us]")
    elif type(value).__name__ == "float32" and not widened:
        value = float(str(value))
    if isinstance(value, decimal.Decimal):
        long_code = value.is_finite() and 2**53 <= abs(value) < 10**100 and value == int(value)
        value = int(value) if long_code else float(value)
    elif hasattr(value, "item"):
        value = value.item()
    absent = value is None or type(value).__name__ in ("NAType", "NaTType") or missing(value)
    return None if absent else value


def _tidy(text):
    return unicodedata.normalize("NFC", text.strip()).strip("\\u200b\\ufeff")
'''

# These mirror Feature.read and the reader of files; a property test holds them together.
_READERS = {
    "_category": r'''def _form(text, trims, folds, cuts_zeros):
    text = _tidy(text) if trims else text
    text = text.casefold().replace("i\u0307", "i") if folds else text
    is_cut = cuts_zeros and re.fullmatch(r"-?[0-9]+\.[0-9]*0", text)
    return text.rstrip("0").rstrip(".") if is_cut else text


def _category(value, known, null=NAN, folds=True, apart=(), strict=(), widened=False):
    """Blanks and letter case count only among the spellings that training told `apart`."""
    value = _plain(value, widened)
    if value is None:
        return null
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e16
    text = str(value).lower() if isinstance(value, bool) else str(int(value) if whole else value)
    key = _form(text, True, folds, True)
    return known.get(_form(text, *strict) if key in apart else key, NAN)
''',
    "_measure": r"""def _measure(value, convert, replaced={}, widened=False, **notation):
    value = _plain(value, widened)
    value = _tidy(value) if isinstance(value, str) else value
    if value is None or isinstance(value, str):
        if (value or "") in replaced:
            return replaced[value or ""]
        if (value or "").lower() in ("", "?", r"\n", "na", "n/a", "nan", "null", "none"):
            return NAN
    number = convert(value, **notation)
    return replaced.get(number, number)
""",
    "_number": r'''def _number(value, unit="", thousands="", comma=False):
    """A number, or its text as training had it. A duration is in seconds, or else in days."""
    span = re.fullmatch(r"(?:([+-]?\d+) days?,? ?)?(?:([+-]?)(\d+):(\d\d):([\d.]+))?", str(value))
    if span and unit in ("seconds", "days"):
        days, sign, hours, minutes, seconds = span.groups("0")
        clock = dt.timedelta(hours=int(hours), minutes=int(minutes), seconds=float(seconds))
        value = dt.timedelta(days=int(days)) + (-clock if sign == "-" else clock)
    if isinstance(value, dt.timedelta) and unit in ("seconds", "days"):
        return value / dt.timedelta(**{unit: 1})
    if not isinstance(value, str):
        return float(value)
    text = unicodedata.normalize("NFKC", value).replace("\u2212", "-").replace("\u2019", "'")
    for part in re.findall(r"\w+|\W", unicodedata.normalize("NFKC", unit)):
        text = re.sub(re.escape(part.removesuffix("s")) + "s?(?=[^a-z]|$)", "", text, count=1)
    text = re.sub(r"^\((.*)\)$", r"-\1", re.sub("[ ']", "", text))
    if comma or thousands == ".":
        return float(re.sub(r"\.(?=\d{3}(\D|$))", "", text).replace(",", "."))
    return float(re.sub(r",(?=(\d\d,)*\d{3}(\D|$))", "", text) if thousands or unit else text)
''',
    "_clock": r'''def _iso_clock(text):
    form = r"(?i)([上下]午)? ?(\d\d?)([:：][\d:：.,]+) ?(?:([ap])\.?m\.?)? ?(.*)"
    found = re.fullmatch(form, text)
    if not found:
        return text
    half = (found[1] or found[4] or "").lower()
    hour = int(found[2]) % 12 + 12 * (half in ("p", "下午")) if half else int(found[2])
    return f"{hour:02}{found[3].replace('：', ':')}{found[5].replace('UTC', 'Z')}"


def _clock(value):
    """Microseconds since midnight."""
    time = dt.time.fromisoformat(_iso_clock(value)) if isinstance(value, str) else value
    return ((time.hour * 60 + time.minute) * 60 + time.second) * 1e6 + time.microsecond
''',
    "_time": r'''def _iso_moment(text, order, century):
    form = r"(\d+|[A-Za-z]+)\D+?(\d+|[A-Za-z]{3,})\D+?(\d+)日?(?:(?:T|,? +)(.+))?"
    found = re.fullmatch(form, text)
    if not found:
        return text
    first, second, third, clock = found.groups()
    order = "mdy" if first.isalpha() else "dmy" if second.isalpha() else order
    if len(first) == 4 and first.isdecimal():
        order = "ymd"
    elif order is None:
        raise ValueError(f"{text!r} could be several dates. Write it as 2024-12-31.")
    year, month, day = ([first, second, third][order.index(part)] for part in "ymd")
    if month.isalpha():
        months = "jan feb mar apr may jun jul aug sep oct nov dec".split()
        month = months.index(month[:3].lower()) + 1
    year = int(year) if len(year) == 4 else century + (int(year) - century) % 100
    return f"{dt.date(year, int(month), int(day))}T{_iso_clock(clock or '00:00')}"


def _time(value, order=None, century=1969):
    """Microseconds since 1970, in UTC."""
    if isinstance(value, str):
        value = dt.datetime.fromisoformat(_iso_moment(value, order, century))
    if not isinstance(value, dt.datetime):
        value = dt.datetime(value.year, value.month, value.day)
    since = dt.datetime.combine(value.date(), value.time()) - dt.datetime(1970, 1, 1)
    return float((since - (value.utcoffset() or dt.timedelta())) // dt.timedelta(microseconds=1))
''',
}

_PREDICT = '''\
def predict(row):
    """The conclusion of the rule that answers for the row."""
    return _answer(row)[1]


def rule_number(row):
    return _answer(row)[0]
'''

_NAME = """\
def rule_name(row):
    return NAMES.get(rule_number(row))
"""

_PROBA = '''\
def predict_proba(row):
    """The model's rate of each class, for the rule that answers for the row."""
    return dict(zip(CLASSES, _answer(row)[2]))
'''


def _converter(feature: Feature) -> str:
    return {"numeric": "_number", "time": "_clock"}.get(feature.kind, "_time")


def _readers(feature: Feature) -> list[str]:
    if feature.is_discrete:
        return ["_category"]
    return ["_measure", _converter(feature), *(["_clock"] if feature.is_temporal else [])]


def _source(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_source(own)}" for key, own in value.items()) + "}"
    return "NAN" if value != value else repr(value)


def _reading(feature: Feature) -> tuple[str, dict[str, object]]:
    """The function that reads a column, and those of its arguments that are not the defaults."""
    own = feature.notation
    settings: dict[str, object] = {"widened": own.widened}
    if feature.is_discrete:
        spellings = feature.spellings
        codes = spellings.by_key.items()
        known = {key: feature.decode(code) for key, code in codes if not math.isnan(code)}
        settings |= {"apart": tuple(sorted(spellings.apart))}
        settings |= {"strict": tuple(spellings.strict) if spellings.apart else ()}
        settings = {"known": known} | valfilter(bool, settings)
        if not spellings.usual.folds:
            settings["folds"] = False
        if (null := feature.decode(feature.read(None))) is not None:
            settings["null"] = null
        return "_category(row[{!r}], **{})", settings
    settings["replaced"] = feature.replaced
    if feature.kind == "numeric":
        settings |= {"unit": own.unit, "thousands": own.thousands, "comma": own.decimal == ","}
    elif feature.kind != "time":
        settings |= {"order": own.date_order, "century": own.century}
    return f"_measure(row[{{!r}}], {_converter(feature)}, **{{}})", valfilter(bool, settings)


def _test(condition: Condition, feature: Feature) -> str:
    value = f"x[{feature.name!r}]"
    if isinstance(condition, IsMissing):
        return (
            f"{value} not in {feature.categories!r}" if feature.is_discrete else f"missing({value})"
        )
    if not isinstance(condition, Interval):
        values = excluded(condition, feature) if condition.missing else condition.values
        if len(values) == 1:
            return f"{value} {'!=' if condition.missing else '=='} {values[0]!r}"
        return f"{value} {'not in' if condition.missing else 'in'} {values!r}"

    def bound(number: float) -> str:
        return (
            f"{_converter(feature)}({feature.spell(number)!r})"
            if feature.is_temporal
            else repr(number)
        )

    text = chained(condition, value, bound) or f"not missing({value})"
    return f"({text} or missing({value}))" if condition.missing else text


def _answer(rules: RuleList) -> Iterator[str]:
    ordered = rules.by_priority("to_python")
    test = per_condition(rules, _test)
    shares = class_shares(rules, "to_python").tolist() if gives_rates(rules) else None
    readings = {name: _reading(feature) for name, feature in rules.tested.items()}
    yield "READING = {"
    for name, (_, settings) in readings.items():
        yield f"    {name!r}: {_source(settings)},"
    yield "}\n\n\ndef _answer(row):\n    x = {"
    for name, (call, _) in readings.items():
        yield f"        {name!r}: {call.format(name, f'READING[{name!r}]')},"
    yield "    }"
    for position, rule in enumerate(ordered):
        result = f"return {rule.number}, {rule.conclusion!r}"
        result += f", {tuple(shares[position])}" if shares else ""
        if not rule.conditions or position == len(ordered) - 1:
            yield f"    {result}\n"
            return
        yield f"    if {' and '.join(map(test, rule.conditions))}:\n        {result}"


def to_python(rules: RuleSource) -> str:
    """A module that defines `predict(row)` and `rule_number(row)` for a dict, and for classes
    `predict_proba(row)`, and for named rules `rule_name(row)`. It needs only the standard library.

    >>> import purtree as pt
    >>> module = {}
    >>> exec(pt.export.to_python(pt.id3(pt.examples.loan())), module)
    >>> module["predict"]({"有自己的房子": "否", "有工作": "是"})
    '是'
    """
    listed = to_rules(rules)
    used = {name for feature in listed.tested.values() for name in _readers(feature)}
    notes = "".join(f"# {line}\n" for line in export_notes(listed.tested.values()))
    parts = [
        _HEAD + (notes and f"\n\n{notes}"),
        *(source for name, source in _READERS.items() if name in used),
    ]
    parts += [
        f"MODEL_HASH = {fingerprint(listed)!r}\n",
        "\n".join(_answer(listed)),
        _PREDICT,
    ]
    if listed.is_named:
        names = {rule.number: rule.name for rule in listed if rule.name is not None}
        parts += [f"NAMES = {names!r}\n", _NAME]
    if gives_rates(listed):
        parts += [f"CLASSES = {listed.schema.classes!r}\n", _PROBA]
    return "\n\n".join(parts)
