"""Files as people save them give the clean file's result, or a message that names the cause."""

import datetime as dt
import io
import sys
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import quiet, rows_of, shared
from support.databases import by_python

import purtree as pt
from purtree.testing.strategies import AWKWARD

HEADER = ["weight", "city", "member", "class"]
ROWS = [
    ["1.5", "Zürich", "true", "a"],
    ["2.25", "Genève", "false", "b"],
    ["", "Zürich", "true", "a"],
    ["1400.5", "", "false", "b"],
    ["-3", "Bern", "true", "a"],
]
COLUMNS = {
    "weight": [1.5, 2.25, None, 1400.5, -3],
    "city": ["Zürich", "Genève", "Zürich", None, "Bern"],
    "member": [True, False, True, False, True],
    "class": ["a", "b", "a", "b", "a"],
}
CLEAN = pt.dataset(COLUMNS, "class")


def text(delimiter=",", end="\n", cell=lambda value: value, rows=(HEADER, *ROWS)):
    return "".join(delimiter.join(map(cell, row)) + end for row in rows)


def columns_of(data):
    return [(f.name, f.kind, f.categories) for f in (*data.schema.features, data.schema.target)]


def assert_same(data, expected=CLEAN):
    assert columns_of(data) == columns_of(expected)
    np.testing.assert_array_equal(data.values, expected.values)
    np.testing.assert_array_equal(data.y, expected.y)


SAME = {
    "clean": text(),
    "semicolons": text(";"),
    "tabs": text("\t"),
    "decimal commas": text(";").replace(".", ","),
    "quoted decimal commas": text(cell=lambda value: f'"{value}"').replace(".", ","),
    "byte-order mark": "\ufeff" + text(),
    "crlf": text(end="\r\n"),
    "cr": text(end="\r"),
    "no last line end": text().rstrip(),
    "blank rows": "\n" + text(end="\n\n") + ",,,\n",
    "empty trailing columns": text(end=",,\n"),
    "spaces": text(cell=lambda value: f" {value}  "),
    "no-break spaces": text(cell=lambda value: f"{value}\u00a0"),
    "decomposed accents": unicodedata.normalize("NFD", text()),
    "upper-case booleans": text().replace("true", "TRUE").replace("false", "False"),
    "Excel's hint": "sep=;\n" + text(";"),
    "title": "Survey of 2024\n" + text(),
    "padded title": "Survey,,,\nby post,,,\n" + text(),
    "thousands": text().replace("1400.5", '"1,400.5"'),
    "continental thousands": text(";").replace(".", ",").replace("1400", "1.400"),
    "blanks": text("   ", cell=lambda value: value or "?"),
    "joined files": text(rows=[HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "row names": text(rows=[HEADER, *([f"r{i}", *row] for i, row in enumerate(ROWS))]),
    "unnamed index": text(rows=[["", *HEADER], *([str(i), *row] for i, row in enumerate(ROWS))]),
    **{
        f"{mark} as missing": text().replace("\n,", f"\n{mark},")
        for mark in ("?", "NA", "n/a", r"\N")
    },
}


@pytest.mark.parametrize("variant", SAME)
def test_a_variant_gives_the_clean_result(saved, variant):
    assert_same(pt.dataset(saved(SAME[variant]), "class"))


def test_columns_may_be_named_in_another_case(saved):
    data = pt.dataset(saved(text()), "CLASS", ignore=["City"])
    assert (data.schema.target.name, list(data.features)) == ("class", ["weight", "member"])


MENDED = {
    "units": (text(rows=[HEADER, ["(kg)", "", "", ""], *ROWS]), r"line 2.*skip", {"skip": [2]}),
    "bare units": (
        text(rows=[HEADER, ["kg", "-", "-", "-"], *ROWS]),
        "line 2.*skip",
        {"skip": [2]},
    ),
    "totals": (text() + "Total,,,\n", r"line 7.*skip=\[7\]", {"skip": [7]}),
    "short row": (text() + "9,Bern\n", r"line 7.*2 cells.*skip", {"skip": [7]}),
    "long row": (text() + "9,Bern,true,a,b\n", r"line 7.*5 cells.*skip", {"skip": [7]}),
    "stray word": (
        text().replace("\n,", "\nunknown,"),
        "line 4.*'unknown'.*missing_values",
        {"missing_values": ["unknown"]},
    ),
    "spreadsheet error": (
        text().replace("\n,", "\n#DIV/0!,"),
        "line 4.*#DIV/0!.*missing_values",
        {"missing_values": ["#DIV/0!"]},
    ),
    "case": (text().replace("\n,Zürich", "\n,zürich"), "line 4.*case=", {"case": "merge"}),
}


@pytest.mark.filterwarnings("ignore:.*second header")
@pytest.mark.parametrize("variant", MENDED)
def test_a_message_names_the_line_and_the_option_that_mends_it(saved, variant):
    content, message, options = MENDED[variant]
    with pytest.raises(pt.PurtreeError, match=message):
        pt.dataset(saved(content), "class")
    assert_same(pt.dataset(saved(content), "class", **options))


def test_an_unlabelled_row_of_sums_is_noticed(saved):
    rows = "".join(f"{i * i},{3 * i}\n" for i in range(1, 11))
    with pytest.raises(pt.PurtreeError, match=r"line 12 holds the sums"):
        pt.dataset(saved(f"x,y\n{rows}385,165\n"), "y", task="regression")


@pytest.mark.parametrize(
    ("options", "value"), [({"decimal": ","}, 1.234), ({"thousands": ","}, 1234)]
)
def test_a_number_with_two_readings_is_not_guessed(saved, options, value):
    path = saved("x;y\n1,234;a\n7;b\n")
    with pytest.raises(pt.PurtreeError, match=r"line 2.*two readings"):
        pt.dataset(path, "y")
    assert pt.dataset(path, "y", **options).column("x")[0] == value


@pytest.mark.parametrize("cell", ["(12)", "12-", "'12"])
def test_dressed_numbers_do_not_become_categories(saved, cell):
    cells = [cell.replace("12", str(n)) for n in (12, 13, 15)]
    with pytest.raises(pt.PurtreeError, match=r"line 2.*not a plain number"):
        pt.dataset(saved("x,y\n" + "".join(f"{c},a\n" for c in cells)), "y")


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("gbk", "青绿"), ("big5", "青綠"), ("cp1252", "Genève"), ("utf-16", "青绿")],
)
def test_another_encoding_must_be_named(saved, encoding, word):
    path = saved(f"x,y\n{word},a\nplain,b\n".encode(encoding))
    with pytest.raises(pt.PurtreeError, match="encoding="):
        pt.dataset(path, "y")
    assert list(pt.dataset(path, "y", encoding=encoding).column("x")) == [word, "plain"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("x,x,y\n1,2,a\n", "Duplicate column names: 'x'"),
        ("x,why\n1,a\n", "'y'"),
        ('x,y\n"1,a\n2,b\n', "line 2: a quote is never closed"),
        ("x,y\n1,0.5\n2,0.7\n", 'task="regression"'),
        ("x,y\ninf,a\n2,b\n", "line 2: column 'x' is infinite"),
    ],
)
def test_a_bad_table_is_refused_by_its_cause(saved, content, message):
    with pytest.raises(pt.PurtreeError, match=message):
        pt.dataset(saved(content), "y")


def test_the_nearest_name_is_suggested():
    with pytest.raises(pt.PurtreeError, match="Did you mean 'class'"):
        pt.dataset(COLUMNS, "clas")


def test_negative_weights_are_refused():
    with pytest.raises(pt.PurtreeError, match=r"row 2.*negative"):
        pt.dataset({"x": [1, 2], "w": [1, -1], "y": ["a", "b"]}, "y", weights="w")


def test_rows_without_a_target_are_counted(saved):
    with pytest.warns(pt.PurtreeWarning, match="2 rows have no value"):
        assert len(pt.dataset(saved("x,y\n1,a\n2,\n3,b\n4,\n"), "y")) == 2


def test_an_identifier_is_left_out():
    columns = {"id": list(range(100, 112)), "x": [1, 2] * 6, "y": ["a"] * 6 + ["b"] * 6}
    assert "id" not in pt.cart(pt.dataset(columns, "y")).tested
    assert "id" in pt.cart(pt.dataset(columns, "y", numeric=["id"])).tested


def test_declared_categories_are_taken_as_written(saved):
    path = saved("x,y\nNA,a\nNone,b\n01,c\n1,d\n")
    data = pt.dataset(path, "y", categorical=["x"])
    assert data.schema.feature("x").categories == ("01", "1", "NA", "None")
    assert list(pt.predict(pt.id3(data), saved("x\n1\n01\n", "new.csv"))) == ["d", "c"]


def test_a_numeric_code_is_found_however_it_is_written(saved):
    tree = pt.id3(pt.dataset({"x": [1, 2, 2], "y": ["a", "b", "b"]}, "y", categorical=["x"]))
    assert [pt.predict(tree, {"x": code})[0] for code in (1, 1.0, "1")] == ["a"] * 3
    assert list(pt.predict(tree, saved("x\n1\n1.0\n2\n"))) == ["a", "a", "b"]


def test_awkward_categories_survive_quoting(saved):
    path = saved(pd.DataFrame({"my col": AWKWARD, "y": "a"}).to_csv(index=False))
    assert list(quiet(path).column("my col")) == AWKWARD


@pytest.mark.parametrize(
    "days",
    [
        ("2024-01-05", "2024-01-25"),
        ("5/1/2024", "25/1/2024"),
        ("1/5/2024", "1/25/2024"),
        ("05.01.2024", "25.01.2024"),
        ("2024年1月5日", "2024年1月25日"),
        ("5 Jan 2024", "25 Jan 2024"),
    ],
)
def test_dates_are_ordered_and_printed_as_dates(saved, days):
    tree = pt.cart(pt.dataset(saved("day,y\n{},a\n{},b\n".format(*days)), "y"))
    assert "day ≤ 2024-01-15" in pt.export.to_text(tree)
    rows = [{"day": dt.date(2024, 1, day)} for day in (15, 16)]
    assert list(pt.predict(tree, rows)) == ["a", "b"]


def test_an_ambiguous_day_and_month_is_reported(saved):
    path = saved("day,y\n01/02/2024,a\n03/04/2024,b\n")
    with pytest.raises(pt.PurtreeError, match=r"line 2.*ambiguous.*date_order"):
        pt.dataset(path, "y")
    assert pt.dataset(path, "y", date_order="dmy").column("day")[0] == dt.date(2024, 2, 1)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_frames(make):
    assert_same(pt.dataset(make(COLUMNS), "class"))


def test_a_list_of_rows():
    rows = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]
    assert_same(pt.dataset(rows, "class"))


def test_parquet(tmp_path):
    pl.DataFrame(COLUMNS).write_parquet(tmp_path / "t.parquet")
    assert_same(pt.dataset(tmp_path / "t.parquet", "class"))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text().encode())))
    assert_same(pt.dataset("-", "class"))


def test_a_workbook_has_a_choice_of_sheet(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    book.active.append(["notes"])
    sheet = book.create_sheet("数据")
    for row in [list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]:
        sheet.append(row)
    book.save(path)
    assert_same(pt.dataset(path, "class", sheet="数据"))
    assert_same(pt.dataset(path, "class", sheet=2))
    with pytest.raises(pt.PurtreeError, match="Its sheets are 'Sheet', '数据'"):
        pt.dataset(path, "class", sheet="data")


def test_arff_keeps_its_declared_categories(saved):
    header = (
        "@relation r\n@attribute c {z, 'a b', unused}\n@attribute n real\n@attribute y {q, p}\n"
    )
    data = pt.dataset(saved(header + "@data\n'a b',1.5,p\n?,?,q\n", "t.arff"), "y")
    assert (data.schema.feature("c").categories, data.classes) == (
        ("z", "a b", "unused"),
        ("q", "p"),
    )
    assert rows_of(data) == [{"c": "a b", "n": 1.5}, {"c": None, "n": None}]


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.arff"])
def test_a_damaged_file_is_named(saved, name):
    with pytest.raises(pt.PurtreeError, match=f"{name} is not a sound"):
        pt.dataset(saved("x,y\n1,a\n", name), "y")


@pytest.mark.parametrize(
    ("module", "name", "extra"),
    [("openpyxl", "t.xlsx", "excel"), ("pyarrow.parquet", "t.pq", "arrow")],
)
def test_an_absent_reader_names_its_extra(saved, monkeypatch, module, name, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(pt.PurtreeError, match=rf"\[{extra}\]"):
        pt.dataset(saved("", name), "y")


def outcome(path, **options):
    try:
        data = quiet(path, "class", **options)
    except pt.PurtreeError as error:
        return str(error)
    return data.schema, data.values.tobytes(), data.y.tobytes()


LATE = [
    "",
    "?",
    " 7 ",
    "nan",
    "NULL",
    "none",
    "1e3",
    "0x10",
    "1_0",
    "007",
    "+5",
    "−5",
    "１２",
    "inf",
]
LATE += ["-", "1-2", "1.2.3", "--1", "-.5", ".", "5-"]
LATE += ["oops", '"1,5"', '"1,234"', '"7"', "7d", "#N/A", "1.", ".5", "1,Bern", "\n", "\n,,,\n7"]


@pytest.mark.parametrize("cell", LATE)
@pytest.mark.parametrize("delimiter", [",", ";"])
@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("options", [{}, {"missing_values": ["7", "oops"]}, {"decimal": ","}])
def test_numbers_read_at_once_are_those_read_one_by_one(
    saved, monkeypatch, cell, delimiter, mark, options
):
    numbers = ["1.234", "", "", "", "20", cell]
    for first in ("5", "0.25"):
        cells = (own if own is cell else f'"{own.replace(".", mark)}"' for own in (first, *numbers))
        path = saved(text(delimiter, rows=[HEADER, *([own, "Bern", "true", "a"] for own in cells)]))
        at_once = outcome(path, **options)
        with monkeypatch.context() as patch:
            patch.setattr("purtree.formats.tables.files.grid.plain_numbers", lambda *_: None)
            np.testing.assert_equal(outcome(path, **options), at_once)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        (b"1,Gen\xe8ve,true,a\n", "this is not utf-8"),
        (b"Total,,,\nby post,,,\n", "row of totals"),
        (b"1,Bern\n", "2 cells"),
        (b"oops,Bern,true,a\n", "is not a number"),
    ],
)
def test_a_fault_far_down_is_found_on_its_line(saved, last, message):
    path = saved(text(rows=[HEADER, *ROWS * 500, HEADER, [""] * 4]).encode() + last)
    with pytest.raises(pt.PurtreeError, match=f"line 2504: .*{message}"):
        pt.dataset(path, "class")


@pytest.mark.parametrize("name", ["credit-g", "diabetes", "vote"])
def test_csv_and_arff_hold_the_same_rows(name):
    target = pd.read_csv(shared("reference", f"{name}.csv")).columns[-1]
    files = (shared("reference", f"{name}.{suffix}") for suffix in ("csv", "arff"))
    first, second = (rows_of(quiet(path, target)) for path in files)
    assert first == second


@pytest.mark.parametrize("form", ["pandas", "arrow", "parquet"])
def test_a_frames_declared_order_is_kept(form, tmp_path):
    sizes = ["small", "medium", "unused", "large"]
    column = pd.Categorical(["large", "small", "medium"], sizes, ordered=True)
    frame = pd.DataFrame({"size": column, "y": list("baa")})
    frame.to_parquet(tmp_path / "t.parquet")
    source = {"pandas": frame, "arrow": pa.table(frame), "parquet": tmp_path / "t.parquet"}[form]
    data = pt.dataset(source, "y")
    assert [size for size in data.schema.feature("size").categories if size != "unused"] == [
        "small", "medium", "large",
    ]  # fmt: skip
    assert list(data.column("size")) == ["large", "small", "medium"]


def test_a_row_of_a_frame_is_a_row():
    assert list(pt.predict(pt.cart(CLEAN), pd.DataFrame(COLUMNS).iloc[1])) == ["b"]


def test_blank_text_is_a_missing_number():
    tree = pt.cart(pt.dataset({"x": [1, 2, 3, None], "y": list("aabb")}, "y"))
    assert list(pt.predict(tree, {"x": ""})) == by_python(tree, [{"x": ""}]) == ["b"]


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["city", "y"], ["Bern", "a"], [None, "a"], [None, "b"], ["Basel", "b"]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "t.xlsx")
    cities = pt.dataset(tmp_path / "t.xlsx", "y").column("city")
    assert list(cities) == ["Bern", "Bern", None, "Basel"]


@pytest.mark.parametrize("first", [2**53, 110101199003070000])
def test_long_codes_keep_their_last_digit(saved, first):
    with pytest.warns(pt.PurtreeWarning, match="too many digits"):
        data = pt.dataset(saved(f"x,y\n{first},a\n{first + 1},b\n{first},a\n"), "y")
    assert list(pt.predict(pt.cart(data), data)) == ["a", "b", "a"]


@pytest.mark.parametrize("other", ["New\u00a0York", "New  York", "New York.", "Ｎｅｗ York"])
def test_categories_that_look_alike_earn_a_warning(saved, other):
    path = saved(f"x,y\nNew York,a\n{other},b\n")
    with pytest.warns(pt.PurtreeWarning, match=r"line 3.*differs from 'New York'"):
        pt.dataset(path, "y")
    assert list(pt.dataset(path, "y", categorical=["x"]).column("x")) == ["New York", other]


def test_months_are_not_taken_for_decimals(saved):
    with pytest.warns(pt.PurtreeWarning, match=r"'01\.2024'.*categories"):
        data = pt.dataset(saved("x,y\n12.2023,a\n01.2024,b\n"), "y")
    assert list(data.column("x")) == ["12.2023", "01.2024"]


def test_full_width_numbers(saved):
    assert list(pt.dataset(saved("x,y\n－１．５,a\n＋２,b\n"), "y").column("x")) == [-1.5, 2]


def test_a_column_without_values_earns_a_warning(saved):
    with pytest.warns(pt.PurtreeWarning, match="'x' has no values"):
        pt.dataset(saved("x,y\n,a\n,b\n"), "y")


def test_a_column_of_only_unknown_categories_earns_a_warning():
    tree = pt.id3(pt.dataset({"x": ["male", "female"], "y": ["a", "b"]}, "y"))
    with pytest.warns(pt.PurtreeWarning, match="does not know, and none of its own 'female'"):
        pt.predict(tree, {"x": ["M", "F"] * 3})
