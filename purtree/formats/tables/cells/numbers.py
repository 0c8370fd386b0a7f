"""Numbers as files write them: with either decimal mark, grouped digits, or a sign for a unit."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from purtree.base.remedies import remedy
from purtree.base.signs import IN_CELLS
from purtree.base.values import Floats
from purtree.core.data import units
from purtree.core.data.units import COMMA_MONEY, MONEY
from purtree.formats.tables.cells.written import CellError, Written, keep_as_categories, only, stray
from purtree.formats.tables.table import Cell, Column

_PLAIN = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.IGNORECASE)
# For each decimal mark, the form of a number whose digits are grouped. India has 12,34,567.
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d\d)*([, '])\d{3}(?:\1\d{3})*(?:\.\d+)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. '])\d{3}(?:\1\d{3})*(?:,\d+)?"),
}
_OTHER_MARK = {".": ",", ",": "."}
_DIGITS = r"[+-]?(?:\d[\d.,' ]*(?<! )|[.,]\d+)"
_BEFORE = re.compile(rf"([+-]?) ?({MONEY}) ?({_DIGITS})")
_OWED = re.compile(rf"({MONEY}) ?\((.*)\)")  # A spreadsheet's accounting format: $ (5.00).
_AFTER = re.compile(rf"({_DIGITS}) ?({MONEY}|[%‰])")
# Forms that are surely meant as numbers, but whose value the file does not settle.
_DRESSED = re.compile(rf"{_DIGITS} ?-|\({_DIGITS}%?\)|'{_DIGITS}|=\"{_DIGITS}\"")
_WITH_WORD = re.compile(rf"([+-]?)(?:({MONEY}) ?)?({_DIGITS}) ?({units.WORD})")


class Amount(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; None where it cannot be.

    `digits` is the cell without its unit. `custom` is the decimal mark that its currency goes with.
    """

    point: float | None
    comma: float | None
    digits: str = ""
    unit: str | None = None
    custom: str | None = None

    @property
    def two_way_mark(self) -> str | None:
        """The mark in 1,234 or 1.234, which may stand before decimals or between thousands."""
        differ = None not in (self.point, self.comma) and self.point != self.comma
        return self.digits[-4] if differ else None


def value_of(digits: str, decimal: str) -> float | None:
    if grouped := _GROUPED[decimal].fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    if decimal == ",":
        digits = "" if "." in digits else digits.replace(",", ".")
    return float(digits) if _PLAIN.fullmatch(digits) else None


def amount_in(cell: Cell) -> Amount | None:
    """What a cell can mean as a number. A typed one has its value whatever the marks."""
    if not isinstance(cell, str):
        return Amount(cell, cell)
    if _PLAIN.fullmatch(cell):
        is_whole = "." not in cell or (cell[-4:-3] == "." and _GROUPED[","].fullmatch(cell))
        return Amount(float(cell), float(cell.replace(".", "")) if is_whole else None, cell)
    digits = cell if cell.isascii() else cell.translate(IN_CELLS)
    if outside := _OWED.fullmatch(digits):
        digits = f"({outside[1]}{outside[2]})"
    unit = custom = None
    owed = digits[:1] + digits[-1:] == "()"  # As accountants write a negative amount.
    inner = digits[1:-1] if owed else digits
    sign = "-" if owed else ""
    if before := _BEFORE.fullmatch(inner):
        digits = sign + before[1] + before[3]
        unit = before[2]
    elif (after := _AFTER.fullmatch(inner)) and not (owed and after[2] in "%‰"):
        digits = sign + after[1]
        unit = after[2]
    if unit and unit not in "%‰":
        continental = re.fullmatch(COMMA_MONEY, unit) or (unit in ("€", "EUR") and not before)
        custom = "," if continental else "."
    point, comma = value_of(digits, "."), value_of(digits, ",")
    return None if point is comma is None else Amount(point, comma, digits, unit, custom)


def looks_numeric(cell: Cell) -> bool:
    return amount_in(cell) is not None or bool(_DRESSED.fullmatch(str(cell)))


def measure_in(cell: Cell) -> Amount | None:
    """As `amount_in`, for a number with a word after it, such as 12 kg or $125K."""
    found = _WITH_WORD.fullmatch(str(cell).translate(IN_CELLS))
    bare = found and amount_in(found[1] + found[3])
    if not (found and bare):
        return None
    return bare._replace(unit=(found[2] or "") + units.plural(found[4]))


def _amounts(cells: Sequence[Cell]) -> dict[Cell, Amount | None]:
    """An unusual word is taken for a unit only where most cells have one. Else it is a slip."""
    found = {cell: amount_in(cell) for cell in cells}
    measures = {c: own for c, amount in found.items() if not amount and (own := measure_in(c))}
    n_plain = sum(bool(amount and (amount.point or amount.comma)) for amount in found.values())
    are_usual = all(units.is_known(measure.unit or "") for measure in measures.values())
    return found | measures if are_usual or len(measures) > n_plain else found


class TwoReadingsError(CellError):
    """A column's own cells do not settle its decimal mark."""


def read_numbers(column: Written, neighbours: Collection[str] | None) -> Column:
    """The column as numbers. `neighbours` are the decimal marks of the other columns of numbers.

    Until those are known they are None, and a column that needs them raises TwoReadingsError.
    """
    found = _amounts(column.filled)
    amounts = {cell: amount for cell, amount in found.items() if amount}
    if strays := [cell for cell, amount in found.items() if not amount]:
        if dressed := list(filter(looks_numeric, strays)):
            raise CellError(column, dressed, "is not a plain number", _save_plainly)
        raise stray(column, strays, "a number")
    unit = _unit(column, amounts)
    mark = _decimal_mark(column, amounts, neighbours)
    values = {cell: a.comma if mark == "," else a.point for cell, a in amounts.items()}
    if odd := [cell for cell, value in values.items() if value is None]:
        problem = f"is no number with the column's decimal mark, {mark!r}"
        raise CellError(column, odd, problem, _save_plainly)
    digits = [amount.digits for amount in amounts.values()]
    marks = set("".join(digits))
    notation = only(
        column.notation,
        decimal=mark if mark in marks else column.notation.decimal,
        thousands=next(iter(sorted(marks & set(".,' ") - {mark})), column.notation.thousands),
        unit=unit,
    )
    numbers = np.array([values.get(cell) for cell in column.cells], dtype=np.float64)
    numbers = without_sentinels(numbers, notation.missing_values, mark)
    return Column(numbers[column.codes], notation=notation)


def without_sentinels(numbers: Floats, words: Sequence[str], mark: str = ".") -> Floats:
    """The numbers, missing where they equal a word for missing, as 999.0 equals 999."""
    sentinels = [value for word in words if (value := value_of(word, mark)) is not None]
    return np.where(np.isin(numbers, sentinels), np.nan, numbers) if sentinels else numbers


def _save_plainly(faults: Sequence[CellError]) -> str:
    if faults[0].column.origin.only_numbers:
        return "Save such columns as plain numbers."
    return f"Save such columns as plain numbers, or give {keep_as_categories(faults)}."


def _unit(column: Written, amounts: Mapping[Cell, Amount]) -> str | None:
    """The column's one unit. A zero needs none."""
    seen = Counter(a.unit for a in amounts.values() if a.unit or a.point or a.comma)
    unit = seen.most_common(1)[0][0] if seen else None
    if len(seen) > 1:
        odd = [c for c, a in amounts.items() if a.unit != unit and (a.unit or a.point or a.comma)]
        raise CellError(column, odd, "is not in the unit of the rest", _save_plainly)
    return unit


def _decimal_mark(
    column: Written, amounts: Mapping[Cell, Amount], neighbours: Collection[str] | None
) -> str:
    """By the options; else by the cells; else by the model, the currency or the neighbours."""
    options = column.origin.options
    remembered = column.notation
    if given := options.decimal or _OTHER_MARK.get(options.thousands or ""):
        return given
    points = sum(amount.comma is None for amount in amounts.values())
    commas = sum(amount.point is None for amount in amounts.values())
    if points or commas:
        return "," if commas > points else "."
    doubtful = {m: cell for cell in reversed(list(amounts)) if (m := amounts[cell].two_way_mark)}
    if not doubtful:
        return "."
    mark, cell = doubtful.popitem()
    custom = amounts[cell].custom
    other = _OTHER_MARK[mark]
    if not doubtful:  # Only one mark is in doubt.
        is_new_money = custom == "," and mark == "." and not remembered.unit
        if mark == remembered.decimal and not is_new_money:
            return mark
        if mark == remembered.thousands or custom == other:  # Money seldom has three decimals.
            return other
        if neighbours is not None and not custom:
            # Files with semicolons mostly come from countries that write 1.234 for a thousand.
            usual = set() if column.origin.delimiter == ";" else {"."}
            if (set(neighbours) or usual) == {mark}:
                return mark
    groups_digits = (mark == ",") != (column.origin.delimiter == ";") or other in (neighbours or ())
    first, second = ("thousands", "decimal") if groups_digits else ("decimal", "thousands")
    advice = f"Give {remedy(first, mark)} or {remedy(second, mark)}."
    raise TwoReadingsError(column, [cell], f"has two readings of its {mark!r}", advice)
