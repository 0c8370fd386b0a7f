"""Tables from what is in memory: data frames, dicts of columns and lists of rows."""

import datetime as dt
from collections.abc import Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from purtree.base.errors import DataError
from purtree.base.values import plain
from purtree.core.data.dataset import Dataset
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature
from purtree.formats.tables.table import Column, Table, check_unique, factorize

_SOURCES = "a path, a pandas, Polars or Arrow frame, a dict of columns or a list of row dicts"


def is_row(source: object) -> bool:
    """Whether this is one row: a dict whose first value is no column."""
    if not isinstance(source, Mapping) or not source:
        return False
    first = next(iter(source.values()))
    return isinstance(first, str) or not hasattr(first, "__len__")


def memory_table(source: Any) -> Table:
    if type(source).__name__ == "Series" and hasattr(source, "iloc"):  # One row of a pandas frame.
        source = [source.to_dict()]
    if is_row(source):
        source = [source]
    if isinstance(source, Mapping):
        return _from_columns(source)
    if isinstance(source, list | tuple):
        if not all(isinstance(row, Mapping) for row in source):
            raise DataError(f"Each row of a list must be a dict. A table is {_SOURCES}.")
        keys = dict.fromkeys(key for row in source for key in row)
        return _from_columns({key: [row.get(key) for row in source] for key in keys}, len(source))
    return _from_frame(source)


def _from_columns(source: Mapping[Any, Any], n_rows: int = 0) -> Table:
    columns = {str(name): values for name, values in source.items()}
    for position, (name, values) in enumerate(columns.items()):
        if isinstance(values, str | Mapping) or not hasattr(values, "__len__"):
            raise DataError(f"Column {name!r} must be a list of values.")
        if position and len(values) != n_rows:
            raise DataError(f"Column {name!r} has {len(values)} values; the first has {n_rows}.")
        n_rows = len(values)
    return Table(
        [str(name) for name in source],
        n_rows,
        lambda name, _wanted: _column(name, columns[name]),
        lambda name: list(columns[name]),
    )


def _column(name: str, values: object) -> Column:
    if isinstance(values, np.ma.MaskedArray):
        is_timed = values.dtype.kind in "mM"  # As a list, nanoseconds would be integers.
        values = values.filled(values.dtype.type("NaT")) if is_timed else values.tolist()
    if isinstance(values, np.ndarray):
        if values.ndim != 1:
            raise DataError(f"Column {name!r} must have one dimension, not {values.ndim}.")
        if values.dtype.kind in "mM":
            return _timed(name, values)
        if values.dtype.kind in "biuf":
            return Column(values)
        values = values.tolist()
    elif not isinstance(values, Sequence):
        import narwhals as nw

        series = nw.from_native(values, series_only=True, pass_through=True)
        if isinstance(series, nw.Series):
            return _from_series(name, series)
    return _from_objects(name, values)


def _timed(name: str, values: NDArray[Any]) -> Column:
    """NumPy's dates or durations, which would wrap if they were too large for microseconds."""
    if values.dtype.kind == "m":
        if np.datetime_data(values.dtype)[0] in ("Y", "M", "generic"):
            raise DataError(f"Column {name!r} holds durations of no fixed length. Give numbers.")
        seconds, codes = np.unique(values / np.timedelta64(1, "s"), return_inverse=True)
        if (abs(seconds) > dt.timedelta.max.total_seconds() / 2).any():
            raise DataError(f"Column {name!r} holds an endless duration. Make it missing.")
        return Column(
            codes, [dt.timedelta(seconds=s) if s == s else None for s in seconds.tolist()]
        )
    if values.dtype == "datetime64[ns]":  # NumPy's own division wraps at the earliest of these.
        ticks = values.view(np.int64)
        return Column(np.where(np.isnat(values), ticks, ticks // 1000).view("datetime64[us]"))
    days = values.astype("datetime64[D]")
    if ((days < np.datetime64(dt.date.min)) | (days > np.datetime64(dt.date.max))).any():
        raise _beyond_the_calendar(name)
    return Column(values.astype("datetime64[us]"))


def _beyond_the_calendar(name: str) -> DataError:
    return DataError(
        f"Column {name!r} holds a date that is infinite or past the year 9999. Make it missing."
    )


def _is_numeric(kind: type) -> bool:
    return kind is not bool and issubclass(kind, Number)


def _told_apart(value: object) -> tuple[object, object]:
    """Python calls True equal to 1, and likewise the two half pasts when summer time ends."""
    return value, getattr(value, "fold", isinstance(value, bool | np.bool_))


def _from_objects(name: str, values: Any) -> Column:
    types = set(map(type, values))
    if types and types <= {float, np.float64}:
        return Column(np.array(values, dtype=np.float64))
    truths = bool(types & {bool, np.bool_}) and any(_is_numeric(kind) for kind in types)
    try:
        if truths or any(issubclass(kind, dt.datetime) for kind in types):
            codes, keys = factorize(map(_told_apart, values))
            distinct = [value for value, _ in keys]
        else:
            codes, distinct = factorize(values)
    except TypeError as cause:
        raise DataError(f"Column {name!r} holds lists or other unhashable values.") from cause
    return Column(codes, [plain(value) for value in distinct])


def _from_frame(source: object) -> Table:
    import narwhals as nw

    if hasattr(source, "count_leaves"):
        raise DataError("This needs the rows in memory, and they are in an engine.")
    check_unique(map(str, getattr(source, "column_names", getattr(source, "columns", ()))))
    frame = nw.from_native(source, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        raise DataError(f"A table is {_SOURCES}, not {type(source).__name__}.")
    labels = {str(label): label for label in frame.columns}
    return Table(
        list(labels),
        len(frame),
        lambda name, _wanted: _from_series(name, frame.get_column(labels[name])),
        lambda name: frame.get_column(labels[name]).to_list(),
    )


def _declared(native: Any) -> list[Any]:
    """The categories of a pandas or Arrow column. Narwhals lists only those with rows."""
    if hasattr(getattr(native, "dtype", None), "categories"):
        return list(native.cat.categories)
    listed = (level for chunk in native.chunks for level in chunk.dictionary.to_pylist())
    return [level for level in dict.fromkeys(listed) if level is not None]


def _from_series(name: str, series: Any) -> Column:
    import narwhals as nw

    if hasattr(getattr(series.to_native(), "dtype", None), "pyarrow_dtype"):  # pandas over Arrow.
        series = nw.from_native(series.to_native().array.__arrow_array__(), series_only=True)
    dtype = series.dtype
    native = series.to_native()
    narrow = dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)
    if dtype.is_float() or (narrow and not series.null_count()):
        values = series.to_numpy()
        if values.dtype.kind in "iuf":
            return Column(values)
    if dtype == nw.Datetime:
        if dtype.time_zone:
            series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        notation = Notation(zoned=bool(dtype.time_zone))
        return evolve(_timed(name, series.to_numpy()), notation=notation)
    if dtype == nw.Date and series.implementation.is_polars():
        _timed(name, series.to_numpy())  # Its refusal spares us a panic in Polars.
    if dtype == nw.Duration:
        return _timed(name, series.to_numpy())
    if dtype == nw.Time and series.implementation.is_pyarrow():  # It would wrap after 24 hours.
        ticks = native.cast(f"int{native.type.bit_width}").cast("int64")
        spans = _timed(name, ticks.cast(f"duration[{native.type.unit}]").to_numpy())
        if any(span.days for span in spans.used_levels()):
            return spans
    if dtype == nw.String and series.implementation.is_pandas() and native.dtype != object:
        found, texts = native.factorize()
        return Column(found, texts.tolist())
    try:
        values = series.to_list()
    except (OverflowError, ValueError) as cause:
        raise _beyond_the_calendar(name) from cause
    # The order of a Polars Categorical is an accident of what the process has seen so far.
    if dtype == nw.Enum or (dtype == nw.Categorical and not series.implementation.is_polars()):
        known = dtype.categories if dtype == nw.Enum else _declared(native)
        codes = {level: code for code, level in enumerate(known)}
        positions = np.array([codes.get(value, -1) for value in values], dtype=np.int64)
        ordered = nw.is_ordered_categorical(series) and not series.implementation.is_polars()
        return Column(positions, [plain(level) for level in known], True, ordered)
    return _from_objects(name, values)


def dataset_table(data: Dataset) -> Table:
    """A dataset as a table again, so that it can be encoded under another schema."""

    def column(name: str, _wanted: Feature | None) -> Column:
        own = data.encoded(name)[0].notation
        done = Notation(missing_values=own.missing_values, recode=own.recode, labels=own.labels)
        return evolve(values(name), notation=done)

    def values(name: str) -> Column:
        feature, numbers = data.encoded(name)
        if feature.kind == "numeric":
            return Column(numbers)
        if feature.kind == "time":
            return Column(*factorize(data.column(name)))
        if feature.is_temporal:
            ticks = np.nan_to_num(numbers).astype(np.int64).view("datetime64[us]")
            return Column(np.where(np.isnan(numbers), np.datetime64("NaT", "us"), ticks))
        codes = np.nan_to_num(numbers, nan=-1).astype(np.int64)
        return Column(codes, feature.categories, True, feature.kind == "ordinal")

    return Table([*data.features, data.schema.target.name], len(data), column, data.column)
