"""The two things that records ask of the layers above them, which imports may not reach."""

from collections.abc import Callable
from typing import Any, Generic, Literal, ParamSpec, TypeAlias, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

Form: TypeAlias = Literal["text", "markdown", "html", "svg", "frame"]


class Supplied(Generic[P, R]):
    """A function that a lower layer calls and an upper one defines. `purtree` itself joins them."""

    def supply(self, function: Callable[P, R]) -> None:
        self._function = function

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        return self._function(*arguments, **keywords)


displayed: Supplied[[object, Form], Any] = Supplied()
