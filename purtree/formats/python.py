"""Rules as a Python module without dependencies."""

from collections.abc import Iterator, Mapping

from purtree.core.data.schema import Feature
from purtree.core.expected.solve import RuleSource
from purtree.core.rules.fingerprint import fingerprint
from purtree.core.rules.model import class_shares, gives_rates, to_rules
from purtree.core.rules.records import RuleList, per_condition
from purtree.core.tree.conditions import Condition, Interval, IsMissing, chained, excluded
from purtree.formats.stored_values import StoredColumn, export_notes

_HEAD = '''\
"""Decision rules, exported by purtree. Each function takes a row as a dict."""

import datetime as dt
import decimal

NAN = float("nan")


def missing(value):
    return value != value


def _plain(value):
    if type(value).__name__ == "datetime64":
        value = value.astype("datetime64[us]")
    if isinstance(value, decimal.Decimal):
        long_code = value.is_finite() and 2**53 <= abs(value) < 10**100 and value == int(value)
        value = int(value) if long_code else float(value)
    elif hasattr(value, "item"):
        value = value.item()
    absent = value is None or type(value).__name__ in ("NAType", "NaTType") or missing(value)
    return None if absent else value


def _read(value, convert):
    value = _plain(value)
    blank = isinstance(value, str) and not value and convert.__name__ != "_text"
    return NAN if value is None or blank else convert(value)
'''

# These mirror the conversions in purtree.base.values; a property test holds them together.
_CONVERTERS = {
    "_text": """\
def _text(value):
    if isinstance(value, bool):
        return "true" if value else "false"
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e16
    return str(int(value) if whole else value)
""",
    "_code": """\
def _code(value):
    if not isinstance(value, str):
        return value
    try:
        return int(value) if value.isdecimal() else float(value)
    except ValueError:
        return NAN
""",
    "_truth": """\
def _truth(value):
    known = {"true": True, "false": False, "1": True, "0": False}
    return known.get(value.lower(), NAN) if isinstance(value, str) else value
""",
    "_time": '''\
def _time(value):
    """Microseconds since 1970, in UTC."""
    if isinstance(value, str):
        value = dt.datetime.fromisoformat(value)
    if not isinstance(value, dt.datetime):
        value = dt.datetime(value.year, value.month, value.day)
    since = dt.datetime.combine(value.date(), value.time()) - dt.datetime(1970, 1, 1)
    return float((since - (value.utcoffset() or dt.timedelta())) // dt.timedelta(microseconds=1))
''',
    "_clock": '''\
def _clock(value):
    """Microseconds since midnight."""
    time = dt.time.fromisoformat(value) if isinstance(value, str) else value
    return ((time.hour * 60 + time.minute) * 60 + time.second) * 1e6 + time.microsecond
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
    if not feature.is_discrete:
        return {"numeric": "float", "time": "_clock"}.get(feature.kind, "_time")
    example = feature.categories[0] if feature.categories else ""
    return (
        "_truth" if isinstance(example, bool) else "_text" if isinstance(example, str) else "_code"
    )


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


def _stored_test(condition: Condition, column: StoredColumn) -> str:
    main, also, but_not = column.condition(condition)
    tests = [_test(part, column.feature) for part in (main, *also)]
    text = f"({' or '.join(tests)})" if also else tests[0]
    return " and ".join([text, *(f"not {_test(part, column.feature)}" for part in but_not)])


def _answer(rules: RuleList, columns: Mapping[str, StoredColumn]) -> Iterator[str]:
    ordered = rules.by_priority("to_python")
    test = per_condition(rules, lambda c, _: _stored_test(c, columns[c.feature]))
    shares = class_shares(rules, "to_python").tolist() if gives_rates(rules) else None
    yield "def _answer(row):\n    x = {"
    for name, column in columns.items():
        yield f"        {name!r}: _read(row[{name!r}], {_converter(column.feature)}),"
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
    columns = {name: StoredColumn(feature) for name, feature in listed.tested.items()}
    used = {_converter(column.feature) for column in columns.values()}
    notes = "".join(f"# {line}\n" for line in export_notes(listed))
    parts = [
        _HEAD + (notes and f"\n\n{notes}"),
        *(source for name, source in _CONVERTERS.items() if name in used),
    ]
    parts += [
        f"MODEL_HASH = {fingerprint(listed)!r}\n",
        "\n".join(_answer(listed, columns)),
        _PREDICT,
    ]
    if listed.is_named:
        names = {rule.number: rule.name for rule in listed if rule.name is not None}
        parts += [f"NAMES = {names!r}\n", _NAME]
    if gives_rates(listed):
        parts += [f"CLASSES = {listed.schema.classes!r}\n", _PROBA]
    return "\n\n".join(parts)
