"""From a file with codes to an export that runs on those codes, and on prepared values too."""

import datetime as dt
import itertools
import json

import pytest
from support import quiet
from support.databases import by_jpmml, by_python

import purtree as pt
from purtree import export
from purtree.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")

SEXES = {1: "male", 2: "female"}
ROWS = list(itertools.product([1, 2], [20, 30, 50, 60, 99]))


def outcome(sex, age):
    return "unknown" if age in (99, None) else "high" if sex == 2 and age > 40 else "low"


def survey(folder, suffix, rows=ROWS):
    import pandas as pd
    import pyreadstat

    frame = pd.DataFrame([(*row, outcome(*row)) for row in rows], columns=["sex", "age", "y"])
    path, labels = folder / f"survey.{suffix}", {"sex": SEXES}
    if suffix == "dta":
        pyreadstat.write_dta(frame, path, variable_value_labels=labels)
        return path, {"missing_values": {"age": [99]}}
    labels = {"sex": {**SEXES, 9: "no answer"}}
    absent = {"age": [{"lo": 97, "hi": 99}], "sex": [9]}
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges=absent)
    return path, {}


def learned(folder, suffix):
    path, options = survey(folder, suffix, [*ROWS, (1, 20), (2, 20), (2, 25)])
    data = quiet(path, **options)
    tree = pt.edit.split_at(pt.cart(data), [], pt.Cuts("age", [], missing=1), data)
    pt.save(tree, folder / "model.json")
    return pt.load(folder / "model.json")


CODED = [{"sex": sex, "age": age} for sex, age in [*ROWS, (2, None)]]
PREPARED = [{"sex": SEXES[r["sex"]], "age": None if r["age"] == 99 else r["age"]} for r in CODED]
RIGHT = [outcome(**row) for row in CODED]


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_sql_runs_on_the_codes_and_on_the_labels(database, tmp_path, suffix):
    tree = learned(tmp_path, suffix)
    usual = database.usual_types(tree.schema)
    for kind in ("INTEGER", usual["age"]):
        database.load({"sex": kind, "age": kind}, CODED)
        assert database.answers(tree) == RIGHT
    database.load({"sex": "DECIMAL(4, 2)", "age": "INTEGER"}, CODED)
    assert database.answers(tree) == database.answers(tree, types={"sex": "decimal"}) == RIGHT
    assert database(tree, PREPARED) == RIGHT


@pytest.mark.xdist_group("pmml")
@pytest.mark.parametrize("rows", [CODED, PREPARED])
def test_python_pmml_and_predict_take_either(tmp_path, rows):
    import duckdb
    import pyarrow

    tree = learned(tmp_path, "sav")
    assert tree.schema.feature("sex").categories == ("male", "female")
    assert by_python(tree, rows) == pt.predict(tree, rows).tolist() == RIGHT
    assert [pt.predict(tree, row)[0] for row in rows] == RIGHT
    assert [result["predicted_y"] for result in by_jpmml(tree, rows)] == RIGHT
    table = duckdb.from_arrow(pyarrow.Table.from_pylist(rows).append_column("y", [RIGHT]))
    assert pt.evaluation.score(tree, table).accuracy == 1
    assert "read codes as their labels" in export.to_python(tree)


def test_a_code_without_a_label_is_only_itself_unknown(tmp_path):
    tree = learned(tmp_path, "sav")
    path = survey(tmp_path, "sav", [(1, 60), (2, 60), (3, 20), (2, 98)])[0]
    assert pt.predict(tree, path).tolist() == ["low", "high", "low", "unknown"]
    assert pt.predict(tree, {"sex": 2, "age": 97}).tolist() == ["unknown"]


def test_a_value_with_two_meanings_is_the_stored_one_unless_it_is_prepared(saved, light_database):
    chained = pt.id3(quiet(saved("k,y\np,a\nq,b\nY,c\n"), recode={"k": {"p": "q", "q": "s"}}))
    assert light_database(chained, [{"k": k} for k in "pq"]) == list("ab")
    assert light_database(chained, [{"k": k} for k in "qs"], raw=False) == list("ab")


def test_spellings_of_true_and_false(saved, light_database):
    tree = pt.id3(quiet(saved("k,y\nY,a\nN,b\n"), recode={"k": {"Y": "true", "N": "false"}}))
    assert light_database(tree, [{"k": True}, {"k": False}]) == list("ab")
    light_database.load({"k": "TEXT"}, [{"k": "Y"}, {"k": "N"}])
    assert light_database.answers(tree) == list("ab")


def test_recoded_numbers_and_a_date_that_means_missing(saved, light_database):
    text = (
        "x,d,y\n1,2024-01-01,a\n99,2024-01-01,a\n5,2024-01-01,b\n6,2024-01-01,b\n7,9999-12-31,c\n"
    )
    data = quiet(saved(text), recode={"x": {"99": "0"}}, missing_values={"d": "9999-12-31"})
    rules = pt.parse_rules("IF d is missing THEN c\nIF x <= 3 THEN a\nOTHERWISE b", data)
    day, never = dt.date(2024, 1, 1), dt.date(9999, 12, 31)
    rows = [{"x": x, "d": d} for x, d in [(99, day), (0, day), (98, day), (None, day), (1, never)]]
    assert light_database(rules, rows) == by_python(rules, rows) == list("aabbc")


def test_a_word_for_missing_may_name_its_column(saved, capsys):
    path = saved("pdays,balance,y\n999,999,a\n-1,-1,b\n5,5,b\n")
    data = pt.dataset(path, "y", missing_values={"PDAYS": [999, -1]})
    assert (data.column("pdays"), data.column("balance")) == ([None, None, 5], [999, -1, 5])
    model = str(path.with_name("m.json"))
    fit = ["fit", str(path), "-t", "y", "-a", "cart", "-o", model, "--missing-values"]
    assert main([*fit, "pdays=999,-1", "n.a."]) == 0
    words = [feature.notation.missing_values for feature in pt.load(model).schema.features]
    assert words == [("n.a.", "999", "-1"), ("n.a.",)]
    assert main([*fit, "pday=999"]) == 2
    assert "Did you mean 'pdays'" in capsys.readouterr().err


def test_a_dataset_is_read_under_the_models_missing_code(saved):
    path = saved("x,y\n1,a\n2,a\n999,a\n7,b\n8,b\n")
    tree = pt.cart(quiet(path, missing_values=[999]))
    assert pt.predict(tree, quiet(path)).tolist() == list("aaabb")
    assert pt.predict(tree, quiet(path, missing_values=[999])).tolist() == list("aaabb")


def test_labels_that_look_like_codes(tmp_path):
    import pandas as pd
    import pyreadstat

    path, frame = tmp_path / "rooms.sav", pd.DataFrame({"k": [1, 2, 3], "y": list("abc")})
    pyreadstat.write_sav(frame, path, variable_value_labels={"k": {1: "none", 2: "1", 3: "many"}})
    tree = pt.id3(quiet(path))
    for rows in (path, {"k": [1, 2, 3]}, {"k": ["none", "1", "many"]}):
        assert pt.predict(tree, rows).tolist() == list("abc")
    with pytest.raises(pt.PurtreeError, match="holds the codes '3' and the labels 'none'"):
        pt.predict(tree, {"k": ["none", "1", "3"]})


def test_a_word_for_missing_may_name_a_column_with_a_comma(saved):
    path = saved('"Income, annual",y\n1,a\nunsaid,b\n5,b\n')
    words = ["--missing-values", "Income, annual=unsaid,-1"]
    assert main(["fit", str(path), "-t", "y", "-a", "cart", *words]) == 0


def test_a_frames_iso_dates_are_dates():
    data = pt.dataset({"d": ["2024-01-31", None, "2024-02-01"], "y": list("aab")}, "y")
    assert data.column("d") == [dt.date(2024, 1, 31), None, dt.date(2024, 2, 1)]


def test_a_model_keeps_the_spellings_of_only_the_columns_that_it_tests(saved):
    tree = pt.cart(quiet(saved("k,name,y\n p, Ann,a\nq, Ann,b\n")))
    assert [feature.notation.spellings for feature in tree.schema.features] == [(" p",), ()]


def test_a_profile_of_more_rows_than_there_can_be_is_refused(tmp_path):
    pt.save(pt.cart(quiet({"x": [1, 2], "y": ["a", "b"]})), path := tmp_path / "m.json")
    document = json.loads(path.read_text())
    document["profiles"]["x"]["counts"][0] = 1e308
    path.write_text(json.dumps(document))
    with pytest.raises(pt.PurtreeError, match="profile of 'x'"):
        pt.load(path)


def test_a_frame_with_a_files_marks_for_missing_is_read_as_that_file(saved):
    cells = [" p", " q", " q", " ?", " "] * 20
    path = saved("y,k\n" + "".join(f"{cell == ' p'},{cell}\n" for cell in cells))
    found = pt.predict(pt.cart(quiet(path)), {"k": cells}, unknown="error")
    assert found.tolist() == [cell == " p" for cell in cells]
