"""The value labels of Stata, SPSS and SAS, and the codes that such a file declares missing."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import evolve

from purtree.base.checks import listing
from purtree.base.errors import warn
from purtree.base.remedies import remedy
from purtree.base.values import as_text
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature
from purtree.formats.tables.table import Column

_WIDEST_RANGE = 100  # Of missing codes, for all its whole numbers to be remembered.


def declared_missing(
    name: str, ranges: Iterable[Mapping[str, Any]], codes: Collection[Any]
) -> list[str]:
    absent = []
    for span in ranges:
        low, high = span["lo"], span["hi"]
        absent += [
            code
            for code in codes
            if isinstance(code, str) == isinstance(low, str) and low <= code <= high
        ]
        if low == high:
            absent.append(low)
        elif high - low <= _WIDEST_RANGE:
            absent += range(math.ceil(low), math.floor(high) + 1)
        else:
            warn(
                f"Column {name!r} declares {low:g} to {high:g} missing, but a model remembers only "
                "those codes that are used here. Blank the others before an export is run on them."
            )
    return list(dict.fromkeys(map(as_text, absent)))


def labelled(
    name: str,
    column: Column,
    labels: Mapping[Any, str],
    declared: Sequence[str],
    notation: Notation,
    wanted: Feature | None,
) -> Column:
    """Categories in the order of their codes, if every value has a label; else the values.

    A model that has labels gets those of the values that have one, and a model of codes the codes.
    """
    levels = column.levels or ()
    column = evolve(column, notation=Notation(missing_values=tuple(declared)))
    absent = {*declared, *notation.missing_values}
    used = [value for value in column.used_levels() if as_text(value) not in absent]
    kinds = {
        isinstance(value, str) for value in used
    }  # Stata labels its missing values by letters.
    names = {
        as_text(code): label
        for code, label in labels.items()
        if as_text(code) not in absent and isinstance(code, str) in (kinds or {False})
    }
    unnamed = [as_text(value) for value in used if as_text(value) not in names]
    is_known = wanted is not None and bool(wanted.categories)
    if len(unnamed) == len(used) or (wanted and not wanted.is_discrete):
        return column
    if wanted and is_known and not isinstance(wanted.categories[0], str):
        return column
    if unnamed and not is_known:
        named = {text: names[text] for text in map(as_text, used) if text in names}
        warn(
            f"Column {name!r} has labels only for some values, such as "
            f"{listing(f'{code} = {label}' for code, label in named.items())}, so it is read "
            f"without them. If those mean missing, give "
            f"{remedy('missing_values', {name: list(named)})}."
        )
        return column
    places = {label: n for n, label in enumerate(dict.fromkeys([*names.values(), *unnamed]))}
    texts = (
        None if value is None or as_text(value) in absent else as_text(value) for value in levels
    )
    found = np.array([-1 if text is None else places[names.get(text, text)] for text in texts])
    own = Notation(labels=tuple(names.items()))
    return Column(found[column.values], list(places), declared=True, notation=own)
