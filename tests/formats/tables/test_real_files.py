"""Files as courses and projects hold them: read rightly, or refused with a remedy that works."""

import csv
import datetime as dt
import io
import re
import shlex
import sqlite3
from pathlib import Path

import pandas as pd
import pytest
from support import leaves, quiet, shared

import purtree as pt

INPUTS = Path(__file__).parent / "inputs"


def read(name, target="y", **options):
    return pt.dataset(INPUTS / name, target, **options)


def one_column(*cells):
    return "x,y\n" + "".join(f'"{cell}",{"ab"[i % 2]}\n' for i, cell in enumerate(cells))


def first_remedy(message):
    return re.search(r"`(--.*?)`", message)[1]


def answers(output):
    return [row[-1] for row in csv.reader(io.StringIO(output))][1:]


@pytest.mark.parametrize(
    ("name", "target", "column", "values"),
    [
        ("hive-null.csv", "bad", "home", ["own"] * 4 + ["rent"] * 2 + [None] * 2),
        ("question-mark.csv", "ripe", "colour", ["red"] * 3 + [None] * 2 + ["green"] * 2),
        ("title.csv", "repaid", "income", [52000.5, 18000.25, 61000, 950]),
        ("percent.csv", "late", "rate", [8.5, 9.1, 17.2, 21]),
        ("percent.csv", "late", "income", [41200, 52000, 18900, 23400]),
        ("spaces.txt", "成熟", "甜度", [0.4, 0.5, 0.1, 0.2]),
        ("r-rownames.txt", "ripe", "weight", [5.1, 6.2, 2, 1.4]),
        ("header-again.csv", "late", "late", ["no", "yes", "no", "yes", "no"]),
    ],
)
def test_what_has_one_reading_needs_no_option(name, target, column, values):
    assert read(name, target).column(column) == values


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("title.csv -t repaid", "for a title"),
        ("header-again.csv -t late", "line 5, where the header is repeated"),
        ("r-rownames.txt -t ripe", "only names the rows"),
        ("excel-ranges.csv -t stays", "'5-Mar' in column 'visits' looks like a date"),
    ],
)
def test_fit_says_what_it_noticed(cli, command, words):
    assert words in cli(f"fit {command} -a cart")[1]


@pytest.mark.parametrize(
    "content",
    [
        "x  y\n1.5    a\n  2 b \n",
        'x\tz w\ty\n1.5  3   4\t"a"\n2  5   6\t"b"\n',
        "'x'\t'y'\n1.5\ta\n2\tb\n",
        "# x y\n1.5 a\n2 b\n",
        "| x | y |\n|---:|:---|\n| 1.5 | a |\n| 2 | b |\n",
        " x | y\n---+---\n 1.5 | a\n 2 | b\n",
        ",,,x,y\n,,,1.5,a\n,,,2,b\n",
    ],
    ids=["blanks", "tabs and blanks", "quoted names", "numpy", "markdown", "psql", "margin"],
)
def test_layouts(saved, content):
    data = pt.dataset(saved(content), "y")
    assert (data.column("x"), data.column("y")) == ([1.5, 2], ["a", "b"])


def test_an_underline_is_no_row_of_a_large_file(saved):
    data = pt.dataset(saved("x|y\n--|--\n" + "p|a\nq|b\n" * 1000), "y")
    assert (len(data), data.classes) == (2000, ("a", "b"))


def test_a_space_as_delimiter_means_any_run_of_blanks(saved):
    assert pt.dataset(saved("x   y\n1 \t a\n2 b\n"), "y", delimiter=" ").column("x") == [1, 2]


@pytest.mark.parametrize("ignore", [["note"], []])
def test_another_column_does_not_set_the_decimal_mark(ignore):
    with pytest.raises(pt.PurtreeError, match="'1,234' in column 'amount' has two readings"):
        quiet(INPUTS / "other-column.csv", ignore=ignore, categorical=[] if ignore else ["note"])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["£1,200", "-£3.50", "0"], [1200, -3.5, 0]),
        (["1.200,50 €", "3 €"], [1200.5, 3]),
        (["R$ 1.200", "R$ 15"], [1200, 15]),
        (["1200元", "35.5元"], [1200, 35.5]),
        (["($7)", "$4"], [-7, 4]),
        (["$(5.00)", "$ (1,200.00)", "$ 4.00"], [-5, -1200, 4]),
        (["12:05 AM", "12:05 PM", "9:30 pm"], [dt.time(0, 5), dt.time(12, 5), dt.time(21, 30)]),
        (["上午 9:30", "下午 3:00"], [dt.time(9, 30), dt.time(15)]),
        (["Sept 5, 2024", "Feb. 6, 2024"], [dt.date(2024, 9, 5), dt.date(2024, 2, 6)]),
    ],
)
def test_currencies_and_times(saved, cells, values):
    assert pt.dataset(saved(one_column(*cells)), "y").column("x") == values


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["$1", "$2", "€3"], "'€3' in column 'x' is not in the unit"),
        (["9:00 PM", "8:00 PM", "45:00 PM"], "'45:00 PM' in column 'x' is not a time"),
    ],
)
def test_a_cell_unlike_the_rest_is_refused(saved, cells, message):
    with pytest.raises(pt.PurtreeError, match=message):
        pt.dataset(saved(one_column(*cells)), "y")


def test_a_time_of_day_is_ordered_and_exported_as_one():
    tree = pt.cart(read("clock.csv", "home"))
    assert list(pt.predict(tree, {"at": [dt.time(3), dt.time(23)]})) == ["no", "yes"]
    assert "15:45" in pt.export.to_text(pt.to_rules(tree))  # Midway from 14:30 to 17:00.
    assert "'15:45:00' AS TIME" in pt.export.to_sql(pt.to_rules(tree))


def test_the_century_must_be_named():
    with pytest.raises(pt.PurtreeError, match="century=1930"):
        read("short-years.csv")
    born = read("short-years.csv", century=1930).column("born")
    assert [day.year for day in born] == [1965, 1958, 1975, 1992]


def test_a_missing_header_is_noticed(cli):
    assert "seems to be no header" in cli("fit no-header.data -t no", 2)[1]
    assert "Read 6 rows" in cli("fit no-header.data -t 'column 5' --no-header -a cart")[1]
    assert "Read 6 rows" in cli("fit no-header.data -t y --names a,b,c,d,y -a cart")[1]
    ages = [31, 45, 28, 52, 39, 61]
    assert read("no-header.data", "column 5", header=False).column("column 1") == ages
    assert read("no-header.data", names=list("abcdy")).column("a") == ages
    with pytest.raises(pt.PurtreeError, match="5 cells, but 2 names"):
        read("no-header.data", names=["a", "y"])


@pytest.mark.parametrize(
    ("command", "status", "flags"),
    [
        ("other-column.csv -t y --ignore note", 2, "--thousands ,"),
        ("short-years.csv -t y", 2, "--century 1930"),
        ("salary.csv -t salary", 2, "--task regression"),
        ("second-header.csv -t q3", 0, "--skip 2"),
        ("r-na.csv -t late", 0, "--missing-values NA"),
    ],
)
def test_the_first_remedy_is_the_likely_one(cli, command, status, flags):
    assert first_remedy(cli(f"fit {command} -a cart", status)[1]) == flags
    assert "warning" not in cli(f"fit {command} -a cart {flags}")[1]


@pytest.mark.parametrize("word", ["no reply", "-", "--", "don't know", "#DIV/0!", "未知"])
def test_a_remedy_for_a_stray_word_can_be_pasted(cli, saved, word):
    saved(one_column(5, 7, word, 1, 9))
    flags = first_remedy(cli("fit table.csv -t y", 2)[1])
    assert re.search(r"x +numeric +1\n", cli(f"fit table.csv -t y -a cart {flags}")[1])


def test_one_refusal_names_every_column(cli, saved):
    saved("a,b,c,y\n1,4,7,p\nlost,5,8,q\n2,6,gone,p\n3,lost,9,q\n8,1,1,p\n")
    message = cli("fit table.csv -t y", 2)[1]
    assert all(f"'{name}'" in message for name in "abc")
    mended = cli(f"fit table.csv -t y -a cart {first_remedy(message)}")[1]
    assert len(re.findall(r"numeric +1\n", mended)) == 3


def test_na_among_categories_stays():
    with pytest.warns(pt.PurtreeWarning, match="missing_values="):
        data = read("r-na.csv", "late")
    assert data.column("owner").count("NA") == data.column("age").count(None) == 2


def test_a_model_may_know_a_question_mark(saved):
    tree = pt.id3(quiet({"x": ["?", "p", "p"], "y": ["a", "b", "b"]}))
    assert list(pt.predict(tree, saved("x\n?\np\n"))) == ["a", "b"]


def test_sql_gives_null_the_class_of_its_rows():
    query = pt.export.to_sql(pt.to_rules(pt.cart(read("hive-null.csv", "bad"))), "sqlite")
    rows = "SELECT 15 AS income, NULL AS home UNION ALL SELECT 15, 'rent'"
    found = sqlite3.connect(":memory:").execute(f"SELECT {query} FROM ({rows})")
    assert found.fetchall() == [(1,), (0,)]


def test_a_model_remembers_words_for_missing(cli):
    cli("fit sentinel.csv -t y --missing-values 999 -a cart -o m.json")
    assert answers(cli("predict m.json sentinel.csv")[0]) == ["no", "no", "no", "yes", "yes"]
    assert pt.predict(pt.load("m.json"), "sentinel.csv", missing_values=[])[2] == "yes"
    for form in ("sql", "python", "pmml"):
        assert re.search("treat .*999.* as missing", cli(f"export m.json --format {form}")[0])


def test_a_model_remembers_its_marks(cli, saved):
    cli("fit thousands.csv -t late --thousands , -a cart -o m.json")
    saved("income;other\n41,200;p\n3,400;q\n")
    assert answers(cli("predict m.json table.csv")[0]) == ["no", "yes"]
    with pytest.raises(pt.PurtreeError, match="Training had 'income' as '9,999'"):
        pt.export.to_sql(pt.load("m.json"))


def test_a_model_remembers_its_units(saved):
    tree = pt.cart(read("percent.csv", "late", ignore=["rate"]))
    assert tree.schema.feature("income").notation.unit == "$"
    with pytest.raises(pt.PurtreeError, match=r"'€'.*'\$'"):
        pt.predict(tree, saved("income\n€500\n"))


def test_a_lone_column_keeps_its_decimal_commas(saved):
    tree = pt.cart(pt.dataset(saved("x;y\n1,5;a\n8,5;b\n"), "y"))
    assert list(pt.predict(tree, saved("x\n9,1\n1,9\n"))) == ["b", "a"]


def test_a_blank_line_in_a_lone_column_gets_an_answer(saved):
    tree = pt.cart(quiet({"x": [1, 1, 4], "y": ["a", "a", "b"]}))
    assert list(pt.predict(tree, saved("x\n1\n\n4\n"))) == ["a", "a", "b"]


def test_equal_numbers_are_one_code(saved):
    tree = pt.id3(read("decimal-codes.csv", categorical=["k"]))
    assert list(pt.predict(tree, pd.read_csv(INPUTS / "decimal-codes.csv"))) == list("abcd")
    assert list(pt.predict(tree, saved("k\n2\n2.5\n"))) == ["c", "d"]
    padded = pt.dataset(saved(one_column("01", "1")), "y", categorical=["x"])
    assert padded.column("x") == ["01", "1"]


@pytest.mark.parametrize(
    "command", ["evaluate m.json dot-test.csv", "fit dot-train.csv -t pay --valid dot-test.csv"]
)
def test_a_label_that_nearly_matches_is_refused(cli, command):
    cli("fit dot-train.csv -t pay -a cart -o m.json")
    command += " -a cart --prune rep" * command.startswith("fit")
    message = cli(command, 2)[1]
    assert "'low.' nearly matches 'low'" in message
    assert "100.0%" in "".join(cli(f"{command} {first_remedy(message)}"))


def test_a_category_that_nearly_matches_earns_a_warning(saved):
    tree = pt.id3(quiet({"x": ["Genève", "Bern", "Bern"], "y": ["a", "b", "b"]}))
    path = saved("x\nGeneve\nBern\n")
    with pytest.warns(pt.PurtreeWarning, match="'Geneve' nearly matches 'Genève'"):
        pt.predict(tree, path)
    assert list(pt.predict(tree, path, recode={"x": {"Geneve": "Genève"}})) == ["a", "b"]


@pytest.mark.parametrize("command", ["evaluate", "predict"])
def test_commands_note_unknown_categories(cli, command):
    cli("fit excel-ranges.csv -t stays -a id3 -o m.json")
    assert "'3-5', '6-8'" in cli(f"{command} m.json excel-ranges-new.csv")[1]


def test_unknown_categories_are_routed_warned_of_or_refused():
    tree = pt.id3(quiet({"x": ["red", "blue", "blue"], "y": ["a", "b", "b"]}))
    rows = {"x": ["red", "mauve"]}
    assert list(pt.predict(tree, rows)) == ["a", "b"]
    with pytest.warns(pt.PurtreeWarning, match="'mauve'"):
        pt.predict(tree, rows, unknown="warn")
    with pytest.raises(pt.PurtreeError, match="'mauve'"):
        pt.predict(tree, rows, unknown="error")


@pytest.mark.parametrize(
    ("name", "target", "column"),
    [("id-with-gap.csv", "late", "ID"), ("booking.csv", "happy", "booking")],
)
def test_identifiers_earn_a_note(caplog, name, target, column):
    with caplog.at_level("INFO", "purtree"):
        assert read(name, target).identifiers == (column,)
    assert f"leaves out {column!r}" in caplog.text


def test_auto_leaves_out_an_identifier_that_id3_falls_for(cli, saved):
    rows = (f"{i},{'pq'[i % 2]},{'ab'[i >= 20]}\n" for i in range(40))
    path = saved("id,x,y\n" + "".join(rows))
    out, err = cli("fit table.csv -t y")
    assert "leaves out 'id'" in err
    assert "IF id" not in out
    assert "IF id" in cli("fit table.csv -t y --prefer id")[0]
    assert len(leaves(pt.id3(quiet(path, categorical=["id"])))) == 40


def test_a_comma_within_an_amount_of_a_decision_file(saved):
    path = saved("tree:\n  decision: d\n  branches: {u: 1,000, v: 500}\n", "d.yaml")
    with pytest.raises(pt.PurtreeError, match="line 3: 1,000 has a comma"):
        pt.decide.load(path)


@pytest.mark.parametrize(
    ("name", "target", "size", "classes"),
    [("titanic", "Survived", 891, {"0", "1"}), ("lending-club", "Class", 9857, {"bad", "good"})],
)
def test_fit_then_predict_on_public_tables(cli, name, target, size, classes):
    path = shlex.quote(str(shared("reference", f"{name}.csv")))
    assert (
        f"Read {size:,} rows" in cli(f"fit {path} -t {target} -a cart --max-depth 2 -o m.json")[1]
    )
    found = answers(cli(f"predict m.json {path}")[0])
    assert len(found) == size
    assert set(found) <= classes


def test_a_header_of_three_lines_is_refused_with_both_lines(saved):
    path = saved("a\tb\ty\nd\td\td\n\t\tclass\n" + "p\tr\tyes\nq\ts\tno\n" * 3)
    with pytest.raises(pt.PurtreeError, match=r"second header.*skip=\[2, 3\]"):
        pt.dataset(path, "y")
    assert pt.dataset(path, "y", skip=[2, 3]).classes == ("no", "yes")


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ("{}合  计,9,a\n", "5"),
        ("{}合计：,9,a\n", "5"),
        ("{}平均分,3,a\n", "5"),
        ("总计,9,a\n{}", "2"),
        ("{}Total,9,a\nSource: census,,\n", "5,6"),
    ],
)
def test_totals_as_yearbooks_write_them(saved, rows, lines):
    path = saved("name,x,y\n" + rows.format("甲,1,a\n乙,2,b\n丙,6,a\n"))
    with pytest.raises(
        pt.PurtreeError, match=rf"row of totals.*skip=\[{lines.replace(',', ', ')}\]"
    ):
        pt.dataset(path, "y")


def test_totals_above_a_note_in_a_large_file(saved):
    with pytest.raises(pt.PurtreeError, match="row of totals"):
        pt.dataset(saved("x,y\n" + "p,a\nq,b\n" * 1000 + "Total,a\nSource,\n"), "y")


def test_skipping_the_units_does_not_hide_the_totals(saved):
    path = saved("name,x,y\n,(kg),\np,1,a\nq,2,b\np,6,a\nTotal,9,a\n")
    with pytest.raises(pt.PurtreeError, match=r"row of totals.*skip=\[2, 6\]"):
        pt.dataset(path, "y", skip=[2])


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("x,y,1,2\n1,a\n2,b\n", "Mend the header"),
        ("school   y\n9 years  a\n9 years  b\n8 years  a\n", "Blanks divide"),
        ("leaf width  y\n1.5  a\n2.5  b\n3.5  a\n", "Blanks divide"),
    ],
)
def test_a_header_that_fits_no_row_is_not_mended_by_skipping(saved, content, advice):
    with pytest.raises(pt.PurtreeError, match=advice) as refusal:
        pt.dataset(saved(content), "y")
    assert "skip=" not in str(refusal.value)


@pytest.mark.parametrize("unit", [" furlongs", "号", " sacks/day"])
def test_numbers_with_a_rare_unit_do_not_silently_become_categories(saved, unit):
    with pytest.warns(UserWarning, match="has a unit"):
        pt.dataset(saved(one_column(*[f"{i % 12}{unit}" for i in range(60)])), "y")


def test_a_unit_on_only_the_large_numbers_is_noticed(saved):
    cells = [f"{i}.5万" if i % 3 else f"{i}00" for i in range(1, 13)] * 5
    with pytest.raises(pt.PurtreeError, match=r"'300' in column 'x' is not in the unit of '1.5万'"):
        pt.dataset(saved(one_column(*cells)), "y")
