"""How a column's cells were written in the file that a model learned from."""

import re
from collections.abc import Mapping

from attrs import asdict, evolve, frozen

from purtree.base.frozen import derived
from purtree.core.data.spellings import tidy

SECONDS = "seconds"  # The unit of a column of durations.
MISSING = ("?", r"\N")  # In any column.
MISSING_MEASURES = frozenset({"", "na", "n/a", "nan", "null", "none"})  # Among numbers and dates.


@frozen(kw_only=True)
class Notation:
    """What the reader did to a column's cells. A model keeps it as defaults for later files.

    `unit` is such as $, % or kg, and `recode` holds pairs of a cell and its replacement.
    `labels` holds pairs of a code and the label that a statistical program's file gave it.
    `zoned` says that its times had a zone, and so are held in UTC. `widened` says that its numbers
    had the long digits of four bytes, as 0.200000003 has. `spellings` are cells that differed from
    their category in blanks, case or accents. `shape` is a number or a time that was not written
    plainly, with 9 for each digit. The others are as in the options of the same names.
    """

    missing_values: tuple[str, ...] = ()
    decimal: str | None = None
    thousands: str | None = None
    unit: str | None = None
    date_order: str | None = None
    century: int | None = None
    case: str | None = None
    recode: tuple[tuple[str, str], ...] = ()
    zoned: bool = False
    labels: tuple[tuple[str, str], ...] = ()
    widened: bool = False
    spellings: tuple[str, ...] = ()
    shape: str | None = None

    @derived
    def swaps(self) -> Mapping[str, str]:
        """What each of some tidy cells is replaced with, once. Nothing means missing."""
        asked = dict(self.recode) | dict.fromkeys(self.missing_values, "")
        swaps = {tidy(old): new for old, new in asked.items()}
        return {code: swaps.get(label, label) for code, label in self.labels} | swaps

    @derived
    def sample(self) -> str | None:
        """How its numbers or times looked as text, unless other systems read them as they are."""
        if self.shape:
            return self.shape
        if self.date_order or self.century:
            return "99/99/9999"
        if self.unit == SECONDS:
            return "99:99:99"
        if self.unit or self.thousands or self.decimal == ",":
            digits = f"9{self.thousands}999" if self.thousands else "99"
            digits += ",9" if self.decimal == "," else ""
            return f"${digits}" if self.unit == "$" else f"{digits} {self.unit or ''}".strip()
        return None

    def bare(self, text: str) -> str:
        """A number without the column's unit and thousands mark, and with a decimal point."""
        text = text.replace(self.unit or "", "").replace(self.thousands or "", "")
        return text.replace(".", "").replace(",", ".") if self.decimal == "," else text

    def measure_in(self, text: str) -> float | None:
        """The number in a value that is written with the column's own unit, as 36 months is."""
        word = (self.unit or "").removesuffix("s")
        found = re.fullmatch(rf"\s*(-?\d+(?:\.\d+)?) ?{re.escape(word)}s?\s*", text, re.ASCII)
        is_plain = word[:1].isalpha() and self.decimal != ","
        return float(found[1]) if found and is_plain else None

    def without_replacements(self) -> "Notation":
        return evolve(self, missing_values=(), recode=(), labels=())

    def decisive(self) -> dict[str, object]:
        """The settings that can give a file's cell another value than it would have without them.

        A decimal point, merged case, spellings and shapes are what the reader takes anyway.
        """
        own = evolve(
            self,
            missing_values=tuple(sorted(self.missing_values)),
            recode=tuple(sorted(self.recode)),
            labels=tuple(sorted(self.labels)),
            decimal=self.decimal if self.decimal == "," or self.unit else None,
            case=self.case if self.case == "keep" else None,
            spellings=(),
            shape=None,
        )
        return asdict(own, filter=lambda _, value: bool(value))

    def _unit_step(self) -> tuple[str, ...]:
        if self.unit == SECONDS:
            return ("seconds",)
        has_letters = any(map(str.isalpha, self.unit or ""))
        return ("word" if has_letters else "unit", repr(self.unit))

    def steps(self) -> list[tuple[str, ...]]:
        """What must be done to such cells to give the values that the model compares.

        Each step is a name, and the values that its sentence quotes.
        """
        words = ", ".join(map(repr, self.missing_values))
        steps: list[tuple[object, tuple[str, ...]]] = [
            (words, ("missing", words)),
            (self.labels, ("labels", ", ".join(f"{c} = {label!r}" for c, label in self.labels))),
            *((True, ("recode", repr(old), repr(new))) for old, new in self.recode),
            (self.unit, self._unit_step()),
            (self.thousands, ("thousands", repr(self.thousands))),
            (self.decimal == ",", ("decimal",)),
            (self.date_order in ("dmy", "mdy"), ("dates", str(self.date_order))),
            (self.century, ("century", str(self.century))),
            (self.case == "merge", ("case",)),
        ]
        return [step for needed, step in steps if needed]
