"""Checking the answers that a deployed copy gave to the test rows."""

import csv

import pytest
from support import table
from support.databases import by_jpmml, python_module
from support.samples import loans

import purtree as pt
from purtree.cli import main


@pytest.mark.parametrize(("factor", "status"), [(1, 0), (1 + 1e-12, 0), (1 + 1e-6, 1), (0.995, 1)])
@pytest.mark.parametrize(
    ("column", "targets", "low", "high"),
    [
        ("prediction", [10.5] * 4 + [20.5] * 4, 10.5, 20.5),
        ("probability", [0, 0, 0, 1, 0, 1, 1, 1], 0.25, 0.75),
    ],
)
def test_a_number_may_differ_only_by_rounding(
    column, targets, low, high, factor, status, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    task = "regression" if column == "prediction" else "classification"
    pt.save(pt.cart(table(x=[1] * 4 + [3] * 4, y=targets, task=task)), "model.json")
    assert main(["verify", "model.json", "-o", "rows.csv"]) == 0
    lines = [f"witness,{column}"]
    for row in csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines()):
        right = high if row["x"] and float(row["x"]) > 2 else low
        lines.append(f"{row['witness']},{right * factor!r}")
    (tmp_path / "answers.csv").write_text("\n".join(lines))
    assert main(["verify", "model.json", "answers.csv"]) == status


def passes_own_predict(cli, flags="", predicting="--keep witness --rule --proba"):
    cli(f"verify m.json -o rows.csv {flags}")
    cli(f"predict m.json rows.csv -o answers.csv {predicting}")
    return cli(f"verify m.json answers.csv {flags}")[0]


@pytest.mark.parametrize("predicting", ["--keep witness --rule --proba", "--keep"])
@pytest.mark.parametrize(
    ("text", "reading", "flags"),
    [
        ("x;y\n1,1;a\n1,15;b\n20.000,50;b\n", "", "--decimals 3"),
        ("x,y\n-1000,a\n-998,b\n-999,b\n5,b\n", "--missing-values -999", ""),
        ("x,y\n-1,a\n1,b\n0,a\n2,b\n", "--missing-values 0", ""),
        ("prediction,rule,y\n1,u,a\n2,v,b\n2,u,a\n", "", ""),
        ("x,y\np,a\nq,b\nr,a\n", "--recode x p q --recode x q s", ""),
        ("x,y\n03/01/2024,a\n14/01/2024,b\n", "", ""),
        ("x,y\n=1+1,a\n?,b\nz,b\n", "", ""),
    ],
)
def test_purtrees_own_answers_pass(cli, saved, text, reading, flags, predicting):
    saved(text)
    cli(f"fit table.csv -t y -a cart -o m.json {reading}")
    assert passes_own_predict(cli, flags, predicting).startswith("All ")


def answered(tmp_path, answer):
    rows = csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines())
    lines = [f"{row['witness']},{answer(row)}" for row in rows]
    (tmp_path / "answers.csv").write_text("\n".join(["witness,prediction", *lines]))


def test_declining_everyone_fails_where_the_threshold_is_zero(cli, saved, tmp_path):
    saved("x,y\n-0.5,bad\n0.5,good\n")
    cli("fit table.csv -t y -a cart -o m.json")
    cli("verify m.json -o rows.csv")
    answered(tmp_path, lambda _: "bad")
    assert "did not get" in cli("verify m.json answers.csv", 1)[0]


def test_long_codes_must_be_exact(cli, saved, tmp_path):
    saved("x,y\n1,10000000001\n2,10000000002\n")
    cli("fit table.csv -t y -a cart -o m.json --categorical y")
    assert "whole numbers or seconds: 'x'" in cli("verify m.json -o rows.csv")[1]
    answered(tmp_path, lambda _: 10000000001)
    assert "whole numbers or seconds: 'x'" in cli("verify m.json answers.csv", 1)[0]
    assert "1.5000000000000002" in cli("verify m.json --decimals x=all")[0]
    assert "1.51" in cli("verify m.json --decimals 4 --decimals x=2")[0]
    cli("verify m.json --decimals two", 2)


def test_a_copy_for_prepared_cells_fails_and_is_told_the_steps(cli, saved, tmp_path):
    saved("x,y\np,a\nq,b\n")
    cli("fit table.csv -t y -a cart -o m.json --recode x p q --recode x q s")
    cli("verify m.json -o rows.csv")
    predict = python_module(pt.load("m.json"))["predict"]
    answered(tmp_path, lambda row: predict({"x": row["x"] or None}))
    cli("verify m.json answers.csv")
    answered(tmp_path, lambda row: "b" if row["x"] == "s" else "a")
    assert "'p' with 'q'" in cli("verify m.json answers.csv", 1)[0]
    pt.save(pt.edit.relabel(pt.load("m.json"), [0], "b"), "m.json")
    cli("verify m.json answers.csv", 1)


@pytest.mark.xdist_group("pmml")
def test_jpmmls_untouched_output_passes(cli, tmp_path):
    tree = pt.edit.relabel(pt.cart(loans(), max_depth=2), [0, 0], "bad")
    pt.save(tree, "m.json")
    results = by_jpmml(tree, pt.witnesses(tree))
    with (tmp_path / "answers.csv").open("w", newline="") as file:
        lines = [[n, *result.values()] for n, result in enumerate(results, 1)]
        csv.writer(file).writerows([["witness", *results[0]], *lines])
    assert "predicted_y and node_id" in cli("verify m.json answers.csv")[0]


def test_a_copy_that_ignores_a_code_for_missing_fails(cli, saved, tmp_path):
    saved("x,y\n1,a\n5,b\n6,b\n-999,b\n")
    cli("fit table.csv -t y -a cart -o m.json --missing-values -999")
    assert passes_own_predict(cli).startswith("All ")
    answered(tmp_path, lambda row: "a" if row["x"] and float(row["x"]) <= 3 else "b")
    assert "treat '-999'" in cli("verify m.json answers.csv", 1)[0]


def test_a_model_of_a_rate_is_never_taken_for_its_one_label(cli, saved, tmp_path):
    saved("x,y\n" + "1,good\n" * 9 + "1,bad\n" + "2,good\n" * 6 + "2,bad\n" * 4)
    cli("fit table.csv -t y --event bad -a cart -o m.json")
    assert cli("predict m.json table.csv")[0].splitlines()[::20] == ["prediction,p_bad", "good,0.4"]
    assert "prediction and p_bad" in passes_own_predict(cli, predicting="--keep witness")
    answered(tmp_path, lambda _: "good")
    assert "no wrong condition" in cli("verify m.json answers.csv", 2)[1]
    (tmp_path / "own.sql").write_text("'good'")
    assert "--gives probability" in cli("verify m.json --against own.sql", 2)[1]
    assert "given_probability" in cli("verify m.json -o - --dialect sqlite")[0]
    for flags in ("", "--shorten", "--gives prediction", "--gives prediction,name"):
        assert "--gives probability" in cli(f"export m.json -f sql {flags}", 2)[1]
    assert "ELSE 0.4" in cli("export m.json -f sql --gives probability")[0]
    cli("export m.json -f sql --gives prediction,rule")


def test_a_probability_needs_its_class(cli, tmp_path):
    assert "--label" in cli("export model.json -f sql --gives probability", 2)[1]
    cli("export model.json -f sql --gives probability --label no")
    cli("verify model.json -o rows.csv")
    answers = cli("predict model.json rows.csv --keep witness --proba")[0]
    (tmp_path / "answers.csv").write_text(answers.replace("p_no", "probability"))
    assert "--label" in cli("verify model.json answers.csv", 2)[1]
    cli("verify model.json answers.csv --label no")
    cli("verify model.json answers.csv --label yes", 1)


def test_a_shortened_list_gives_no_probabilities():
    short = pt.shorten(pt.id3(pt.examples.weather()))
    with pytest.raises(pt.PurtreeError, match="before shortening"):
        pt.predict_proba(short, pt.examples.weather())
    with pytest.raises(pt.PurtreeError, match="before shortening"):
        pt.export.to_sql(short, output="probability", label="no")
    assert "predict_proba" not in python_module(short)
    assert "probability" not in pt.export.to_pmml(short)


@pytest.mark.parametrize("spelling", ["{}", "{:.2f}"])
def test_an_input_named_as_an_output_is_told_from_answers_that_resemble_it(
    cli, saved, tmp_path, spelling
):
    saved("prediction,y\n1.5,1.5\n2.5,7.5\n")
    cli("fit table.csv -t y --task regression -a cart -o m.json")
    cli("verify m.json -o rows.csv --decimals 1")
    answered(tmp_path, lambda row: row["prediction"] and spelling.format(float(row["prediction"])))
    assert main(["verify", "m.json", "answers.csv", "--decimals", "1"]) == 2
    answered(tmp_path, lambda row: row["prediction"] if row["witness"] == "1" else 7.5)
    assert main(["verify", "m.json", "answers.csv", "--decimals", "1"]) == 1
