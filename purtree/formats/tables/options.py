"""The options for reading a file."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, TypedDict, get_args

from attrs import evolve, field, fields_dict, frozen

from purtree.base import checks
from purtree.base.checks import find_name, require_name
from purtree.base.choices import (
    DateOrder,
    DecimalMark,
    Delimiter,
    FileFormat,
    LetterCase,
    ThousandsMark,
)
from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.base.values import as_text
from purtree.core.data.notation import Notation

FORMATS = get_args(FileFormat)
CHOICES = {
    "delimiter": get_args(Delimiter),
    "decimal": get_args(DecimalMark),
    "thousands": get_args(ThousandsMark),
    "date_order": get_args(DateOrder),
    "case": get_args(LetterCase),
    "file_format": FORMATS,
    "header": (True, False),
}


class ReadOptions(TypedDict, total=False):
    """Keywords that every function taking a file accepts."""

    encoding: str
    delimiter: Delimiter | None
    decimal: DecimalMark | None
    thousands: ThousandsMark | None
    missing_values: Iterable[object] | Mapping[str | None, Iterable[object]]
    skip: Iterable[int] | None
    sheet: str | int | None
    date_order: DateOrder | None
    case: LetterCase | None
    file_format: FileFormat | None
    header: bool | None
    names: Iterable[str] | None
    century: int | None
    recode: Mapping[str, Mapping[str, str]] | None


def _lines(lines: Iterable[int] | None) -> frozenset[int] | None:
    if lines is None:
        return None
    if not isinstance(lines, Iterable):
        raise OptionError(f"skip must list line numbers, as in skip=[1, 2], not {lines!r}.")
    return frozenset(checks.integer("A line number in skip", line, 1) for line in lines)


def _words(words: Iterable[str] | None) -> tuple[str, ...] | None:
    return None if words is None else checks.names(words)


def _missing_words(given: Any) -> dict[str | None, tuple[str, ...]] | None:
    """The words by column. Those under None are for every column."""
    if given is None:
        return None
    by_column = given if isinstance(given, Mapping) else {None: given}
    return {
        name if name is None else str(name): checks.names(own) for name, own in by_column.items()
    }


def _recoding(given: object) -> dict[str, dict[str, str]]:
    given = {} if given is None else given
    if not isinstance(given, Mapping) or not all(isinstance(v, Mapping) for v in given.values()):
        raise OptionError("recode must be {column: {cell: replacement}}.")
    return {
        str(name): {as_text(old): "" if new is None else as_text(new) for old, new in cells.items()}
        for name, cells in given.items()
    }


@frozen(kw_only=True)
class Reading:
    """ReadOptions, checked and with defaults."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    missing_values: Mapping[str | None, tuple[str, ...]] | None = field(
        default=None, converter=_missing_words
    )
    skip: frozenset[int] | None = field(default=None, converter=_lines)
    sheet: str | int | None = None
    date_order: str | None = None
    case: str | None = None
    file_format: str | None = None
    header: bool | None = None
    names: tuple[str, ...] | None = field(default=None, converter=_words)
    century: int | None = None
    recode: Mapping[str, Mapping[str, str]] = field(default=None, converter=_recoding)

    def __attrs_post_init__(self) -> None:
        for name, choices in CHOICES.items():
            checks.one_of(name, getattr(self, name), (None, *choices))
        if self.century is not None:
            checks.number("century", checks.integer("century", self.century), 1000, 9900)
        if self.decimal and self.decimal == self.thousands:
            raise OptionError(f"decimal and thousands cannot both be {self.decimal!r}.")

    @property
    def has_header(self) -> bool:
        return not self.names if self.header is None else self.header

    def over(self, remembered: Notation, column: str) -> Notation:
        """A column's notation: what a model remembers, under what these options say.

        Words for missing add to the remembered ones, unless an empty list clears those.
        """
        given = self.missing_values or {}
        said = self.recode, self.decimal, self.thousands, self.date_order, self.century, self.case
        if not (given or any(said)):
            return remembered
        own = find_name(column, [name for name in given if name is not None])
        lists = [given[key] for key in {None: None, own: None} if key in given]
        words = chain(() if () in lists else remembered.missing_values, *lists)
        recode = self.recode.get(find_name(column, list(self.recode)) or "", {})
        marks = self if self.decimal or self.thousands else remembered
        return evolve(
            remembered,
            missing_values=tuple(dict.fromkeys(words)),
            recode=tuple({**dict(remembered.recode), **recode}.items()),
            decimal=marks.decimal,
            thousands=marks.thousands,
            date_order=self.date_order or remembered.date_order,
            century=self.century or remembered.century,
            case=self.case or remembered.case,
        )

    def require_columns(self, names: Sequence[str]) -> None:
        """Words for missing in a column that the table lacks would do nothing."""
        for name in filter(None, self.missing_values or ()):
            require_name(name, names, "column in missing_values")

    def skipping(self, lines: Iterable[int]) -> str:
        """The advice to leave out these lines, besides those that are left out already."""
        return remedy("skip", sorted({*(self.skip or ()), *lines}))


def reading(options: Mapping[str, Any]) -> Reading:
    for name in options:
        if name not in fields_dict(Reading):
            raise OptionError(
                f"There is no option {name!r}. {checks.suggest(name, fields_dict(Reading))}"
            )
    return Reading(**options)
