"""The small grammars of option values."""

from argparse import ArgumentTypeError
from collections.abc import Collection, Iterable, Iterator

from purtree.data.schema import find_name
from purtree.errors import OptionError


def items(given: Iterable[str] | None, whole: Collection[str] = ()) -> list[str]:
    """Values given apart or joined by commas. One that is in `whole` keeps its commas."""
    return [
        part.strip()
        for text in given or ()
        for part in ([text] if find_name(text, list(whole)) else text.replace("，", ",").split(","))
        if part.strip()
    ]


def listed(given: Iterable[str], columns: Collection[str]) -> list[str] | None:
    """As `items`, but None if there are none."""
    return items(given, columns) or None


def pair(text: str, option: str, form: str, whole: Collection[str] = ()) -> tuple[str, str]:
    """NAME=VALUE. A name that is in `whole` may hold an equals sign."""
    name = next((name for name in whole if text.startswith(f"{name}=")), text.partition("=")[0])
    if "=" not in text or not name.strip():
        raise OptionError(f"{option} takes {form}, not {text!r}.")
    return name.strip(), text[len(name) + 1 :].strip()


def pairs(
    given: Iterable[str], option: str, form: str, whole: Collection[str] = ()
) -> Iterator[tuple[str, str]]:
    return (pair(text, option, form, whole) for text in given)


def number(text: str, option: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise OptionError(f"{option} needs a number, not {text!r}.") from None


def line_numbers(text: str) -> list[int]:
    """1,2 or 1-3, or nothing."""
    lines: list[int] = []
    for item in items([text]):
        first, dash, last = item.partition("-")
        last = last if dash else first
        if not (first.isdecimal() and last.isdecimal() and 0 <= int(last) - int(first) < 10**6):
            raise ArgumentTypeError(f"takes line numbers such as 1,2 or 1-3, not {text!r}")
        lines += range(int(first), int(last) + 1)
    return lines
