"""The small grammars of option values: pairs, numbers, lists and splits."""

import math
import re
from argparse import ArgumentTypeError
from collections.abc import Collection, Iterable, Iterator
from typing import cast

import numpy as np

import purtree as pt
from purtree.apps.steer.missing import MissingSide
from purtree.base.checks import find_name
from purtree.base.errors import OptionError
from purtree.cli.flags import Parse
from purtree.core.data.dataset import Dataset
from purtree.core.data.notation import Notation
from purtree.core.data.readings import require_apart
from purtree.core.data.schema import Feature
from purtree.core.tree.splits import Test
from purtree.formats.tables.conform import conform
from purtree.formats.tables.typed import threshold_in, typed_number
from purtree.formats.typed.splits import groups_in

_ROOM = 3  # A number this many times as large as any usual one is not what was meant.

_SIDE = re.compile(r"(?:^|[\s,])missing=(\w+)\s*$")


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


def by_column(option: str, form: str, *words: str) -> Parse:
    """The parser of a flag that takes COLUMN=VALUE pairs, or else one of some `words` alone."""

    def parse(texts: list[str], columns: Collection[str]) -> dict[str, str] | str:
        if len(texts) == 1 and texts[0] in words:
            return texts[0]
        return dict(pairs(texts, option, form, columns))

    return parse


def number(text: str, option: str, column: Feature | None = None) -> float:
    """A number, which may be in the notation of a column that it is about."""
    found = typed_number(text, column.notation if column else Notation())
    if found is None:
        raise OptionError(f"{option} needs a number, not {text!r}.")
    return found


def numbers(text: str, usual: Collection[float], notation: Notation = Notation()) -> list[str]:  # noqa: B008
    """Numbers joined by commas, of the size of some `usual` ones.

    So 80,100 is two numbers where 80100 is far too large, and otherwise it is refused.
    """
    most = _ROOM * max((abs(own) for own in usual if own == own), default=math.inf)

    def plausible(joined: list[str]) -> bool:
        return all(abs(typed_number(item, notation) or 0) <= most for item in joined)

    require_apart(text, notation, plausible)
    return items([text.replace("、", ",")])


def usual_values(rows: object, column: Feature) -> Collection[float]:
    """A numeric column's values. Those of rows in an engine are not at hand, and count as small."""
    if not isinstance(rows, Dataset):
        return [0]
    return np.unique(rows.values[rows.schema.position(column.name)]).tolist()  # type: ignore[no-any-return]


def thresholds(text: str, column: Feature, usual: Collection[float]) -> list[object]:
    """A column's cuts, of which those of numbers are read here."""
    if column.kind != "numeric":
        return list(items([text]))
    return [threshold_in(cut, column) for cut in numbers(text, usual, column.notation)]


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


def path_in(text: str) -> list[int]:
    if text != "root" and not re.fullmatch(r"\d{1,9}(\.\d{1,9})*", text):
        raise OptionError(f"A node is root, or branch numbers such as 0.1, not {text!r}.")
    return [] if text == "root" else list(map(int, text.split(".")))


def _comparison(text: str, columns: Collection[str]) -> tuple[str, ...] | None:
    """A column, the sign after it, and the rest. The name of a known column may hold a sign."""
    known = [re.escape(name) for name in columns if text.startswith(name)]
    names = "|".join([*sorted(known, key=len, reverse=True), r"[^=<≤]+"])
    found = re.fullmatch(rf"({names})\s*(<=|[=<≤])(.*)", text, re.DOTALL)
    return tuple(part.strip() for part in found.groups()) if found else None


def split_in(text: str, tree: pt.Tree, rows: object) -> tuple[Test | str, MissingSide | None]:
    """COLUMN, COLUMN=80,100, COLUMN<85 or COLUMN=a,b|c, perhaps followed by missing=SIDE."""
    side = None if text in tree.schema.positions else _SIDE.search(text)
    if side and not side.start():  # The column itself is called missing.
        side = None
    text = text[: side.start()].rstrip() if side else text
    missing = side and (int(side[1]) if side[1].isdecimal() else cast(MissingSide, side[1]))
    typed = None if text in tree.schema.positions else _comparison(text, tree.schema.positions)
    if typed is None:
        return text, missing
    name, sign, parts = typed
    data = conform(rows, tree.schema, [tree.schema.feature(name).name], "--data")
    column = data.schema.feature(name)
    branch, missing = (missing, None) if isinstance(missing, int) else (None, missing)
    if column.is_discrete and sign != "=":
        raise OptionError(f"{name!r} holds categories, so write its split as {name}=A,B.")
    if sign != "=" and not parts:
        raise OptionError(f"--split needs a threshold after {sign}.")
    if column.is_discrete:
        return pt.Groups(name, groups_in(parts, column), branch), missing
    usual = usual_values(data, column)
    cuts = cast(list[float], thresholds(parts, column, usual)) if parts else []
    return pt.Cuts(name, cuts, branch if parts else 1, "left" if sign == "<" else "right"), missing
