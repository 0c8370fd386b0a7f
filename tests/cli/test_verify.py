"""Checking the answers that a deployed copy gave to the test rows."""

import csv

import pytest
from support import table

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
