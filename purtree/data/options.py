"""The options for reading a file."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from attrs import field, fields_dict, frozen

from purtree import _checks
from purtree.errors import OptionError

FORMATS = ("csv", "xlsx", "parquet", "arff")


class ReadOptions(TypedDict, total=False):
    """Keywords that every function taking a file accepts."""

    encoding: str
    delimiter: str | None
    decimal: str | None
    thousands: str | None
    missing_values: Iterable[str]
    skip: Iterable[int] | None
    sheet: str | int | None
    date_order: str | None
    case: str | None
    file_format: str | None


def _lines(lines: Iterable[int] | None) -> frozenset[int] | None:
    if lines is None:
        return None
    if not isinstance(lines, Iterable):
        raise OptionError(f"skip must list line numbers, as in skip=[1, 2], not {lines!r}.")
    return frozenset(_checks.integer("A line number in skip", line, 1) for line in lines)


@frozen(kw_only=True)
class Reading:
    """ReadOptions, checked and with defaults."""

    encoding: str = "utf-8"
    delimiter: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    missing_values: tuple[str, ...] = field(default=(), converter=_checks.names)
    skip: frozenset[int] | None = field(default=None, converter=_lines)
    sheet: str | int | None = None
    date_order: str | None = None
    case: str | None = None
    file_format: str | None = None

    def __attrs_post_init__(self) -> None:
        _checks.one_of("delimiter", self.delimiter, (None, ",", ";", "\t", "|"))
        _checks.one_of("decimal", self.decimal, (None, ".", ","))
        _checks.one_of("thousands", self.thousands, (None, ",", ".", " ", "'"))
        _checks.one_of("date_order", self.date_order, (None, "dmy", "mdy", "ymd"))
        _checks.one_of("case", self.case, (None, "merge", "keep"))
        _checks.one_of("file_format", self.file_format, (None, *FORMATS))
        if self.decimal and self.decimal == self.thousands:
            raise OptionError(f"decimal and thousands cannot both be {self.decimal!r}.")


def reading(options: Mapping[str, Any]) -> Reading:
    for name in options:
        if name not in fields_dict(Reading):
            raise OptionError(
                f"There is no option {name!r}. {_checks.suggest(name, fields_dict(Reading))}"
            )
    return Reading(**options)
