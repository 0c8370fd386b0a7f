"""A column's stored values as `Feature.read` reads them, and what training records of them."""

import math
import re
from collections.abc import Iterable, Mapping

import numpy as np
from attrs import evolve

from purtree.base.checks import listing
from purtree.base.errors import DataError
from purtree.base.values import Bools, Floats, as_microseconds, as_text
from purtree.core.data.notation import MISSING, Notation
from purtree.core.data.schema import Feature
from purtree.core.data.spellings import tidy
from purtree.core.data.widths import are_widened, as_written
from purtree.formats.tables.cells.numbers import value_of
from purtree.formats.tables.cells.written import only
from purtree.formats.tables.table import Cells, Column

_DIGITS = str.maketrans("012345678", "9" * 9)
_CLOCK = r"99:99(:99(\.9+)?)?"
_MOMENT = rf"9999-99-99([T ]{_CLOCK})?"
# The shapes that every system reads, those that some do, and those that a frame's dates may have.
_PLAIN = re.compile(rf" *[+-]?((9+\.?9*|\.9+)(e[+-]?9+)?|inf(inity)?) *|{_MOMENT}|{_CLOCK}", re.I)
ZONED = rf"{_MOMENT}(Z|[+-]99(:99)?)"
_ISO = re.compile(f"{_MOMENT}|{ZONED}")


def as_cells(column: Column, wanted: Feature | None) -> Column | Cells:
    """A frame's text is read as a file's if it is ISO dates, or if the model had a notation."""
    if column.levels is None or column.declared or (wanted and not wanted.notation.sample):
        return column
    texts = (level for level in column.levels if level not in (None, ""))
    if not all(isinstance(text, str) and (wanted or _is_moment(text)) for text in texts):
        return column
    if not any(column.levels) or (wanted and wanted.is_discrete):
        return column
    cells = [level or "" for level in (*column.levels, None)]
    return Cells(column.values % len(cells), cells)


def _is_moment(text: str) -> bool:
    return bool(_ISO.fullmatch(text.translate(_DIGITS))) and as_microseconds(text) is not None


def _still_to_do(feature: Feature, done: Notation) -> Feature:
    """The feature without the replacements that a dataset or a labelled file has made already."""
    own = feature.notation
    if not (done.recode or done.labels):
        return feature
    recode = tuple(pair for pair in own.recode if pair not in done.recode)
    labels = () if done.labels else own.labels
    return evolve(feature, notation=evolve(own, recode=recode, labels=labels))


def _at_full_width(column: Column, wanted: Feature | None) -> Column:
    """Unless a model learned from such numbers, those of four bytes are read as decimals."""
    if wanted and not wanted.notation.widened and column.values.dtype == np.float32:
        return evolve(column, values=as_written(column.values))
    return column


def as_known(found: Column | Cells, feature: Feature) -> Column:
    """The column as the feature's categories. A value that is none of them stays."""
    own = feature.notation
    notation = only(own, case="keep" if own.case == "keep" else None)
    if isinstance(found, Cells):
        notation = evolve(notation, spellings=_texts(found))
        cells = [as_text(cell) for cell in found.distinct]
        column = Column(found.codes, [tidy(cell) or None for cell in cells])
    else:
        column = _at_full_width(found, feature).leveled()
        notation = _with_files_own(notation, found.notation)
    feature = _with_labels_read(_still_to_do(feature, column.notation), column)

    def read(level: object) -> object:
        if not math.isnan(number := feature.read(level)):
            return feature.decode(number)
        if level is None or tidy(as_text(level)) in ("", *MISSING):
            return None
        is_listed = feature.spellings.find(as_text(level)) is not None
        return (feature.notation.swaps.get(as_text(level)) or None) if is_listed else level

    levels = list(map(read, [*(column.levels or ()), None]))
    return evolve(column, values=column.values % len(levels), levels=levels, notation=notation)


def _with_labels_read(feature: Feature, column: Column) -> Feature:
    """Where some labels look like codes, a label that is no code shows that they are labels."""
    codes = {code for code, label in feature.notation.labels}
    if not any(code in feature.codes and code != label for code, label in feature.notation.labels):
        return feature
    texts = set(map(as_text, column.used_levels()))
    labels = {text for text in texts - codes if text in feature.codes}
    if labels and (only_codes := {text for text in texts & codes if text not in feature.codes}):
        raise DataError(
            f"Column {feature.name!r} holds the codes {listing(sorted(only_codes))} and the labels "
            f"{listing(sorted(labels))}, and some labels look like codes. Give only one kind."
        )
    return evolve(feature, notation=evolve(feature.notation, labels=())) if labels else feature


def _with_files_own(notation: Notation, own: Notation) -> Notation:
    """A statistical program's file has its own labels and codes for missing."""
    words = dict.fromkeys((*notation.missing_values, *own.missing_values))
    return evolve(notation, missing_values=tuple(words), labels=own.labels or notation.labels)


def as_typed(column: Column, name: str, wanted: Feature | None, asked: Notation) -> Column:
    """A typed column is not parsed, but words for missing and replacements hold for it."""
    own = column.notation
    notation = _with_files_own(
        only(asked, decimal=own.decimal, zoned=own.zoned, unit=own.unit), own
    )
    column = _at_full_width(column, wanted)
    feature = _still_to_do(wanted or Feature(name, notation=asked), own)
    if column.levels is None and column.values.dtype.kind in "iuf" and feature.kind == "numeric":
        column = _substituted(column, feature)
    elif wanted and not wanted.is_discrete:
        if feature.replaced or any(isinstance(level, str) for level in column.levels or ()):
            column = column.leveled()
            levels = [
                feature.decode(feature.read(level)) for level in [*(column.levels or ()), None]
            ]
            column = evolve(column, values=column.values % len(levels), levels=levels)
    elif swaps := evolve(feature.notation, labels=()).swaps:
        column = column.leveled()
        levels = [_swapped(level, swaps) for level in column.levels or ()]
        column = evolve(column, levels=levels)
    return evolve(column, notation=notation)


def _swapped(level: object, swaps: Mapping[str, str]) -> object:
    new = swaps.get("" if level is None else tidy(as_text(level)))
    if new is None:
        return level
    number = None if isinstance(level, str) else value_of(new, ".")
    return new or None if number is None else number


def _substituted(column: Column, feature: Feature, spared: Bools | None = None) -> Column:
    if not feature.replaced:
        return column
    stored = column.values
    numbers = stored.astype(np.float64)
    for old, new in feature.replaced.items():
        if old == "" or not isinstance(old, str):
            matches = stored == old if old != "" else np.isnan(stored)
            numbers[matches if spared is None else matches & ~spared] = new
    return evolve(column, values=numbers)


def as_parsed(column: Column, cells: Cells, name: str, wanted: Feature | None) -> Column:
    """A column that was read from text, with a record of how that looked.

    A number that is to be replaced may have been spelled in another way, as 99.0 is for 99.
    """
    notation = column.notation
    example = next((level for level in column.levels or () if level is not None), None)
    if column.declared or isinstance(example, str | bool) or (wanted and wanted.is_discrete):
        return evolve(column, notation=evolve(notation, spellings=_texts(cells)))
    if column.levels is None and notation.recode:
        spared = [tidy(as_text(cell)) in notation.swaps for cell in cells.distinct]
        is_spared = np.array(spared)[cells.codes] | np.isnan(column.values)
        column = _substituted(column, Feature(name, notation=notation), is_spared)
    if column.levels is None and notation.sample:
        return column
    return evolve(column, notation=evolve(notation, shape=_shape(_texts(cells), notation)))


def _texts(cells: Cells) -> tuple[str, ...]:
    return tuple(cell for cell in cells.distinct if isinstance(cell, str))


def _shape(texts: Iterable[str], notation: Notation) -> str | None:
    """The shape of the cell that other systems are least likely to read."""
    swaps = notation.swaps

    def is_absent(shape: str) -> bool:
        """A word without digits is missing anywhere. It need not be where a blank is replaced."""
        word = tidy(shape)
        if "9" in word or swaps.get(word):
            return False
        return not (word and swaps.get(""))

    shapes = set("\0".join(texts).translate(_DIGITS).split("\0"))
    odd = (shape for shape in shapes if not (_PLAIN.fullmatch(shape) or is_absent(shape)))
    return max(odd, key=lambda shape: (not _ISO.fullmatch(shape), len(shape), shape), default=None)


def as_trained(feature: Feature) -> Feature:
    """The feature with those of its column's cells that are other spellings of its categories."""
    if not feature.notation.spellings:
        return feature
    own = {*map(as_text, feature.categories), *feature.notation.swaps}
    others = set(feature.notation.spellings) - own if feature.is_discrete else set()
    if others and not isinstance((*feature.categories, "")[0], str):
        others &= feature.spellings.cells.keys()  # Every system reads TRUE and 1.0.
    kept = sorted(cell for cell in others if not math.isnan(feature.read(cell)))
    return evolve(feature, notation=evolve(feature.notation, spellings=tuple(kept)))


def at_any_width(feature: Feature) -> Feature:
    """Training, targets and weights take numbers of four bytes as they are."""
    if feature.categories:
        return feature
    return evolve(feature, notation=evolve(feature.notation, widened=True))


def with_width(feature: Feature, values: Floats) -> Feature:
    """The feature, knowing whether its training numbers had the long digits of four bytes."""
    if feature.is_discrete:
        values = np.array([own for own in feature.categories if type(own) is float])
    widened = not (feature.is_temporal or feature.whole) and are_widened(values)
    if widened == feature.notation.widened:
        return feature
    return evolve(feature, notation=evolve(feature.notation, widened=widened))
