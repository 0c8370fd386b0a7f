"""The right remedy is offered, and loses no good row."""

import io
import json
import re
import shlex
import zipfile

import openpyxl
import pandas as pd
import pytest
from support import SAMPLES

import purtree as pt
from purtree.cli import main
from purtree.cli.pasting import as_flag


def flags(error):
    return [as_flag(remedy).strip("`") for remedy in error.remedies]


def refusal(path, **options):
    with pytest.raises(pt.PurtreeError) as caught:
        pt.dataset(path, "y", **options)
    return caught.value


def column(cells):
    return "x,y\n" + "".join(f"{cell},{'ab'[i % 2]}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "médecin étudiant"),
        ("gbk", "青绿 乌黑"),
        ("big5", "青綠 烏黑"),
        ("cp949", "서울 부산"),
        ("cp1251", "Москва Казань"),
        ("utf-16", "青绿 a"),
    ],
)
def test_the_usual_encodings_are_named(saved, encoding, words):
    path = saved(column(words.split()).encode(encoding))
    assert flags(refusal(path)) == ["--encoding"]
    assert f" {encoding} " in str(refusal(path))
    assert pt.dataset(path, "y", encoding=encoding).column("x") == words.split()


def test_the_line_that_is_no_text_is_named(saved):
    assert "line 3" in str(refusal(saved(column(["a", "étudiant", "b"]).encode("cp1252"))))
    assert "NUL" in str(refusal(saved(column(["a", "b"]).encode("utf-16-le"))))


@pytest.mark.parametrize(
    ("encoding", "word"), [("utf-8", "北京"), ("gbk", "北京"), ("utf-8", "名")]
)
@pytest.mark.filterwarnings("error")
def test_old_stata_names_no_encoding(tmp_path, encoding, word):
    path = tmp_path / "t.dta"
    cells = [word.encode(encoding).decode("latin1"), "b"]
    pd.DataFrame({"x": cells, "y": [0, 1]}).to_stata(path, version=117, write_index=False)
    with pytest.raises((pt.PurtreeWarning, pt.PurtreeError)) as caught:
        pt.dataset(path, "y")
    assert flags(caught.value) == ["--encoding"]
    assert pt.dataset(path, "y", encoding=encoding).column("x") == [word, "b"]
    pd.DataFrame({"x": [word, "b"], "y": [0, 1]}).to_stata(path, version=118, write_index=False)
    assert pt.dataset(path, "y").column("x") == [word, "b"]


@pytest.mark.parametrize(
    ("cells", "right"),
    [
        ([*(i / 4 for i in range(30)), "5..2", "6.1+"], "--missing-values 5..2,6.1+"),
        ([1, 2, 1, "2o", 2, 1], "--missing-values 2o"),
        ([1, 2, 1, "3+", 2, 1], "--categorical x"),
        ([1, 2, "2a", "2a", 2, 1], "--categorical x"),
        ([4, 1, 7, 3, "not-measured-yet"], "--missing-values not-measured-yet"),
    ],
)
def test_the_remedy_for_strays_among_numbers(saved, cells, right):
    assert right in flags(refusal(saved(column(cells))))


@pytest.mark.parametrize("word", ["unknown", "5,,2", "lost, sorry", "x=5"])
def test_pasting_empties_no_other_column(saved, capsys, word):
    path = saved(f'x,y\n1,a\n"{word}",a\n2,"{word}"\n3,"{word}"\n4,a\n')
    pasted = shlex.split(flags(refusal(path))[0])
    assert main(["fit", str(path), "-t", "y", "-a", "cart", *pasted]) == 0
    assert re.search(r"Read 5 rows.*x +numeric +1\n", capsys.readouterr().err, re.DOTALL)


def test_a_line_of_notes_is_still_skipped(saved):
    assert "--skip 6" in flags(refusal(saved(column([4, 1, 7, 3]) + "Source: our own survey,\n")))


@pytest.mark.parametrize(
    "content",
    [
        "x,y,,,\n5,a,,,\n8,b,,class,count\n3,a,,a,2\n",
        "x,y,,\n5,a,,p\n8,b,,q\n3,a,,r\n,,,s\n",
        "x,y\n5,a\n8,b,,ask again\n3,a\n",
    ],
)
def test_notes_beside_the_table_cost_no_row(saved, content):
    with pytest.warns(pt.PurtreeWarning, match="right of the last heading"):
        data = pt.dataset(saved(content), "y")
    assert (data.features, data.column("x")) == (("x",), [5, 8, 3])


@pytest.mark.parametrize(
    "content", ["x,y\n5,a\n8,1,b\n3,a\n", "x,y,\n5,a,\n8,1,b,\n3,a,\n", "x,y,\n5,a,\n8,1,b\n3,a,\n"]
)
def test_a_row_that_is_divided_wrongly_is_still_refused(saved, content):
    assert "line 3" in str(refusal(saved(content)))


def test_a_note_on_one_line_does_not_excuse_another(saved):
    assert "cells where the header has 2" in str(
        refusal(saved("x,y\n5,a,,note\n8,1,b\n3,a\n4,b\n2,a\n"))
    )


def test_a_side_table_with_headings_is_noticed(saved):
    path = saved("x,y,,class,count\n5,a,,a,2\n8,b,,b,2\n3,a,,,\n4,b,,,\n")
    with pytest.warns(pt.PurtreeWarning, match=r"second table.*ignore=\['class', 'count'\]"):
        pt.dataset(path, "y")
    gappy = saved("x,y,,z\n5,a,,1\n8,b,,2\n3,a,,\n4,b,,3\n")
    assert pt.dataset(gappy, "y").features == ("x", "z")
    assert pt.dataset(saved("x,,y\n5,,a\n8,,b\n"), "y").features == ("x",)


def test_a_row_counter_in_any_order_is_noticed():
    count = [i * 7 % 60 + 1 for i in range(60)]
    table = {"dossier": count, "age": [20 + i % 9 for i in count], "y": [i > 40 for i in count]}
    for rows in (60, 55):
        data = pt.dataset({name: own[:rows] for name, own in table.items()}, "y")
        assert data.identifiers == ("dossier",)
    for measured in ([3 * i for i in count], [i + 0.5 for i in count], [*count[1:], 8]):
        assert not pt.dataset({**table, "dossier": measured}, "y").identifiers


def test_the_layout_in_an_old_model_file_is_passed_over(saved):
    old = SAMPLES / "model-v3.json"
    document = json.loads(old.read_text(encoding="utf-8")) | {"layout": {"header": False}}
    assert pt.load(saved(json.dumps(document), "m.json")) == pt.load(old)


def workbook(rows, *swaps, empty=()):
    """A workbook with empty sheets at some places, and with some of its XML replaced."""
    book, plain, content = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for place in empty:
        book.create_sheet(index=place)
    book.save(plain)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(content, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            for pattern, replacement in swaps:
                part = re.sub(pattern, replacement, part)
            new.writestr(name, part)
    return content.getvalue()


@pytest.mark.parametrize("empty", [(1, 2), (0,)])
def test_empty_sheets_are_passed_over(saved, empty):
    path = saved(workbook([["x", "y"], [1, "a"], [2, "b"]], empty=empty), "t.xlsx")
    assert pt.dataset(path, "y").column("x") == [1, 2]


def test_a_table_on_two_sheets_is_refused_until_one_is_named(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for sheet in (book.active, book.create_sheet("later")):
        for row in (["x", "y"], [1, "a"], [2, "b"]):
            sheet.append(row)
    book.save(path)
    with pytest.raises(pt.PurtreeError, match="rows in the sheets 'Sheet', 'later'"):
        pt.dataset(path, "y")
    assert len(pt.dataset(path, "y", sheet="later")) == 2
    book["later"]["B1"] = "meaning"
    book.save(path)
    assert len(pt.dataset(path, "y")) == 2


def test_a_few_words_of_many_kinds_among_numbers_are_refused(saved):
    cells = [*range(2000), *(f"see {letter}" for letter in "abcdefghijkl")]
    with pytest.raises(pt.PurtreeError, match="see a"):
        pt.dataset(saved("x,y\n" + "".join(f"{cell},a\n" for cell in cells)), "y")


def test_a_zero_that_stands_for_an_uncalculated_formula_is_refused(saved):
    rows = [["x", "y"], [0, "a"], ["=A2*2", "b"], ["=A2+2", "a"]]
    zeros = (rb"</f><v ?/>|</f><v></v>", b"</f><v>0</v>")

    def read(*swaps):
        return pt.dataset(saved(workbook(rows, zeros, *swaps), "t.xlsx"), "y").column("x")

    with pytest.raises(pt.PurtreeError, match="line 3: column 'x' has formulas without stored"):
        read()
    assert read((rb'fullCalcOnLoad="1"', b"")) == [0, 0, 0]
    assert read((rb"\+2</f><v>0", b"+2</f><v>2")) == [0, 0, 2]


def test_a_carriage_return_in_a_cell(saved):
    path = saved(workbook([["x", "y"], ["p_x000D_\nq", "a"], ["r_x000D_", "b"]]), "t.xlsx")
    assert pt.dataset(path, "y").column("x") == ["p\r\nq", "r"]


def test_a_zip_made_of_the_current_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("./a.csv", column([4, 2]))
    assert pt.dataset(tmp_path / "t.zip", "y").column("x") == [4, 2]


@pytest.mark.parametrize("form", ["{}\n{}\n", "[\n{},\n{}]"])
def test_rows_in_a_file_named_json(saved, capsys, form):
    path = saved(form.format('{"x": 4, "y": "a"}', '{"x": 2, "y": "b"}'), "t.json")
    assert pt.dataset(path, "y").column("x") == [4, 2]
    assert main(["fit", str(path), "-t", "y", "-a", "cart"]) == 0
    assert "x ≤ 3" in capsys.readouterr().out


def test_a_word_in_a_row_without_a_target_does_not_decide_a_column(tmp_path):
    lines = ["x,why,y", "1,withdrew,", *(f"{n},,{'ab'[n % 2]}" for n in range(2, 9))]
    (path := tmp_path / "t.csv").write_text("\n".join(lines))
    with pytest.warns(pt.PurtreeWarning):
        assert pt.dataset(path, "y").column("why") == [None] * 7


@pytest.mark.parametrize(("way", "copies"), [("rows", 3), ("counts", 3), ("counts", 50)])
def test_copying_the_rows_does_not_make_a_feature_of_a_name(way, copies):
    def identifiers(columns):
        if way == "rows":
            return pt.dataset(
                {k: list(own) * copies for k, own in columns.items()}, "y"
            ).identifiers
        counted = columns | {"n": [copies] * 40}
        return pt.dataset(counted, "y", weights="n", weighting="counts").identifiers

    names, y = [f"Person {n}" for n in range(40)], [0, 1] * 20
    assert identifiers({"who": names, "age": [n / 2 for n in range(40)], "y": y}) == ("who",)
    assert identifiers({"town": names, "coastal": [0] * 20 + [1] * 20, "y": y}) == ()


def test_twenty_categories_need_fifty_rows():
    def identifiers(rows):
        return pt.dataset(
            {"k": [f"k{n % 20}" for n in range(rows)], "y": [0] * rows}, "y"
        ).identifiers

    assert (identifiers(49), identifiers(50)) == (("k",), ())


def test_a_shuffled_counter_may_start_anywhere():
    numbers = [1000 + 7 * n % 30 for n in range(30)]
    assert pt.dataset({"n": numbers, "x": [0.5] * 30, "y": [0] * 30}, "y").counters == ("n",)
