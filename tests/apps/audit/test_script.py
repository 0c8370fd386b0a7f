"""The script that checks a model where it is deployed."""

import pytest
from support import quiet

import purtree as pt
from purtree.cli import main


@pytest.mark.parametrize(
    "text",
    ["", "1; DROP TABLE loans", "SELECT 1 FROM t", "1) AS x FROM loans WHERE (1", "'a", "1,"],
)
def test_only_an_expression_is_put_in_the_script(text, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pt.save(pt.id3(pt.examples.weather()), "model.json")
    (tmp_path / "own.sql").write_text(text)
    assert main(["verify", "model.json", "--against", "own.sql"]) == 2
    assert "one SQL expression" in capsys.readouterr().err


def test_no_answer_is_a_wrong_one_and_many_rows_fit(light_database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tree = pt.cart(quiet({"x": range(512), "y": range(512)}, task="regression"))
    pt.save(tree, "model.json")
    (tmp_path / "own.sql").write_text("NULLIF(1.5, 1.5)")
    main(
        [
            "verify",
            "model.json",
            "-o",
            "c.sql",
            "--dialect",
            light_database.dialect,
            "--against",
            "own.sql",
        ]
    )
    assert len(light_database.run((tmp_path / "c.sql").read_text())) == 513
