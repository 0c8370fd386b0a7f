"""From a table, by its own client to a file, to a model, and as SQL back to that table."""

import sqlite3

import pytest
from support.clients import Client
from support.databases import Database

import purtree as pt
from purtree.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::purtree.errors.PurtreeWarning")

WHOLE = ["-3", "0", "9", "10", "100"]
FRACTIONS = ["-0.7", "0.1", "0.2", "9.5", "10.25", "1234.56"]
WORDS = ["a", "bb", "O'B", "北京", "Köln", "a,b", "a\\b", "😀"]
DAYS = ["1950-06-01", "1969-12-31", "2024-02-29", "2024-03-01"]
TIMES = ["1950-06-01 08:00:00", "2024-01-01 00:00:00", "2024-01-01 00:00:00.003"]
MOMENTS = ["2024-01-01 07:00:00+08:00", "2024-01-01 00:00:00+00:00", "2023-12-31 20:00:00.5-05:00"]
CLOCKS = ["00:00:00", "08:30:00", "23:59:59"]
UUIDS = [f"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1{n}" for n in range(3)]
TRUTHS = [["f", "t"], ["FALSE", "TRUE"], ["0", "1"]]


def quoted(*groups):
    """Pairs of a type and some values' literals, from pairs of several types and the values."""
    return [
        (kind, ["'" + value.replace("'", "''") + "'" for value in values])
        for kinds, values in groups
        for kind in kinds.split("; ")
    ]


# Text, and numbers and times as text, are left to the property in test_routes.py.
EVERYWHERE = quoted(
    ("BIGINT", WHOLE),
    ("DECIMAL(9, 2)", FRACTIONS),
    ("CHAR(5)", ["a", "bb", "t"]),
    ("DATE", DAYS),
    ("TIME", CLOCKS),
    *(("VARCHAR(9)", spellings) for spellings in TRUTHS),
)
EVERYWHERE.append(("BOOLEAN", ["FALSE", "TRUE"]))
OWN = {
    "postgres": quoted(
        ("TEXT", WORDS),
        ("REAL; MONEY", FRACTIONS),
        ("TIMESTAMP", TIMES),
        ("TIMESTAMPTZ", MOMENTS),
        ("UUID", UUIDS),
        ("BIT(1)", ["0", "1"]),
        ("INET; CIDR", ["10.0.0.1", "10.0.0.0/8", "::1"]),
        ("MACADDR", ["08:00:2b:01:02:03", "08:00:2b:01:02:04"]),
    ),
    "mysql": [
        ("TEXT", ["'北京'", "'Köln'", "'😀'", r"'a\\b'", r"'a\tb'", r"'a\nb'"]),
        ("BIT(1)", ["0", "1"]),
        *quoted(
            ("FLOAT; VARCHAR(9)", FRACTIONS),
            ("DATETIME(3)", TIMES),
            ("TIMESTAMP(3) NULL", TIMES[1:]),
            ("YEAR", ["1999", "2024"]),
            ("ENUM('1', '0')", ["0", "1"]),
            ("ENUM('60', '12', '36')", ["12", "36", "60"]),
            ("ENUM('b', 'a'); SET('a', 'b')", ["a", "b"]),
        ),
    ],
    "sqlite": quoted(
        ("TEXT", WORDS),
        ("TEXT; INTEGER; ", [*WHOLE, "", "NA"]),
        ("TEXT; REAL", [*FRACTIONS, ""]),
        ("TEXT", [*DAYS, ""]),
        ("TEXT", [*CLOCKS, ""]),
        ("DATETIME", [*TIMES, ""]),
        ("TEXT", [*MOMENTS, "2024-01-01T02:00:00Z", ""]),
    ),
    "duckdb": quoted(
        ("TEXT", WORDS),
        ("FLOAT", FRACTIONS),
        ("HUGEINT", WHOLE),
        ("TIMESTAMP; TIMESTAMP_NS", TIMES),
        ("TIMESTAMPTZ", MOMENTS),
        ("UUID", UUIDS),
        ("ENUM('b', 'a')", ["a", "b"]),
    ),
}
CASES = [(system, *case) for system, own in OWN.items() for case in EVERYWHERE + own]


@pytest.fixture
def client(request, tmp_path):
    database = Database(request.param)
    if request.param == "sqlite":
        database.connection.close()
        database.connection = sqlite3.connect(tmp_path / "t.db", isolation_level=None)
    yield Client(database, tmp_path)
    database.close()


def fill(client, kind, literals, name="x"):
    """Two rows for each value, with a label of its own. The labels are returned."""
    literals = literals * 2
    empty = ("NULL", "''", "'NA'")
    labels = ["none" if text in empty else f"v{literals.index(text)}" for text in literals]
    rows = ", ".join(f"({n}, {text}, '{labels[n]}')" for n, text in enumerate(literals))
    client.database.run(f"CREATE TABLE t (n_ INTEGER, {name} {kind}, y VARCHAR(9))")
    client.database.run(f"INSERT INTO t VALUES {rows}")
    return labels


def fitted(path, *flags):
    model = path.with_suffix(".json")
    line = ["fit", str(path), "--target", "y", "--ignore", "n_", "-a", "cart", "-o", str(model)]
    assert main([*line, "-q", *flags]) == 0
    return pt.load(model)


@pytest.mark.parametrize(
    ("client", "kind", "literals"),
    CASES,
    indirect=["client"],
    ids=[f"{system}-{kind}-{literals[0]}" for system, kind, literals in CASES],
)
def test_every_row_gets_its_answer(client, kind, literals):
    system = client.database.dialect
    labels = fill(client, kind, [*literals, "NULL"])
    path = client.export()
    tree = fitted(path, *(["--missing-values", "NULL"] if system == "mysql" else []))
    expected = pt.predict(tree, path).tolist()
    assert len(set(expected)) >= len(set(labels) - {"none"})
    for types in ({}, {"x": kind or "text"}):
        assert client.database.answers(tree, types=types) == expected


@pytest.mark.parametrize(
    ("client", "kind", "values"),
    [
        ("postgres", "INTERVAL", ["02:00:00", "30:00:00", "30:00:00.5"]),
        ("postgres", "INTERVAL", ["1 day", "3 days", "10 days", "20 days", "30 days", "45 days"]),
        ("postgres", "INTERVAL", ["0", "1 day", "3 days", "10 days", "20 days", "30 days"]),
        ("duckdb", "INTERVAL", ["02:00:00", "30:00:00", "30:00:00.5"]),
        ("duckdb", "INTERVAL", ["0 days", "1 day", "3 days", "10 days", "20 days", "30 days"]),
        ("mysql", "TIME(1)", ["02:00:00", "30:00:00", "30:00:00.5"]),
        ("mysql", "VARCHAR(10)", [*DAYS, ""]),
        ("duckdb", "BIT", ["0", "1"]),
    ],
    indirect=["client"],
)
def test_types_that_only_the_default_reads(client, kind, values):
    labels = fill(client, kind, [f"'{value}'" for value in values])
    tree = fitted(client.export())
    assert tree.tested["x"].kind != "categorical"
    sql = pt.export.to_sql(tree, client.database.dialect)
    assert client.answers(sql) == labels
    if "30:00:00" in values:
        client.database.run("DROP TABLE t")
        fill(client, "DOUBLE PRECISION", ["7200", "108000", "108000.5"])
        assert client.answers(sql) == labels


@pytest.mark.parametrize("client", ["mysql"], indirect=True)
def test_null_that_was_learned_as_a_word_is_refused(client):
    fill(client, "TEXT", ["'a'", "'a'", "'a'", "NULL"])
    tree = fitted(client.export())
    with pytest.raises(pt.PurtreeError, match=r"missing_values=\['NULL'\]"):
        pt.export.to_sql(tree, "mysql")
    assert pt.export.to_sql(tree, "mysql", types={"x": "text"})


@pytest.mark.parametrize(
    ("client", "encoding", "codec", "values"),
    [
        ("postgres", "WIN1252", "cp1252", ["Köln", "Zürich", "Bonn"]),
        ("postgres", "GBK", "gbk", ["北京", "名", "癨"]),
        ("mysql", "latin1", "cp1252", ["Köln", "Zürich", "Bonn"]),
        ("mysql", "gbk", "gbk", ["北京", "上海", "名"]),
        ("mysql", "big5", "big5", ["北京", "臺北", "名"]),
    ],
    indirect=["client"],
)
def test_clients_in_other_encodings(client, encoding, codec, values):
    system = client.database.dialect
    name = values[0].lower() if system == "postgres" else "x"
    labels = fill(client, "TEXT", [f"'{value}'" for value in values], name)
    tree = fitted(client.export(encoding), "--encoding", codec, "--missing-values", "不详")
    sql = pt.export.to_sql(tree, system)
    assert sql.isascii()
    assert client.answers(sql, encoding) == labels


@pytest.mark.parametrize("client", ["sqlite"], indirect=True)
@pytest.mark.parametrize("flags", [[], ["--categorical", "x"]])
@pytest.mark.parametrize("table", ["", "CREATE TABLE t (n_ INTEGER, x REAL, y TEXT);"])
def test_sqlite_after_import(client, saved, flags, table):
    path = saved("n_,x,y\n0,9,a\n1,10.0,b\n2,100,c\n3,,a\n4,9,a\n")
    client.run(f"{table}\n.import {'--skip 1' * bool(table)} '{path}' t")
    assert client.answers(pt.export.to_sql(fitted(path, *flags), "sqlite")) == list("abcaa")


@pytest.mark.parametrize("client", ["mysql"], indirect=True)
def test_mysql_timestamps_are_compared_as_the_connection_shows_them(client, saved):
    fill(client, "TIMESTAMP NULL", [f"FROM_UNIXTIME({3600 * hour})" for hour in (1, 2, 3)])
    zone = "SET time_zone = '+08:00'"
    path = saved(client.run(f"{zone}; SELECT * FROM t"), "t.tsv")
    client.database.run(zone)
    assert client.database.answers(fitted(path), types={"x": "timestamp"}) == ["v0", "v1", "v2"] * 2


@pytest.mark.parametrize("client", ["sqlite", "mysql"], indirect=True)
@pytest.mark.parametrize("label", "ab")
def test_a_missing_code_beside_empty_text(client, saved, label):
    fill(client, "TEXT", ["'1'", "'2000'", "'999'", "'9999'", "''", "NULL"])
    path = saved(f"n_,x,y\n0,1,a\n1,2000,b\n2,999,{label}\n3,9999,{label}\n")
    sql = pt.export.to_sql(fitted(path, "--missing-values", "999", "9999"), client.database.dialect)
    assert client.answers(sql) == ["a", "b", *label * 4] * 2
