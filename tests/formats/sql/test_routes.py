"""One reading of a cell: given training's own cells, every route is right or names its remedy."""

import csv
import datetime as dt
import io
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import quiet
from support.databases import OWN_TYPES, by_jpmml, by_pypmml, by_python

import purtree as pt
from purtree.apps.audit.script import check_script
from purtree.formats.sql.dialects import dialect_named

pytestmark = pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")


class Column(NamedTuple):
    """Cells, the label that each must get, their values and a type for those, and read options."""

    cells: list
    labels: list
    values: list | None = None
    kind: str = "TEXT"
    options: dict = {}  # noqa: RUF012
    later: tuple = ()  # Cells that training did not have, each with its label.


WORDS = ["own", "Married", "Köln", "Österreich", "İzmir", "ΟΔΟΣ", "北京", "O'B", "a b", "v1.10"]
BLANKS = ["", "", " ", "  ", "\t", "\r", "\xa0", "\u3000"]
SPELLED = [str, str, str.upper, lambda word: unicodedata.normalize("NFD", word)]


def ascii_swapped(text):
    return "".join(letter.swapcase() if letter.isascii() else letter for letter in text)


@st.composite
def categories(draw):
    words = draw(st.lists(st.sampled_from(WORDS), min_size=3, max_size=4, unique=True))
    case = draw(st.sampled_from(["merge", "merge", "keep"]))
    blank, cells, labels = st.sampled_from(BLANKS), [], []
    for label, word in [*enumerate(words)] * 2:
        spell = draw(st.sampled_from(SPELLED))
        is_apart = case == "keep" and spell is str.upper and word != word.upper()
        cells.append(draw(blank) + spell(word) + draw(blank))
        labels.append(label + 10 * is_apart)
    chain = {words[0]: words[1], words[1]: "other"}
    recode = draw(
        st.sampled_from([{}, {"": "blank"}, *([chain] if plain_case(cells, words) else [])])
    )
    later = [
        (f" {ascii_swapped(cell) if case == 'merge' and not recode else cell}  ", label)
        for cell, label in zip(cells, labels, strict=True)
    ]
    options = {"case": case, "recode": {"x": recode}, "categorical": ["x"]}
    if recode:
        return Column([*cells, None], [*labels, 9], options=options, later=later)
    return Column(cells, labels, options=options, later=later)


def plain_case(cells, words):
    return all(unicodedata.normalize("NFC", cell.strip()) in words for cell in cells)


@st.composite
def codes(draw):
    """Numbers as categories, or as codes for words, which a column of numbers prints otherwise."""
    values = draw(st.sampled_from([[1, 2, 10], [0.1, 0.2, 10.5]]))
    words = dict(zip(map(str, values), ["low", "mid", "High"], strict=True))
    options = {"categorical": ["x"], "recode": {"x": draw(st.sampled_from([{}, words]))}}
    cells = [str(value) + draw(st.sampled_from(BLANKS)) for value in values]
    kind = draw(st.sampled_from(["DECIMAL(8, 2)", "REAL", "DOUBLE"]))
    return Column(cells, [0, 1, 2], values, kind, options)


NUMBERS = [
    (str, {}),
    (" {}".format, {}),
    ("{}\xa0".format, {}),
    ("{}%".format, {}),
    ("${:,}".format, {}),
    ("{} kg".format, {"numeric": ["x"]}),
    (lambda number: str(number).replace(".", ","), {"decimal": ","}),
    (lambda number: f"{number:,}".translate({44: 46, 46: 44}), {"thousands": "."}),
]


@st.composite
def numbers(draw):
    spell, options = draw(st.sampled_from(NUMBERS))
    values = [-0.7, 0.1, 0.2, 0.3, 0.7, 4.9, 2552, 2552.5]
    cells, labels = list(map(spell, values)), list(range(len(values)))
    more = draw(st.sampled_from(["", "code", "word", "swap", "blank"]))
    if more == "swap":  # Each takes the other's place.
        first, last = cells[1].strip(), cells[5].strip()
        options = {**options, "recode": {"x": {first: last, last: first}}}
    elif more == "blank":
        options = {**options, "recode": {"x": {"": cells[2].strip()}}}
        cells, labels, values = [*cells, None], [*labels, 2], [*values, None]
    elif more:
        cell, value = (spell(-99.9), -99.9) if more == "code" else ("NA", None)
        options = {**options, "missing_values": [cell.strip()] if value else []}
        cells, labels, values = [*cells, cell], [*labels, 0], [*values, value]
    return Column(cells, labels, values, draw(st.sampled_from(["REAL", "DOUBLE"])), options)


@st.composite
def times(draw):
    moments = [
        dt.datetime(2020, 1, day, hour) for day, hour in [(5, 8), (5, 10), (31, 9), (31, 13)]
    ]
    days = [dt.date(2019, 12, 30), dt.date(2020, 1, 5), dt.date(2020, 1, 31), dt.date(2020, 10, 2)]
    clocks = [dt.time(hour) for hour in (8, 9, 10, 13)]
    values, kind, form = draw(
        st.sampled_from(
            [
                *(
                    (days, "DATE", form)
                    for form in ("%Y-%m-%d", "%m/%d/%Y", "%Y/%m/%d", "%d %b %Y")
                ),
                *((moments, "TIMESTAMP", f"%Y-%m-%d{own}%H:%M:%S") for own in " T"),
                (moments, "TIMESTAMP", "%d.%m.%Y %I:%M %p"),
                *((clocks, "TIME", form) for form in ("%H:%M", "%H:%M:%S", "%-H:%M")),
                *((moments, "", f"%Y-%m-%d %H:%M:%S{zone}") for zone in ("+08", "-05:30", "Z")),
            ]
        )
    )
    cells = [value.strftime(form) for value in values]
    return Column(cells, [0, 1, 2, 3], values if kind else None, kind)


@st.composite
def cases(draw):
    """A column, and a learner that puts thresholds between values or on them."""
    column = draw(st.one_of(categories(), codes(), numbers(), times()))
    if None in column.cells:  # C4.5 gives missing values no branch of their own.
        return column, "midpoint"
    return column, draw(st.sampled_from(["midpoint", "value"]))


def fit(case, folder):
    """The saved model, once it has given each cell of its file the right label."""
    column, threshold = case
    text = io.StringIO()
    lines = [("x", "y"), *zip(column.cells, column.labels, strict=True)]
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([*lines, *lines[1:] * 19])
    path = folder / "t.csv"
    path.write_bytes(text.getvalue().encode())
    data = quiet(path, **column.options)
    pt.save((pt.cart if threshold == "midpoint" else pt.c45)(data), folder / "m.json")
    tree = pt.load(folder / "m.json")
    expected = pt.predict(tree, path, unknown="route").tolist()[: len(column.cells)]
    assert expected == column.labels == pt.predict(tree, data).tolist()[: len(column.cells)]
    return tree


def as_text(column):
    """Rows of training's cells and of later spellings, and their labels."""
    cells, labels = zip(*zip(column.cells, column.labels, strict=True), *column.later, strict=True)
    return [{"x": cell} for cell in cells], list(labels)


def as_values(column):
    return [{"x": value} for value in column.values]


def remedied(export):
    """An export, with the option that its refusal names if it is refused, and whether it was."""
    try:
        return export(), False
    except pt.PurtreeError as refusal:
        [(option, value)] = refusal.remedies
        return export(**{option: value}), True


@settings(max_examples=4 * settings().max_examples)
@given(cases())
def test_frames_rows_text_and_python(tmp_path_factory, case):
    tree, column = fit(case, tmp_path_factory.mktemp("routes")), case[0]
    tables = [as_text(column), *([(as_values(column), column.labels)] if column.values else [])]
    for rows, labels in tables:
        frame = pd.DataFrame(rows)
        if column.kind == "REAL" and frame["x"].dtype.kind == "f":
            frame = frame.astype(np.float32)
            assert by_python(tree, [{"x": x} for x in frame["x"].to_numpy()]) == labels
        for source in (frame, pa.Table.from_pandas(frame), rows):
            assert pt.predict(tree, source).tolist() == labels
        assert pt.predict(pt.parse_rules(pt.export.to_text(tree), tree), frame).tolist() == labels
        assert [pt.predict(tree, row, unknown="route")[0] for row in rows] == labels
        assert by_python(tree, rows) == labels


def test_sql(database, tmp_path):
    dialect = database.dialect
    own = {"REAL": "FLOAT"} if dialect != "postgres" else {"DOUBLE": "DOUBLE PRECISION"}
    own = {} if dialect == "trino" else own
    own |= OWN_TYPES.get(dialect, {})

    def answers(sql):
        return [answer for (answer,) in database.run(f"SELECT {sql} FROM t ORDER BY n_")]

    def check_engine(tree, labels):
        if dialect in ("duckdb", "spark"):
            given = ", ".join(map(str, labels))
            label = f"[{given}][n_ + 1]" if dialect == "duckdb" else f"array({given})[n_]"
            rows = database.connection.sql(f"SELECT x, {label} AS y FROM t")
            try:
                assert pt.evaluation.score(tree, rows).accuracy == 1
                wrong = pt.predict(tree, rows).filter("prediction <> y")
                assert not (wrong.fetchall() if dialect == "duckdb" else wrong.collect())
            except pt.PurtreeError as refusal:
                assert "Cast it" in str(refusal) and not tree.tested["x"].is_discrete

    @settings(max_examples=settings().max_examples // (4 if dialect == "spark" else 1) or 1)
    @given(cases())
    def check(case):
        tree, column = fit(case, tmp_path), case[0]
        feature = tree.tested["x"]
        sql, was_refused = remedied(lambda **more: pt.export.to_sql(tree, dialect, **more))
        assert not (was_refused and feature.is_discrete)
        rows, labels = as_text(column)
        database.load({"x": own.get("TEXT", "TEXT")}, rows)
        if not was_refused and (dialect in ("sqlite", "mysql") or holds_text(feature, dialect)):
            assert answers(sql) == labels
        if feature.is_discrete and isinstance(feature.categories[0], str):
            check_engine(tree, labels)
        if column.values:
            kind = own.get(column.kind, column.kind)
            database.load({"x": kind}, as_values(column))
            assert was_refused or answers(sql) == column.labels
            assert (
                database.answers(
                    tree, types={"x": column.kind if kind.upper() == "STRING" else kind}
                )
                == column.labels
            )
            check_engine(tree, column.labels)
        assert (
            database.run(
                check_script(pt.to_rules(tree), pt.witnesses(tree), [], dialect_named(dialect))
            )
            == []
        )

    check()


def holds_text(feature, dialect):
    """Whether a strictly typed database can compare text in this column, and reports no error."""
    if feature.is_discrete:
        return isinstance(feature.categories[0], str)
    return feature.kind == "timestamp" and dialect in ("postgres", "spark")


@pytest.mark.xdist_group("pmml")
@pytest.mark.parametrize("evaluate", [by_jpmml, by_pypmml])
def test_pmml(evaluate, tmp_path):
    @given(
        cases()
        if evaluate is by_jpmml
        else st.tuples(categories() | codes() | numbers(), st.just("value"))
    )
    def check(case):
        tree, column = fit(case, tmp_path), case[0]
        _, was_refused = remedied(lambda **more: pt.export.to_pmml(tree, **more))
        assert not (was_refused and tree.tested["x"].is_discrete)
        is_spaced = tree.tested["x"].kind == "timestamp" and "T" not in column.cells[0]
        tables = [] if was_refused or is_spaced else [as_text(column)]  # Evaluators reject these.
        if column.values and not (was_refused and column.options.get("recode")):
            tables.append((as_values(column), column.labels))
        for rows, labels in tables:
            found = evaluate(tree, rows, raw=not was_refused)
            assert [result["predicted_y"] for result in found] == labels

    check()
