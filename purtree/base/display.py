"""How records and results appear under print and in notebooks."""

from collections.abc import Iterable
from typing import Any, NoReturn, Self, SupportsIndex, TypeVar, overload

from purtree.base.supplied import displayed

R = TypeVar("R", covariant=True)
V = TypeVar("V")


class Printed:
    __slots__ = ()

    def __str__(self) -> str:
        return str(displayed(self, "text"))


class Drawn:
    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(displayed(self, "svg"))


class Framed:
    __slots__ = ()

    def to_frame(self) -> Any:
        """The rows as a pandas frame, unrounded, whose columns bear the records' field names."""
        return displayed(self, "frame")


class Tabled(Printed, Framed):
    """A result with rows. `document.subjects` has the table of each kind."""

    __slots__ = ()

    def _repr_markdown_(self) -> str:
        return str(displayed(self, "markdown"))

    def _repr_html_(self) -> str:
        return str(displayed(self, "html"))

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self).rstrip())


class Results(Tabled, tuple[R, ...]):
    """A tuple of records that shows as a table. It knows their `kind` even when it is empty."""

    _kind: type | None

    def __new__(cls, records: Iterable[R] = (), kind: type | None = None) -> Self:
        made = super().__new__(cls, records)
        vars(made)["_kind"] = type(made[0]) if made else kind
        return made

    def __setattr__(self, name: str, _value: object = None) -> NoReturn:
        raise AttributeError(f"Results cannot be changed, and so neither can their {name!r}.")

    __delattr__ = __setattr__

    def __reduce__(self) -> tuple[object, ...]:
        return Results, (tuple(self), self._kind)

    @overload
    def __getitem__(self, index: SupportsIndex) -> R: ...
    @overload
    def __getitem__(self, index: slice) -> "Results[R]": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "R | Results[R]":
        if isinstance(index, slice):
            return Results(super().__getitem__(index), self._kind)
        return super().__getitem__(index)


class Named(Tabled, dict[str, V]):
    """A caller's own dict of results by name, which shows as a table."""

    __slots__ = ()
