"""The script that checks a model, run in every database."""

import datetime as dt

import pytest
from support import quiet

import purtree as pt
from purtree.cli import main

COLUMNS = {
    "balance": [-0.5, 0, 0.1],
    "c1": [1, 2, 30_000_000],
    "city's": ["北京", "a'b\\", "A"],
    "paid": [True, False, True],
    "day": [dt.date(2024, 1, n) for n in (1, 2, 3)],
    "at": [dt.datetime(2024, 1, 1, 0, 0, 0, n) for n in (1, 2, 3)],
    "utc": [dt.datetime(2024, 1, 1, n, tzinfo=dt.UTC) for n in (1, 2, 3)],
    "clock": [dt.time(n) for n in (1, 2, 3)],
    "given": [1, 2, 3],
    "y": ["好", "bad", "BAD"],
}
RULES = """
IF balance <= 0 AND c1 > 20000000.5 THEN bad
IF "city's" = 北京 AND paid = true THEN 好
IF day <= 2024-01-02 AND balance > 0.1 THEN BAD
IF at > 2024-01-01 08:00 AND utc <= 2024-01-01 02:00 AND clock < 08:30 THEN bad
OTHERWISE 好
"""


@pytest.fixture
def wrong_rows(database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = quiet(COLUMNS, event="bad")
    pt.save(pt.parse_rules(RULES, data), "model.json")

    def run(deployed=None, *flags):
        if deployed:
            output = flags[-1] if flags else "prediction"
            own = pt.export.to_sql(pt.parse_rules(deployed, data), database.dialect, output=output)
            (tmp_path / "own.sql").write_text(f"{own} -- Ours.\n;", encoding="utf-8")
            flags = (*flags, "--against", "own.sql")
        line = ["verify", "model.json", "-o", "check.sql", "--dialect", database.dialect, *flags]
        assert main(line) == 0
        return database.run((tmp_path / "check.sql").read_text(encoding="utf-8"))

    return run


def test_right_answers_give_no_rows_and_each_fault_gives_some(wrong_rows):
    assert wrong_rows() == wrong_rows(RULES) == wrong_rows(RULES, "--gives", "probability") == []
    for old, new in [
        ("<= 0 ", "< 0 "),
        ("> 0.1", ">= 0.1"),
        ("THEN BAD", "THEN bad"),
        ("< 08", "<= 08"),
    ]:
        assert wrong_rows(RULES.replace(old, new))
    first = wrong_rows("OTHERWISE bad")[0]
    assert first[-2] != first[-1] == "bad"
