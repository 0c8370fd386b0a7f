"""`verify` holds the values that a table stores, and takes the options of `export`."""

from pathlib import Path

import pytest
from support import quiet, table

import purtree as pt
from purtree.cli import main


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def wrong_rows(database, flags="", against=None):
    if against:
        Path("own.sql").write_text(against)
    line = f"verify m.json -q -o check.sql --dialect {database.dialect} {flags}"
    assert main(line.split() + ["--against", "own.sql"] * bool(against)) == 0
    return database.run(Path("check.sql").read_text())


@pytest.mark.parametrize(
    "flags",
    [
        "--types x=real --gives prediction,rule",
        "--columns x=z --table loans --view scored --utf8",
    ],
)
def test_our_own_export_passes_with_its_options(light_database, flags):
    tree = pt.c45(table(x=[0.1, 0.2, 0.7, 0.9] * 2, y=list("abcd") * 2))
    pt.save(tree, "m.json")
    line = f"export m.json -o e.sql --dialect {light_database.dialect} {flags}"
    assert main(line.split()) == 0
    sql = Path("e.sql").read_text()
    assert wrong_rows(light_database, flags, sql) == []
    assert wrong_rows(light_database, flags, sql.replace("<= 0.2", "<= 0.3"))


@pytest.mark.parametrize("cell", [" own", "OWN", "own\t", "o"])
def test_a_copy_that_misses_a_spelling_fails(light_database, saved, cell):
    path = saved(f"k,y\nown,a\nown,a\n{cell},a\n" + "rent,b\n" * 4)
    pt.save(pt.cart(quiet(path, case="merge", recode={"k": {"o": "own"}})), "m.json")
    assert wrong_rows(light_database) == []
    copy = "CASE WHEN k IN ('own', {}) THEN 'a' ELSE 'b' END"
    assert wrong_rows(light_database, against=copy.format(f"'o', '{cell}'")) == []
    assert wrong_rows(light_database, against=copy.format("''" if cell == "o" else "'o'"))


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_a_script_in_another_collation(database):
    cities = ["Köln", "Bonn", "北京"]
    pt.save(pt.id3(table(x=cities, y=cities[::-1])), "m.json")
    for collation in ("utf8mb4_general_ci", "utf8mb4_unicode_ci"):
        database.run(f"SET NAMES utf8mb4 COLLATE {collation}")
        assert wrong_rows(database) == []
