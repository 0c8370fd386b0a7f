"""Test rows as a file, and the answers that a deployed copy gave to them."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from toolz import valmap

from purtree.base import checks
from purtree.base.checks import find_name
from purtree.base.errors import DataError
from purtree.base.remedies import remedy
from purtree.base.values import (
    Answer,
    Floats,
    Ints,
    Value,
    as_code,
    as_number,
    as_text,
    as_truth,
    plain,
)
from purtree.core.data.schema import Feature, is_number
from purtree.core.rules.model import class_shares, gives_rates
from purtree.core.rules.records import RuleList
from purtree.formats.sql.expression import OUTPUTS, answers_of, names_event
from purtree.formats.stored_values import as_prepared
from purtree.formats.tables.table import Table, factorize

CLOSE = 1e-9  # Of the size of a rate, or of a regression's answer.
_SOURCES = 100  # Of one column's codes.

Cells: TypeAlias = Mapping[str, Answer]
Read: TypeAlias = Callable[[Feature, object], float]


class Output(NamedTuple):
    """What each rule gives in one column of answers, and whether rounding may change that."""

    answers: Sequence[Answer]
    is_measured: bool


class Fault(NamedTuple):
    witness: int
    output: str
    given: object
    expected: Answer


def _source_cells(feature: Feature) -> Iterator[tuple[Answer, float]]:
    """Codes, words and spellings as a system stores them, with what each stands for."""
    are_numbers = any(map(is_number, feature.categories))
    codes = [old for old in feature.replaced if feature.is_discrete or not isinstance(old, str)]
    codes.sort(key=lambda old: not math.isnan(feature.replaced[old]))  # Missing comes first.
    for old in [*codes[:_SOURCES], *feature.notation.spellings[:_SOURCES]]:
        cell = (old or None) if feature.is_discrete else feature.decode(float(old))
        code = as_code(old) if are_numbers else None
        yield code if is_number(code) and as_text(code) == old else cell, feature.read(cell)


def _as_stored(rules: RuleList, rows: Sequence[dict[str, Answer]]) -> list[dict[str, Answer]]:
    """A category that is also the code of another is written as its own code."""
    codes = {
        (name, feature.decode(code)): cell
        for name, feature in rules.tested.items()
        for cell, code in feature.replaced.items()
        if feature.is_discrete
        and cell
        and code == code
        and feature.read(feature.decode(code)) != code
    }
    return [{name: codes.get((name, own), own) for name, own in row.items()} for row in rows]


def with_source_cells(
    rules: RuleList, rows: Sequence[dict[str, Answer]]
) -> list[dict[str, Answer]]:
    """A further row for each code or word for missing, where ignoring it would change the most."""
    sources = [(f, *source) for f in rules.tested.values() for source in _source_cells(f)]
    if not sources:
        return list(rows)
    columns, more = _columns(rules, rows, Feature.encode), []
    rows = _as_stored(rules, rows)
    answers = factorize(rule.conclusion for rule in rules)[0]
    rates = factorize(rule.rates for rule in rules)[0]
    for feature, cell, new in sources:
        name = feature.name
        ways = (np.full(len(rows), number) for number in (feature.encode(cell), new))
        ignored, applied = (rules.rules_of(len(rows), {**columns, name: own}) for own in ways)
        changes = answers[ignored] != answers[applied], rates[ignored] != rates[applied]
        if (
            showing := next((c for c in (*changes, ignored != applied) if c.any()), None)
        ) is not None:
            more.append({**rows[int(showing.argmax())], name: cell})
    return [*rows, *more]


def cell_of(value: Answer, feature: Feature) -> Answer:
    """A value as it is written, such that a column with grouped digits cannot misread 1.125."""
    text = as_text(value)
    groups_by_points = feature.notation.thousands == "." and isinstance(value, float)
    return f"{text}0" if groups_by_points and text[-4:-3] == "." and "e" not in text else value


def _columns(rules: RuleList, rows: Sequence[Cells], read: Read) -> dict[str, Floats]:
    return {
        name: np.array([read(feature, row[name]) for row in rows], dtype=np.float64)
        for name, feature in rules.tested.items()
    }


def fired_on(rules: RuleList, rows: Sequence[Cells], *, raw: bool = True) -> Ints:
    """The rule that answers for each row. If `raw`, a code that is also a category is the code."""
    features = rules.tested if raw else valmap(as_prepared, rules.tested)

    def read(feature: Feature, value: object) -> float:
        return features[feature.name].read(value)

    return rules.rules_of(len(rows), _columns(rules, rows, read))


def require_telling(rules: RuleList, outputs: Iterable[Sequence[Answer]], advice: str) -> None:
    """Refuse a check that a constant would pass."""
    if len(rules) > 1 and all(len(set(answers)) == 1 for answers in outputs):
        raise DataError(
            "Every rule gives the same answer, so this check could show no wrong condition. "
            f"{advice}"
        )


def outputs_of(rules: RuleList, label: object = None, *, is_pmml: bool) -> dict[str, Output]:
    """The columns that `predict` and the exports can give, by their names."""
    target = rules.answer
    labels = Output([rule.conclusion for rule in rules], not target.is_discrete)
    numbers = Output([rule.number for rule in rules], False)
    found = {"prediction": labels, "rule": numbers}
    found |= {f"predicted_{target.name}": labels, "node_id": numbers}
    if rules.is_named:
        found["name"] = Output([rule.name or "" for rule in rules], False)
    if not gives_rates(rules):
        return found
    target = rules.schema.target
    shares = class_shares(rules, "verify")
    for category, own in zip(target.categories, shares.T.tolist(), strict=True):
        found |= {f"{form}_{as_text(category)}": Output(own, True) for form in ("p", "probability")}
    if is_pmml and not rules.action:  # There it is the probability of the class that is predicted.
        codes = [target.codes[answer] for answer in labels.answers]
        found["probability"] = Output(shares[range(len(rules)), codes].tolist(), True)
    elif label is not None or names_event(rules.schema):
        found["probability"] = Output(answers_of(rules, "probability", label), True)
    return found


def _agrees(given: object, expected: Answer, *, is_measured: bool) -> bool:
    text = "" if plain(given) is None else as_text(given).strip()
    if isinstance(expected, str):
        return expected in (given, text, text.removeprefix("'"))
    if isinstance(expected, bool):
        return bool(as_truth({"t": "true", "f": "false"}.get(text, text)) == expected)
    if not is_measured:
        return bool(as_code(text) == expected)
    number = as_number(text)
    return number is not None and math.isclose(number, expected, rel_tol=CLOSE)


class Answers:
    """A table of answers: the test row that each line is for, and the columns that are outputs."""

    def __init__(
        self, table: Table, key: str, rules: RuleList, rows: Sequence[Cells], label: object = None
    ) -> None:
        self.table, self.rules, self.rows = table, rules, rows
        self.numbers = self._numbers(key)
        names = (f"predicted_{rules.answer.name}", "node_id")
        outputs = outputs_of(rules, label, is_pmml=any(map(self._column, names)))
        if "probability" not in outputs and self._column("probability"):
            answers_of(rules, "probability", label)  # It says why they cannot be checked.
        columns = {name: self._column(name) for name in outputs}
        self.outputs = {column: outputs[name] for name, column in columns.items() if column}
        if not (columns["prediction"] or columns[names[0]]):
            self.outputs |= dict.fromkeys(self._holding_conclusions(), outputs["prediction"])
        if not self.outputs:
            usual = [name for name in OUTPUTS if name in outputs]
            raise DataError(f"The answers need one of the columns {checks.listing(usual)}.")

    def _numbers(self, key: str) -> list[int]:
        found = find_name(key, self.table.names)
        if found is None:
            raise DataError(f"The answers need the column {key!r}, which numbers the test rows.")
        numbers = [as_code(as_text(plain(cell)).strip()) for cell in self.table.cells(found)]
        if strange := [n for n in numbers if n not in range(1, len(self.rows) + 1)]:
            raise DataError(
                f"There are {len(self.rows)} test rows, but the answers name "
                f"{checks.listing(strange, 3)}. Were they written for another model, or with "
                f"other {remedy('decimals')}?"
            )
        return list(map(int, numbers))

    def _column(self, output: str) -> str | None:
        """An output that is named as an input gets a _, but only where that input stands too."""
        inputs = list(self.rules.schema.positions)
        names = (find_name(output + "_" * n, self.table.names) for n in (2, 1, 0))
        for name in filter(None, names):
            if (feature := find_name(name, inputs)) is None or not self._repeats(name, feature):
                return name
        return None

    def _holding_conclusions(self) -> Iterator[str]:
        """The other columns that have the model's words in them, whatever a copy calls those."""
        words = {rule.conclusion for rule in self.rules if isinstance(rule.conclusion, str)}
        inputs = list(self.rules.schema.positions)
        for name in self.table.names:
            is_free = name not in self.outputs and not find_name(name, inputs)
            if is_free and not words.isdisjoint(map(as_text, self.table.cells(name))):
                yield name

    def _repeats(self, name: str, feature: str) -> bool:
        """Whether a column only repeats an input. Times may be spelled in any way."""
        values = (self.rows[number - 1][feature] for number in self.numbers)
        pairs = [
            pair for pair in zip(self.table.cells(name), values, strict=True) if pair[1] is not None
        ]
        return all(
            as_text(cell) == as_text(value) or _agrees(cell, value, is_measured=True)
            for cell, value in pairs
            if isinstance(value, Value)
        )

    def faults(self, found: Ints) -> list[Fault]:
        """`found` has the position of the rule that should answer for each test row."""
        return sorted(self._faults(found.tolist()), key=lambda fault: fault.witness)

    def _faults(self, found: Sequence[int]) -> Iterator[Fault]:
        for name, (answers, is_measured) in self.outputs.items():
            for number, cell in zip(self.numbers, self.table.cells(name), strict=True):
                if not _agrees(
                    cell, expected := answers[found[number - 1]], is_measured=is_measured
                ):
                    yield Fault(number, name, cell, expected)
        name, output = next(iter(self.outputs.items()))
        for number in set(range(1, len(found) + 1)) - set(self.numbers):
            yield Fault(number, name, None, output.answers[found[number - 1]])
