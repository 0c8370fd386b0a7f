"""The columns of a file of rules: from its text alone, or from a table."""

from pathlib import Path

import pytest

import purtree as pt
from purtree.cli import main


@pytest.fixture
def read(tmp_path, monkeypatch, capsys):
    """Save rules, with | between lines. Gives their schema, or None, and what was said."""
    monkeypatch.chdir(tmp_path)

    def save(text, *flags, **columns):
        Path("mine.rules").write_text(text.replace("|", "\n"), encoding="utf-8")
        rows = [columns, *zip(*columns.values(), strict=True)]
        Path("rows.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
        status = main(["edit", "mine.rules", *flags, "-o", "mine.json"])
        return None if status else pt.load("mine.json").schema, capsys.readouterr().err

    return save


TITLE = "2 rules for action. Every row matches exactly one.|"
DATA = ("--data", "rows.csv", "-t", "y")
LIKE = ("--like", "rows.csv", "-t", "y")


def described(feature):
    """The categories, with their types, or else the kind."""
    return repr(list(feature.categories)) if feature.is_discrete else feature.kind


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("IF x > 1 THEN p|ELSE q", "numeric"),
        ("IF x = 1 THEN p|ELSE q", "numeric"),
        ("IF x is missing THEN p|ELSE q", "numeric"),
        (f"{TITLE}IF x = 1 THEN p|IF x = 2 † THEN q", "[1, 2]"),
        ("IF x in {1, -2} THEN p|ELSE q", "numeric"),
        ("IF x != 40,000 THEN p|ELSE q", "numeric"),
        ("IF x != 2024-01-31 THEN p|ELSE q", "date"),
        ("IF x in {1, 02} THEN p|ELSE q", "['1', '02']"),
        ("IF x = 1 THEN p|IF x = a THEN q|ELSE r", "['1', 'a']"),
        ("IF x = true THEN p|ELSE q", "[False, True]"),
        ("IF x = TRUE THEN p|IF x = false THEN q|ELSE r", "[False, True]"),
        ("IF x = a THEN p|IF x = b † THEN q", "['a', 'b']"),
        ("IF x > 2024-01-31 THEN p|ELSE q", "date"),
        ("IF 2024-01-31 < x < 2024-02-01 08:30 THEN p|ELSE q", "timestamp"),
        ("IF x > 08:30 THEN p|ELSE q", "time"),
    ],
)
def test_the_text_shows_the_kind_of_a_column(read, text, column):
    schema, said = read(text)
    assert described(schema.feature("x")) == column
    assert ("all the categories of 'x'" in said) == column.startswith("[")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("IF x > low THEN p|ELSE q", "line 1, column 8: 'low' is no number, and no order"),
        ("IF 2024-01-31 < x < 5 THEN p|ELSE q", "line 1, column 4: '2024-01-31' is no number"),
        ("IF 08:30 < x < 9 THEN p|ELSE q", "line 1, column 4: '08:30' is no number"),
        ("IF x = a † THEN p|ELSE q", "line 1, column 4: what this means depends"),
        ("IF x = a THEN p|IF x != b THEN q|ELSE r", "line 1, column 4: what this means depends"),
        ("IF x = a † THEN p|IF x = b THEN q|ELSE r", "line 1, column 4: what this means depends"),
        ("IF x = a THEN p|IF x != a THEN q", "line 1, column 4: what this means depends"),
    ],
)
def test_what_the_text_cannot_show_is_asked_for(read, text, message):
    schema, said = read(text)
    assert schema is None
    assert message in " ".join(said.split())
    assert "--like" in said


@pytest.mark.parametrize(
    ("first", "second", "name", "target"),
    [
        ("1.5", "2", "action", "numeric"),
        ("1", "2", "action", "[1, 2]"),
        ("tier = 1.5", "none", "tier", "['1.5', 'none']"),
    ],
)
def test_the_text_shows_what_is_concluded(read, first, second, name, target):
    schema, _ = read(f"IF x > 1 THEN {first}|ELSE {second}")
    assert (schema.target.name, described(schema.target)) == (name, target)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("IF x = 1 THEN p|ELSE q", "numeric"),
        (f"{TITLE}IF x = 1 THEN p|IF x = 2 † THEN q", "[1, 2]"),
        (f"{TITLE}IF x in {{1}} THEN p|IF x is missing or unknown THEN p|ELSE q", "[1, 2]"),
        (f"{TITLE}IF x in {{1}} THEN p|IF x is missing THEN p|ELSE q", "numeric"),
        (f"{TITLE}IF x != 1 THEN p|ELSE q", "numeric"),
        (f"{TITLE}IF x = 1 † THEN p|ELSE q", "numeric"),
        ("IF x in {1} THEN p|ELSE q", "numeric"),
        ("IF x not in {1} † THEN p|ELSE q", "numeric"),
        ("IF x > 1 THEN p|ELSE q", "numeric"),
        ("ELSE q", "numeric"),
    ],
)
def test_numbers_in_a_table_are_codes_only_where_they_were_printed_so(read, text, column):
    schema, _ = read(text, *LIKE, x=[1, 2], y="pq")
    assert list(schema.positions) == ["x"]
    assert described(schema.feature("x")) == column


def test_rows_that_are_only_answered_need_not_hold_every_category(read):
    text = "IF x > 1 AND k = A THEN y = p|IF k = other THEN y = r|ELSE q"
    schema, said = read(text, *DATA, x=[1, 2], k="ab", y="pq")
    assert list(map(described, schema.features)) == ["numeric", "['a', 'b', 'other']"]
    assert described(schema.target) == "['p', 'q', 'r']"
    assert said.count("no row has") == 2
    assert "line 2: no row has 'other' in 'k'" in said
    assert "line 2: no row has 'r' in 'y'" in said


def test_a_column_gains_no_category_that_the_rules_do_not_name(read):
    schema, _ = read("IF k = true THEN p|ELSE q", *DATA, k=["true", "true"], y="pq")
    assert described(schema.feature("k")) == "[True]"


def test_a_code_may_be_written_with_decimals(read):
    schema, said = read(f"{TITLE}IF x in {{1.0}} THEN p|ELSE q", *DATA, x=[1, 2], y="pq")
    assert described(schema.feature("x")) == "[1, 2]"
    assert "no row has" not in said


@pytest.mark.parametrize("text", ["IF k = other THEN p|ELSE q", "ELSE y = other"])
def test_a_table_that_rules_are_like_holds_every_category(read, text):
    schema, said = read(text, *LIKE, k="ab", y="pq")
    assert schema is None
    assert "'other' is no category" in said


def test_actions_add_no_classes_to_the_outcome(read):
    read("IF x > 1 THEN step = go|ELSE step = stay", *DATA, x=[1, 2], y="pq")
    assert pt.load("mine.json").schema.classes == ("p", "q")


def test_the_rules_may_name_the_target(read):
    schema, _ = read("ELSE Y = p", "--like", "rows.csv", x=[1, 2], y="pq")
    assert (list(schema.positions), schema.target.name) == (["x"], "y")


@pytest.mark.parametrize(
    ("outcomes", "kind"),
    [
        (range(20), "categorical"),
        (range(21), "numeric"),
        ([1, 2.5], "numeric"),
        (["2024-01-01", "2024-01-02"], "categorical"),
    ],
)
def test_many_numbers_or_fractions_make_a_regression(read, outcomes, kind):
    schema, _ = read(f"ELSE y = {outcomes[0]}", *DATA, x=range(len(outcomes)), y=outcomes)
    assert schema.target.kind == kind


@pytest.mark.parametrize(
    ("size", "text", "kept"),
    [(200, "ELSE p", True), (201, "ELSE p", False), (201, "IF k = n0x THEN p|ELSE q", True)],
)
def test_a_column_of_many_categories_is_kept_only_if_it_is_tested(read, size, text, kept):
    names = [f"n{n}x" for n in range(size)]
    schema, _ = read(text, *LIKE, x=range(2 * size), k=names * 2, y="pq" * size)
    assert ("k" in schema.positions) == kept


UNCLEAR = ["01/02/2024", "03/04/2024"]  # The day or the month may come first.


def test_a_column_that_cannot_be_read_matters_only_where_its_order_does(read):
    columns = {"x": [1, 2], "d": UNCLEAR, "y": "pq"}
    assert list(read("ELSE p", *DATA, **columns)[0].positions) == ["x"]
    equal = "IF d = 01/02/2024 THEN p"
    assert described(read(f"{equal}|ELSE q", *DATA, **columns)[0].feature("d")) == repr(UNCLEAR)
    schema, said = read(f"{equal}|IF d > 2024-01-01 THEN q|ELSE p", *DATA, **columns)
    assert schema is None
    assert "month" in said


def test_an_outcome_that_cannot_be_read_is_text(read):
    schema, _ = read("ELSE 01/02/2024", *DATA, x=[1, 2], y=UNCLEAR)
    assert described(schema.target) == repr(UNCLEAR)
