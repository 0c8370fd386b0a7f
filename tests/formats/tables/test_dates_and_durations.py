"""No date or duration is silently a number, and none wraps."""

import datetime as dt
import io
import json
import zipfile

import duckdb
import numpy as np
import odf.table
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from support import quiet
from support.databases import by_python

import purtree as pt

HOURS = [30, 2, 40]
SECONDS = [108_000, 7200, 144_000]
SPANS = [dt.timedelta(hours=hours) for hours in HOURS]
DAY = dt.date(2024, 7, 1)
MOMENT = dt.datetime(2024, 7, 1, 8, 30)
FROM_1960 = (DAY - dt.date(1960, 1, 1)).days
FROM_1582 = (DAY - dt.date(1582, 10, 14)).days * 86_400


def labelled(x):
    return {"x": x, "y": ["ab"[i % 2] for i in range(len(x))]}


def read(source, **options):
    return pt.dataset(source, "y", **options).column("x")


def read_seconds(source):
    with pytest.warns(pt.PurtreeWarning, match="'x' holds durations, which are read as seconds"):
        return read(source)


@pytest.fixture
def formatted(tmp_path):
    """Save numbers under a display format, or in a workbook under a built-in one's number."""

    def save(suffix, form, numbers):
        path, table = tmp_path / f"t.{suffix}", labelled(numbers)
        rows = [list(table), *zip(*table.values(), strict=True)]
        if suffix == "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            for cell in book.active["A"][1:]:
                cell.number_format = "0.00"
                cell._style.numFmtId = form
            book.save(path)
        elif suffix == "xls":
            book, style = xlwt.Workbook(), xlwt.easyxf(num_format_str="0.00")
            book._Workbook__styles._num_formats["0.00"] = form
            sheet = book.add_sheet("s")
            for i, (x, y) in enumerate(rows):
                sheet.write(i, 0, x, style)
                sheet.write(i, 1, y)
            book.save(path)
        else:
            write = getattr(pyreadstat, f"write_{suffix.replace('xpt', 'xport')}")
            write(pd.DataFrame(table).astype({"x": float}), path, variable_format={"x": form})
        return path

    return save


@pytest.mark.parametrize(
    ("suffix", "forms", "number", "value"),
    [
        ("dta", "%td %tdDD/NN/CCYY %-td %d %dD_m_Y", FROM_1960, DAY),
        ("dta", "%tc %tC %-tcCCYY-NN-DD_HH:MM %tcHH:MM", FROM_1960 * 864e5 + 306e5, MOMENT),
        ("dta", "%tcHH:MM %tcHH:MM:SS.sss %tchh:MM_am", 306e5, MOMENT.time()),
        ("dta", "%tw", 64 * 52 + 26, DAY),
        ("dta", "%tm %tmMon_CCYY", 64 * 12 + 6, DAY),
        ("dta", "%tm", -1, dt.date(1959, 12, 1)),
        ("dta", "%tq", 64 * 4 + 2, DAY),
        ("dta", "%th", 64 * 2 + 1, DAY),
        ("dta", "%ty", 2024, dt.date(2024, 1, 1)),
        ("dta", "%9.0g %tg", 7, 7),
        ("sav", "DATE9 ADATE10 EDATE8 JDATE7 SDATE10 MOYR8 QYR8 WKYR10", FROM_1582, DAY),
        ("sav", "DATETIME22.1 YMDHMS19", FROM_1582 + 30_600, MOMENT),
        ("sav", "TIME8 TIME11.2", 30_600, MOMENT.time()),
        ("sav", "TIME8", 0, dt.time()),
        ("sav", "F8.2 WKDAY3 MONTH3", 7, 7),
        ("xpt", "DATE9 MONYY7 YYQ6 DDMMYYP10 WORDDATE18 E8601DA10 YYMMN6", FROM_1960, DAY),
        ("xpt", "DATETIME20 E8601DT19 DTDATE9", FROM_1960 * 86_400 + 30_600, MOMENT),
        ("xpt", "BEST12 DOLLAR8", 7, 7),
    ],
)
def test_a_format_says_what_a_number_counts(formatted, suffix, forms, number, value):
    for form in forms.split():
        assert read(formatted(suffix, form, [number, None])) == [value, None], form


@pytest.mark.parametrize("suffix", ["xlsx", "xls"])
def test_the_built_in_formats_of_asian_excel(formatted, suffix):
    for form in (14, 27, 30, 31, 36, 50, 57, 58, 71, 81):
        assert read(formatted(suffix, form, [45474, 45474])) == [DAY, DAY], form
    assert read(formatted(suffix, 32, [0.25, 0.5])) == [dt.time(6), dt.time(12)]
    assert read(formatted(suffix, 37, [45474, 3])) == [45474, 3]


@pytest.mark.parametrize(("code", "value"), [(b"0.0", 45474), (b"[$-804]aaaa;@", DAY)])
def test_a_workbook_may_give_such_a_number_its_own_meaning(formatted, saved, code, value):
    content = io.BytesIO()
    own = b'<numFmts><numFmt numFmtId="57" formatCode="%s"/></numFmts><fonts' % code
    with (
        zipfile.ZipFile(formatted("xlsx", 57, [45474])) as old,
        zipfile.ZipFile(content, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<fonts", own))
    assert read(saved(content.getvalue(), "own.xlsx")) == [value]


@pytest.mark.parametrize(
    ("suffix", "form", "in_an_hour"),
    [
        *(("sav", form, 3600) for form in ("TIME8", "DTIME11")),
        *(("xpt", form, 3600) for form in ("TIME8", "HHMM5", "MMSS8")),
        ("dta", "%tcHH:MM", 3_600_000),
        *((suffix, form, 1 / 24) for suffix in ("xlsx", "xls") for form in (20, 32, 46, 79)),
    ],
)
def test_a_clock_does_not_wrap(formatted, suffix, form, in_an_hour):
    path = formatted(suffix, form, [hours * in_an_hour for hours in (*HOURS, 24)])
    assert read_seconds(path) == [*SECONDS, 86_400]


@pytest.mark.parametrize(
    "make",
    [
        labelled,
        lambda x: pd.DataFrame(labelled(x)),
        lambda x: pl.DataFrame(labelled(x)),
        lambda x: pa.table(labelled(x)),
        lambda x: labelled(np.array(x, "m8[ns]")),
        lambda x: labelled(list(np.array(x, "m8[ns]"))),
        lambda x: labelled(np.ma.masked_array(np.array(x, "m8[ns]"))),
    ],
)
def test_durations_in_memory(make):
    assert read_seconds(make([*SPANS, None, dt.timedelta(seconds=-1.5)])) == [*SECONDS, None, -1.5]


@pytest.mark.parametrize(
    "cells",
    [
        ["30:00:00", "02:00:00", "-0:00:01.5"],
        ["1 day 06:00:00", "02:00:00", "-00:00:01.5"],
        ["1 days 06:00:00", "0 days 02:00:00", "-1 days +23:59:58.500000"],
    ],
)
def test_durations_as_text(saved, cells):
    path = saved("x,y\n" + "".join(f"{cell},a\n" for cell in cells))
    assert read_seconds(path) == [108_000, 7200, -1.5]


def test_durations_in_ods(tmp_path):
    book, sheet = OpenDocumentSpreadsheet(), odf.table.Table(name="s")
    for x, y in (("x", "y"), ("PT30H00M00S", "a"), ("PT02H00M00S", "b"), ("-PT00H00M01.5S", "a")):
        sheet.addElement(row := odf.table.TableRow())
        for cell in (x, y):
            own = {"timevalue": cell} if "PT" in cell else {"stringvalue": cell}
            kind = "time" if "PT" in cell else "string"
            row.addElement(odf.table.TableCell(valuetype=kind, **own))
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "t.ods")
    assert read_seconds(tmp_path / "t.ods") == [108_000, 7200, -1.5]


def test_a_model_remembers_durations(saved, formatted):
    tree = pt.cart(quiet(labelled(SPANS), "y"))
    spans = [{"x": "17:00:00"}, {"x": dt.timedelta(hours=15)}, {"x": "1 day"}]
    assert by_python(tree, spans) == pt.predict(tree, {"x": [61_200, 54_000, 86_400]}).tolist()
    # The tree cuts at 16 hours, and these all fit in a day.
    for rows in (saved("x\n17:00:00\n15:00:00\n"), formatted("sav", "TIME8", [61_200, 54_000])):
        assert list(pt.predict(tree, rows)) == ["a", "b"]
    assert list(pt.predict(tree, {"x": [61_200, 54_000]})) == ["a", "b"]
    assert list(pt.predict(tree, saved("x\n61200\n54000\n"))) == ["a", "b"]
    with pytest.raises(pt.PurtreeError, match="'long' in column 'x' is not a duration"):
        pt.predict(tree, saved("x\n17:00:00\n15:00:00\nlong\n"))


@pytest.mark.filterwarnings("ignore:.*read as seconds")
def test_a_model_of_hours_is_not_given_seconds():
    with pytest.raises(pt.PurtreeError, match="holds durations, but the model had numbers"):
        pt.predict(pt.cart(pt.dataset(labelled(HOURS), "y")), labelled(SPANS))


def test_dates_that_stay_numbers_earn_a_warning(formatted):
    for form, options in (("%tbsimple", {}), ("%tm", {"numeric": ["x"]})):
        with pytest.warns(pt.PurtreeWarning, match=f"date format {form}"):
            assert read(formatted("dta", form, [3, 4]), **options) == [3, 4]


def test_a_date_beyond_the_calendar_is_refused_unless_it_is_ignored(formatted):
    path = formatted("dta", "%td", [3, 1e9])
    with pytest.raises(pt.PurtreeError, match="outside the years"):
        read(path)
    assert len(pt.dataset(path, "y", ignore=["x"])) == 2
    for far in (np.array([2**60, 0], "M8[s]"), np.array([-(2**60), 0], "M8[s]")):
        with pytest.raises(pt.PurtreeError, match="past the year 9999"):
            read(labelled(far))
    for odd in (np.array([2**60, 0], "m8[s]"), np.array([1, 2], "m8[M]")):
        with pytest.raises(pt.PurtreeError, match="duration"):
            read(labelled(odd))


def test_the_ends_of_a_frames_calendar():
    found = read(pd.DataFrame(labelled([pd.Timestamp.min, pd.Timestamp.max, pd.NaT])))
    assert [moment and moment.year for moment in found] == [1677, 2262, None]
    with pytest.raises(pt.PurtreeError, match="past the year 9999"):
        read(pl.DataFrame(labelled(pl.Series([10**8, 1]).cast(pl.Date))))


def test_masked_nanoseconds():
    days = np.ma.masked_array(np.array([DAY, DAY], "M8[ns]"), [False, True])
    assert read(labelled(days)) == [DAY, None]


def test_parquet_as_other_programs_write_it(tmp_path):
    path, ends = tmp_path / "t.parquet", [dt.date.max, dt.date.min]
    moments = [dt.datetime.combine(day, dt.time()) for day in ends]
    pq.write_table(pa.table(labelled(moments)), path, use_deprecated_int96_timestamps=True)
    assert read(path) == ends
    ticks = pa.array([seconds * 10**6 for seconds in SECONDS])
    noted = json.dumps({"fields": [{"name": "x", "type": "interval day to second"}]})
    for table in (
        pa.table(labelled(SPANS)),
        pa.table(labelled(ticks.view(pa.time64("us")))),
        pa.table(labelled(ticks), metadata={"org.apache.spark.sql.parquet.row.metadata": noted}),
    ):
        pq.write_table(table, path)
        assert read_seconds(path) == SECONDS
    pd.DataFrame(labelled(pd.period_range("2024-01", periods=2, freq="M"))).to_parquet(path)
    with pytest.raises(pt.PurtreeError, match=r"type pandas\.period"):
        read(path)


def test_duckdb_with_lossless_conversion():
    query = """
        SELECT i::HUGEINT h, i % 2 = 0 b, ('00000000-0000-0000-0000-00000000000' || i % 3)::UUID u,
            (i > 20 AND i % 2 = 0) OR i % 3 = 0 AS y FROM range(60) t(i)
    """
    usual, lossless = duckdb.connect(), duckdb.connect(config={"arrow_lossless_conversion": True})
    trees = [pt.cart(quiet(own.sql(query), "y")) for own in (usual, lossless)]
    assert trees[0] == trees[1]
    assert trees[1].n_leaves > 3
