"""Compressed tables, workbooks, statistical files, ARFF and the rarer types of frames."""

import bz2
import datetime as dt
import gzip
import io
import lzma
import sys
import warnings
import zipfile
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
import xlwt

import purtree as pt

INPUTS = Path(__file__).parent / "inputs"
TABLE = b"x,y\n1.5,a\n2,b\n"
BOOKS = ["xlsx", "xls", "ods"]


def columns(source, target="y", **options):
    data = pt.dataset(source, target, **options)
    return {name: data.column(name) for name in (*data.features, target)}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in files.items():
            archive.writestr(name, part)
    return content.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zip": lambda content: zipped({"t.csv": content}),
}


@pytest.fixture
def workbook(tmp_path):
    """Save sheets, each given as its rows, in the format of a suffix."""

    def save(suffix, **sheets):
        path = tmp_path / f"book.{suffix}"
        if suffix == "ods":
            with pd.ExcelWriter(path, engine="odf") as writer:
                for title, rows in sheets.items():
                    pd.DataFrame(rows).to_excel(writer, sheet_name=title, header=False, index=False)
        elif suffix == "xls":
            book, day = xlwt.Workbook(), xlwt.easyxf(num_format_str="YYYY-MM-DD")
            for title, rows in sheets.items():
                sheet = book.add_sheet(title)
                for i, row in enumerate(rows):
                    for j, cell in enumerate(row):
                        sheet.write(i, j, cell, *[day] * isinstance(cell, dt.date))
            book.save(path)
        else:
            book = openpyxl.Workbook(write_only=True)
            for title, rows in sheets.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(path)
        return path

    return save


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_compressed_table(saved, suffix):
    path = saved(PACKERS[suffix](TABLE), f"t.csv.{suffix}")
    assert columns(path) == {"x": [1.5, 2], "y": ["a", "b"]}


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_table_may_unpack_up_to_the_limit(saved, monkeypatch, suffix):
    content = TABLE + b"3,a\n" * 50
    path = saved(PACKERS[suffix](content), f"t.csv.{suffix}")
    monkeypatch.setattr("purtree.base.checks.MAX_UNPACKED", len(content))
    assert len(pt.dataset(path, "y")) == 52
    monkeypatch.setattr("purtree.base.checks.MAX_UNPACKED", len(content) - 1)
    with pytest.raises(pt.PurtreeError, match="unpacks past the limit"):
        pt.dataset(path, "y")


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_the_limit_holds_for_workbooks(workbook, monkeypatch, suffix):
    monkeypatch.setattr("purtree.base.checks.MAX_UNPACKED", 100)
    with pytest.raises(pt.PurtreeError, match="unpacks past the limit"):
        pt.dataset(workbook(suffix, s=[["x", "y"], [1, "a"]]), "y")


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_cut_download_is_refused(saved, suffix):
    with pytest.raises(pt.PurtreeError, match=f"not a sound {suffix} file"):
        pt.dataset(saved(PACKERS[suffix](TABLE)[:-12], f"t.csv.{suffix}"), "y")


def test_a_zip_must_hold_one_table(saved):
    files = {"data/t.csv": TABLE, "README.txt": "Fruit.", "__MACOSX/data/._t.csv": "\0"}
    assert columns(saved(zipped(files), "t.zip"))["x"] == [1.5, 2]
    with pytest.raises(pt.PurtreeError, match=r"'data/t\.csv', 'u\.csv'"):
        pt.dataset(saved(zipped({**files, "u.csv": TABLE}), "t.zip"), "y")


@pytest.mark.parametrize(("name", "pack"), [("t.jsonl", bytes), ("t.ndjson.gz", gzip.compress)])
def test_json_lines(saved, name, pack):
    content = b'{"x": 1.234, "on": "2024-03-01", "y": true}\n\n{"y": false, "x": null}\n'
    expected = {"x": [1.234, None], "on": [dt.date(2024, 3, 1), None], "y": [True, False]}
    assert columns(saved(pack(content), name), thousands=".") == expected


def test_faults_in_json_lines(saved):
    with pytest.raises(pt.PurtreeError, match="line 2 is not one JSON object"):
        pt.dataset(saved('{"y": 1}\n[2]\n', "t.jsonl"), "y")
    path = saved('{"x": 3, "tags": [1], "y": "a"}\n', "t.jsonl")
    with pytest.raises(pt.PurtreeError, match="'tags' holds lists"):
        pt.dataset(path, "y")
    assert columns(path, ignore=["tags"]) == {"x": [3], "y": ["a"]}


@pytest.mark.parametrize("suffix", BOOKS)
def test_a_typed_cell_is_never_parsed_again(workbook, suffix):
    days = [dt.date(2024, 2, 1), dt.date(2024, 3, 4), dt.date(2024, 5, 6)]
    rows = zip([1.234, 2.345, "1.200,50"], days, [1, 0, 1], strict=True)
    path = workbook(suffix, s=[["x", "on", "y"], *rows])
    expected = {"x": [1.234, 2.345, 1200.5], "on": days, "y": [1, 0, 1]}
    assert columns(path, thousands=".", date_order="mdy") == expected


@pytest.mark.parametrize("suffix", BOOKS)
def test_the_sheet_that_has_the_target_is_named(workbook, suffix):
    path = workbook(suffix, notes=[["Read me"]], loans=[["x", "y"], [1, "a"], [2, "b"]])
    with pytest.raises(pt.PurtreeError, match='sheet="loans"'):
        pt.dataset(path, "y")
    assert columns(path, sheet="loans") == {"x": [1, 2], "y": ["a", "b"]}


def test_formulas_without_results_are_refused_where_they_are_read(workbook):
    path = workbook("xlsx", s=[["x", "y"], [1, "a"], ["=A2*2", "b"], [3, "a"]])
    with pytest.raises(pt.PurtreeError, match="line 3: column 'x' has formulas without stored"):
        columns(path)
    assert len(pt.dataset(path, "y", ignore=["x"])) == 3


@pytest.fixture(params=["dta", "sav"])
def labelled(request, tmp_path):
    def save(x, labels):
        path = tmp_path / f"t.{request.param}"
        frame = pd.DataFrame({"x": x, "y": [i % 2 for i in range(len(x))]})
        named = {"x": labels, "y": {0: "stays", 1: "leaves"}}
        getattr(pyreadstat, f"write_{request.param}")(frame, path, variable_value_labels=named)
        return path

    return save


def test_value_labels_become_categories_in_the_order_of_their_codes(labelled):
    data = pt.dataset(labelled([2, 1, 3], {1: "low", 2: "mid", 3: "high"}), "y")
    assert data.column("x") == ["mid", "low", "high"]
    assert data.schema.feature("x").categories == ("low", "mid", "high")
    assert data.classes == ("stays", "leaves")


def test_labels_for_only_some_values_earn_a_warning(labelled):
    path = labelled([30, 99, 41], {99: "refused"})
    with pytest.warns(
        pt.PurtreeWarning, match=r"only for some values.*missing_values={'x': \['99'\]}"
    ):
        pt.dataset(path, "y")
    assert columns(path, missing_values=["99"])["x"] == [30, None, 41]


def test_a_model_remembers_a_missing_code_among_labels(labelled):
    path = labelled([1, 2, 1, 2, 9], {1: "low", 2: "high"})
    tree = pt.cart(pt.dataset(path, "y", missing_values=["9"]))
    found = pt.predict(tree, path, unknown="error")
    assert list(found) == ["stays", "leaves", "stays", "leaves", "stays"]


def test_stata():
    found = columns(INPUTS / "stata.dta", "ripe")
    assert found == {"weight": [5.5, 6.25, 2.1, 1.3], "ripe": [1, 1, 0, 0]}


def test_sas_transport(tmp_path):
    frame = pd.DataFrame({"x": [1.5, None], "town": ["", "Bern"], "y": ["a", "b"]})
    pyreadstat.write_xport(frame, tmp_path / "t.xpt")
    assert columns(tmp_path / "t.xpt") == {"x": [1.5, None], "town": [None, "Bern"], "y": [*"ab"]}


def test_arff_with_a_trailing_comma():
    found = columns(INPUTS / "trailing-comma.arff", "ripe")
    assert found == {"weight": [5, 6, 2, 1], "ripe": ["yes", "yes", "no", "no"]}


def test_arff_as_weka_reads_it(saved):
    content = """\
@RELATION r
@attribute n integer
@attribute 'sold on' date "dd/MM/yyyy"
@attribute y {a,'b c'}
@data
1.5,01/02/2024,a % A comment, with a comma.
2\t?\t'b c'
?,"03/04/2024",a,{2.5}
{1 05/06/2024, 2 'b c'}, {3}
"""
    path = saved(content, "t.arff")
    assert columns(path) == {
        "n": [1.5, 2, None, 0],
        "sold on": [dt.date(2024, 2, 1), None, dt.date(2024, 4, 3), dt.date(2024, 6, 5)],
        "y": ["a", "b c", "a", "b c"],
    }
    assert list(pt.dataset(path, "y").weights) == [1, 1, 2.5, 3]


def test_an_unnamed_pandas_index_is_no_column(tmp_path):
    frame, path = pd.DataFrame({"x": [5, 3, 8], "y": [*"aba"]}, [7, 0, 2]), tmp_path / "t.parquet"
    frame.to_parquet(path)
    assert pt.dataset(path, "y").features == ("x",)
    frame.rename_axis("age").to_parquet(path)
    assert columns(path)["age"] == [7, 0, 2]


def test_a_pandas_column_of_an_arrow_dictionary():
    coded = pd.Series(["q", None, "p"], dtype=pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string())))
    assert columns(pd.DataFrame({"x": coded, "y": [*"aba"]}))["x"] == ["q", None, "p"]


def test_polars_integers_of_128_bits():
    frame = pl.DataFrame({"x": pl.Series([1, 2**100], dtype=pl.Int128), "y": ["a", "b"]})
    assert columns(frame)["x"] == [1, 2.0**100]


def test_an_infinite_date_is_refused(tmp_path):
    rows = "VALUES ('infinity'::DATE, 'a'), ('2024-01-01'::DATE, 'b')"
    duckdb.sql(f"SELECT * FROM ({rows}) t(x, y)").write_parquet(str(tmp_path / "t.parquet"))
    with pytest.raises(pt.PurtreeError, match="'x' holds a date that is infinite"):
        pt.dataset(tmp_path / "t.parquet", "y")


@pytest.mark.parametrize(
    ("module", "extra", "suffix"),
    [
        *(("python_calamine", "excel", suffix) for suffix in ("xls", "ods")),
        *(("pyreadstat", "stats", suffix) for suffix in ("dta", "sav", "sas7bdat", "xpt")),
    ],
)
def test_a_missing_extra_is_named(saved, monkeypatch, module, extra, suffix):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(pt.errors.MissingExtraError, match=rf"\[{extra}\]"):
        pt.dataset(saved("", f"t.{suffix}"), "y")


def test_a_merged_cell_of_xls_holds_for_all_its_rows(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("s")
    sheet.write(0, 0, "x")
    sheet.write_merge(1, 2, 0, 0, "north")
    for row, cell in enumerate("yab"):
        sheet.write(row, 1, cell)
    book.save(tmp_path / "t.xls")
    assert columns(tmp_path / "t.xls")["x"] == ["north", "north"]


@pytest.mark.parametrize("kind", [DeprecationWarning, PendingDeprecationWarning, FutureWarning])
def test_a_deprecated_call_fails_the_tests_and_is_no_refusal(workbook, monkeypatch, kind):
    def deprecated(*_, **__):
        warnings.warn("This call will go.", kind, stacklevel=2)

    path = workbook("xlsx", s=[["x", "y"], [1, "a"]])
    monkeypatch.setattr(openpyxl, "load_workbook", deprecated)
    with pytest.raises(kind, match="will go"):
        pt.dataset(path, "y")
