"""Files that could be misread in silence, or that would take all the memory."""

import datetime as dt
import struct
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyrsistent import freeze, pmap

import purtree as pt
from purtree.base.remedies import Remedy
from purtree.core.data.notation import Notation
from purtree.formats.tables.cells.plain import plain_numbers
from purtree.formats.tables.options import Reading

TREE = pt.cart(pt.dataset({"x": [1, 2, None, 8, 9], "z": [0] * 5, "y": [*"aaabb"]}, "y"))


def refusal(*arguments, **options):
    with pytest.raises(pt.PurtreeError) as caught:
        pt.dataset(*arguments, **options)
    return caught.value


@pytest.fixture
def spss(tmp_path):
    def write(columns, **options):
        pyreadstat.write_sav(pd.DataFrame(columns), tmp_path / "t.sav", **options)
        return tmp_path / "t.sav"

    return write


@pytest.fixture
def workbook(tmp_path):
    def write(rows, old=b"", new=b""):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / "first.xlsx")
        path = tmp_path / "t.xlsx"
        with zipfile.ZipFile(tmp_path / "first.xlsx") as first, zipfile.ZipFile(path, "w") as last:
            for name in first.namelist():
                last.writestr(name, first.read(name).replace(old, new))
        return path

    return write


@pytest.mark.parametrize("word", ["NA", "N/A", "NULL", "nan", "#N/A"])
def test_a_class_that_may_mean_missing_is_refused(saved, word):
    path = saved(f"x,y\n1,a\n2,{word}\n3,b\n")
    as_missing, as_class = refusal(path, "y").remedies
    with pytest.warns(pt.PurtreeWarning, match="1 row has no value"):
        assert pt.dataset(path, "y", **dict([as_missing])).classes == ("a", "b")
    assert word in pt.dataset(path, "y", **dict([as_class])).classes


def test_a_row_of_empty_cells_gets_its_answer(saved, workbook, cli):
    path = saved("x,z\n9,0\n,\n\n9,0\n,\n")
    assert list(pt.predict(TREE, path)) == [*"baba"]
    assert list(pt.predict(TREE, workbook([["x", "z"], [9, 0], [], [9, 0]]))) == [*"bab"]
    pt.save(TREE, path.with_name("m.json"))
    lines = cli("predict m.json table.csv --keep x")[0].splitlines()
    assert lines == ["x,prediction", "9,b", ",a", "9,b", ",a"]


@pytest.mark.parametrize(
    "content",
    [
        "x,z,\n1,0,\n1,500,0\n9,0,\n",
        "x,z,\n1,0,\n0,\n9,0,\n",
        "x,z\n1,0,\n1,500,0\n9,0,\n",
        "x,z\n1,0\n1,500,\n9,0\n",
    ],
)
def test_a_shifted_row_is_refused(saved, content):
    with pytest.raises(pt.PurtreeError, match=r"line 3: \d cells"):
        pt.predict(TREE, saved(content))


@pytest.mark.parametrize("cells", [['"big', "a", "b", '5"'], ['"big', "a"], ['"a" b', "c"]])
def test_a_database_writes_quotes_between_tabs_as_they_are(saved, cells):
    path = saved("x\ty\n" + "".join(f"{cell}\tyes\n" for cell in cells))
    assert pt.dataset(path, "y", categorical=["x"]).column("x") == cells


@pytest.mark.parametrize("cell", ["two\nlines", 'a "b"', "a\tb"])
def test_a_spreadsheet_quotes_cells_between_tabs(saved, cell):
    path = saved(pd.DataFrame({"x": [cell, "c"], "y": "a"}).to_csv(sep="\t", index=False))
    assert pt.dataset(path, "y").column("x") == [cell, "c"]


def test_the_remedy_for_many_ragged_lines_names_them_all(saved, cli):
    path = saved("x,z,y\n" + "1,2,a\n3,4,b\n" * 50 + "5,a\n" * 45)
    fault = refusal(path, "y")
    assert "skip=[*range(102, 147)]" in str(fault)
    assert len(pt.dataset(path, "y", **dict(fault.remedies))) == 100
    assert "--skip 102-146" in cli("fit table.csv -t y", 2)[1]


def test_an_ignored_side_table_earns_no_warning(saved):
    path = saved("x,y,,key\n1,a,,p\n2,b,,\n4,a,,\n3,b,,\n")
    assert pt.dataset(path, "y", ignore=["key"]).features == ("x",)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("20240513T083000 20240520T1700", ["2024-05-13 08:30", "2024-05-20 17:00"]),
        ("20240513T083000Z 20240520T170000+0200", ["2024-05-13 08:30", "2024-05-20 15:00"]),
        *(
            (cells, ["2023-10-01", "2024-01-01"])
            for cells in (
                "2023-10 2024-01",
                "2023/10 2024/01",
                "10/2023 01/2024",
                "Oct-2023 January_2024",
                "2023年10月 2024年1月",
                "2023M10 2024M01",
                "2023Q4 2024-Q1",
            )
        ),
    ],
)
def test_months_quarters_and_compact_times_are_ordered(saved, cells, values):
    path = saved("x,y\n{},a\n{},b\n".format(*cells.split()).replace("_", " "))
    read = pt.dataset(path, "y").column("x")
    assert [np.datetime64(own) for own in read] == [np.datetime64(own) for own in values]


@pytest.mark.parametrize("cells", ["2010-11 2011-12", "2009-10 2011-12 2019-20", "2000-05 2005-15"])
def test_seasons_are_no_months(saved, cells):
    path = saved("x,y\n" + "".join(f"{cell},a\n" for cell in cells.split()))
    assert pt.dataset(path, "y").column("x") == cells.split()


@pytest.mark.parametrize("day", ["", "-28"])
def test_later_months_are_held_out(saved, cli, day):
    rows = (f"2024-{month:02}{day},{x},{'ab'[x]}\n" for month in range(1, 13) for x in (0, 1))
    saved("month,x,y\n" + "".join(rows))
    notes = cli("fit table.csv -t y -a cart --hold-out month=2024-09")[1]
    assert "Held out 6 rows, and kept 18" in notes


def test_persistent_vectors_and_maps_are_tables():
    columns = {"a": [1, 2], "b": ["p", "q"], "c": [dt.date(2024, 1, 1)] * 2, "y": ["n", "y"]}
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    data = pt.dataset(columns, "y")
    for source in (freeze(columns), freeze(rows), list(map(pmap, rows))):
        assert pt.dataset(source, "y") == data
        assert list(pt.predict(pt.cart(data), source)) == ["n", "y"]


@pytest.mark.parametrize(
    ("labels", "values"),
    [
        ({1: "", 2: "", 3: ""}, [1, 2, 3]),
        ({1: "low", 2: "low", 3: "hi"}, ["low (1)", "low (2)", "hi"]),
    ],
)
def test_codes_that_share_a_label_stay_apart(spss, labels, values):
    path = spss({"x": [1.0, 2, 3], "y": [*"abb"]}, variable_value_labels={"x": labels})
    data = pt.dataset(path, "y")
    assert data.column("x") == values
    assert list(pt.predict(pt.cart(data), {"x": [1, 2, 3]})) == [*"abb"]


def test_one_message_offers_a_stray_code_as_missing(spss):
    scale = [1.0, 2, 3, 4, 5]
    labels = dict(zip(scale, "vwxyz", strict=True))
    path = spss(
        {"p": [*scale, 9], "q": [9, *scale], "ends": [*scale, 3], "y": [*"aaabbb"]},
        variable_value_labels={"p": labels, "q": labels, "ends": {1: "never", 5: "always"}},
    )
    with pytest.warns(pt.PurtreeWarning) as caught:
        pt.dataset(path, "y")
    [offer] = [warning.message.remedies[0] for warning in caught]
    assert offer == Remedy("missing_values", {"p": ["9"], "q": ["9"]})
    assert pt.dataset(path, "y", **dict([offer])).column("p") == [*"vwxyz", None]


def test_an_ordinal_level_ranks_the_labels(spss):
    path = spss(
        {"x": [2.0, 1, 3], "y": [*"aab"]},
        variable_value_labels={"x": {1: "young", 2: "middle", 3: "old"}},
        variable_measure={"x": "ordinal"},
    )
    feature = pt.dataset(path, "y").schema.feature("x")
    assert (feature.kind, feature.categories) == ("ordinal", ("young", "middle", "old"))


def test_the_weights_of_spss_are_no_feature(spss):
    columns = {"late": [0.0, 0, 1, 1], "y": ["bad debt ever", "good"] * 2, "n": [10.0, 90, 60, 40]}
    path = spss(columns, column_labels=["Paid late", "Loan", "Cases"], missing_ranges={"late": [9]})
    content = bytearray(path.read_bytes())
    struct.pack_into("=i", content, 76, 4)  # The long text takes two records.
    path.write_bytes(content)
    assert Remedy("weights", "n") in refusal(path, "y").remedies
    data = pt.dataset(path, "y", weighting="counts")
    assert (data.features, data.weights.tolist()) == (("late",), columns["n"])
    assert pt.dataset(path, "y", ignore=["n"]).weights.sum() == 4


def test_four_byte_numbers_of_stata_get_the_threshold_of_their_decimals(tmp_path):
    frame = pd.DataFrame({"x": np.float32([0.1, 0.2, 0.3, 0.4, 0.5]), "y": [*"aaabb"]})
    frame.to_stata(tmp_path / "t.dta", write_index=False)
    tree = pt.cart(pt.dataset(tmp_path / "t.dta", "y"), round_to="auto")
    assert tree.root.test.cuts == (0.3,)
    assert list(pt.predict(tree, tmp_path / "t.dta")) == [*"aaabb"]


@given(st.lists(st.from_regex(r"-?[1-9][0-9]{3,9}(\.[0-9]{1,12})?|", fullmatch=True), min_size=1))
def test_numbers_read_at_once_are_exact(cells):
    if any(cells):
        found = plain_numbers("\0".join(cells), Notation(), Reading())
        np.testing.assert_array_equal(found.values, [float(cell or "nan") for cell in cells])


def test_a_merged_cell_costs_only_the_rows_of_the_table(workbook):
    merged = b'</sheetData><mergeCells><mergeCell ref="C1:XFD1048576"/></mergeCells>'
    path = workbook([["x", "y"], [1, "a"], [2, "b"]], b"</sheetData>", merged)
    assert pt.dataset(path, "y").column("x") == [1, 2]


def test_a_far_cell_of_a_sheet_is_refused(workbook):
    far = b'<row r="5000"><c r="XFD5000"><v>1</v></c></row></sheetData>'
    path = workbook([["x", "y"], [1, "a"]], b"</sheetData>", far)
    assert "too many cells" in str(refusal(path, "y"))


def test_sparse_rows_have_a_limit(saved, monkeypatch):
    monkeypatch.setattr("purtree.base.checks.MAX_UNPACKED", 80_000)
    header = "".join(f"@attribute x{n} real\n" for n in range(200))
    path = saved(f"@relation r\n{header}@data\n" + "{}\n" * 100, "t.arff")
    assert "too many cells" in str(refusal(path, "x0"))


def test_rules_have_their_limit_where_a_table_gives_the_columns(saved, cli, monkeypatch):
    monkeypatch.setattr("purtree.formats.typed.grammar.MAX_CHARACTERS", 20)
    saved("x,y\n1,a\n2,b\n")
    saved("IF x > 1 THEN b\nELSE a\n", "r.rules")
    assert "limit of 20 characters" in cli("export r.rules --like table.csv -t y", 2)[1]


def test_resamples_and_cases_have_limits(monkeypatch):
    data = pt.examples.weather()
    with pytest.raises(pt.PurtreeError, match="limit is 10,000"):
        pt.edit.candidates(pt.cart(data), [], data, resamples=10**9)
    monkeypatch.setattr("purtree.apps.decisions.sensitivity.MAX_STEPS", 50)
    with pytest.raises(pt.PurtreeError, match="cases times nodes"):
        pt.decide.sensitivity(pt.examples.factory(), ["p_good"])
