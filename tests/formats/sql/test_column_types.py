"""SQL is exact on the column types that real databases have, or is refused."""

import datetime as dt
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from support import run, table
from support.databases import RUN

import purtree as pt
from purtree import export

SHANGHAI = {
    "duckdb": "SET TimeZone = 'Asia/Shanghai'",
    "postgres": "SET TimeZone = 'Asia/Shanghai'",
    "mysql": "SET time_zone = '+08:00'",
}


def only(database, kinds):
    if database.dialect not in kinds:
        pytest.skip(f"{database.dialect} has no such type")
    return kinds[database.dialect]


def one_leaf_each(values, **options):
    """A tree that numbers some values, and so shows any two that a database confuses."""
    return pt.id3(table(x=list(values), y=list(range(len(values))), **options))


def loaded(database, kind, values):
    database.load({"x": kind}, [{"x": value} for value in values])


def test_four_byte_floats(database):
    kind = only(database, {"postgres": "REAL"} | dict.fromkeys(RUN[1:2] + RUN[3:], "FLOAT"))
    written = [-0.7, 0.1, 0.2, 0.3, 0.7, 1.1, 4.9, 123.456]
    widened = [float(np.float32(value)) for value in written]
    loaded(database, kind, written)
    for values, closed in product([written, widened][: 2 - (database.dialect == "mysql")], "lr"):
        data = table(x=values, y=list(range(8)))
        cuts = (
            pt.Cuts("x", values[1:], 0, "left") if closed == "l" else pt.Cuts("x", values[:-1], 0)
        )
        tree = pt.edit.split_at(pt.cart(data), [], cuts, data)
        assert database.answers(tree, types={"x": kind}) == database.answers(tree) == [*range(8)]


def test_columns_that_ignore_case(database):
    kind = only(
        database,
        {
            "sqlite": "TEXT COLLATE NOCASE",
            "duckdb": "TEXT COLLATE NOCASE",
            "postgres": "TEXT COLLATE loose",
            "mysql": "VARCHAR(9) COLLATE utf8mb4_general_ci",
            "spark": "STRING COLLATE UTF8_LCASE",
        },
    )
    if database.dialect == "postgres":
        settings = "provider = icu, locale = 'und-u-ks-level2', deterministic = false"
        database.run(f"CREATE COLLATION loose ({settings})")
    values = ["A", "B", "a", "b", "b "]
    loaded(database, kind, values)
    assert database.answers(one_leaf_each(values)) == [0, 1, 2, 3, 4]
    if database.dialect in ("duckdb", "spark"):
        rows = database.connection.sql("SELECT x, CAST(n_ AS INT) AS y FROM t")
        assert pt.id3(pt.dataset(rows, "y")) == one_leaf_each(values)


@pytest.mark.parametrize("values", [["0", "1", "2"], [0, 1, 2], [False, True], ["no", "yes", "?"]])
def test_enums(database, values):
    held = [str(value).lower() for value in values[:2]]  # The model may know one more.
    listed = ", ".join(f"'{text}'" for text in held)
    enum = f"ENUM({listed})"
    kind = only(database, {"duckdb": enum, "mysql": enum, "clickhouse": enum, "postgres": "mood"})
    if database.dialect == "postgres":
        database.run(f"CREATE TYPE mood AS {enum}")
    loaded(database, kind, held)
    tree = one_leaf_each(values, categorical=["x"])
    assert database.answers(tree, types={"x": "enum"}) == [0, 1]
    if values == [0, 1, 2]:
        assert database.answers(one_leaf_each(values), types={"x": "enum"}) == [0, 1]
    if database.dialect == "mysql" or isinstance(values[0], str):
        assert database.answers(tree) == [0, 1]


@pytest.mark.parametrize("options", [{}, {"categorical": ["x"]}])
def test_numbers_against_truth_values_and_back(database, options):
    loaded(database, "BOOLEAN", [False, True])
    assert database.answers(one_leaf_each([0, 1], **options), types={"x": "boolean"}) == [0, 1]
    loaded(database, "INT", [0, 1])
    assert database.answers(one_leaf_each([False, True]), types={"x": "int"}) == [0, 1]


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
@pytest.mark.parametrize("mode", ["", "NO_BACKSLASH_ESCAPES"])
@pytest.mark.parametrize(
    ("charset", "values"), [("gbk", "是否\\"), ("big5", "是否\n"), ("latin1", "éÉe")]
)
def test_mysql_in_other_encodings_and_modes(database, mode, charset, values):
    loaded(database, f"VARCHAR(9) CHARACTER SET {charset}", values)
    database.run(f"SET sql_mode = '{mode}'")
    assert database.answers(pt.id3(table(x=list(values), y=list(values)))) == list(values)


@pytest.mark.parametrize("hours", [24, 1])
@pytest.mark.parametrize("source", [list, pd.Series])
def test_zoned_times_ignore_the_connections_zone(database, hours, source, tmp_path):
    kinds = {"duckdb": "TIMESTAMPTZ", "postgres": "TIMESTAMPTZ", "mysql": "TIMESTAMP NULL"}
    kind = only(database, kinds | {"clickhouse": "DateTime('Asia/Shanghai')"})
    start = dt.datetime(2024, 1, 1, tzinfo=dt.UTC)
    moments = [start + dt.timedelta(hours=hours * n) for n in range(4)]
    database.run(SHANGHAI.get(database.dialect, "SELECT 1"))
    loaded(database, kind, [(m + dt.timedelta(hours=8)).replace(tzinfo=None) for m in moments])
    pt.save(pt.cart(table(x=source(moments), y=list(range(4)))), tmp_path / "m.json")
    assert database.answers(pt.load(tmp_path / "m.json")) == [0, 1, 2, 3]
    naive = pt.cart(table(x=[m.replace(tzinfo=None) for m in moments], y=list(range(4))))
    kind = "timestamptz" if database.dialect == "mysql" else kind
    assert database.answers(naive, types={"x": kind}) == [0, 1, 2, 3]


def test_integers_and_times_past_what_a_float_holds(database):
    near = [2**60 + step for step in (-300, -1, 0, 1, 100, 129, 300)]
    tree = pt.c45(table(x=[2**60] * 2 + [2**61] * 2, y=[0, 0, 1, 1]))
    loaded(database, "BIGINT", near)
    assert database.answers(tree) == [int(float(x) > 2**60) for x in near]
    assert database.answers(one_leaf_each(near, categorical=["x"])) == list(range(7))
    far = [dt.datetime(3000, 1, 1, 1, 0, 0, micros) for micros in range(12)]
    tree = pt.c45(table(x=[far[4]] * 2 + [dt.datetime(3001, 1, 1)] * 2, y=[0, 0, 1, 1]))
    rows = [{"x": moment} for moment in far]
    if database.dialect == "clickhouse":
        with pytest.raises(pt.PurtreeError, match="cannot compare"):
            database.answers(tree)
    else:
        # A float64 has every fourth microsecond there, and rounds 6 to 8.
        assert database(tree, rows) == [0] * 6 + [1] * 6 == pt.predict(tree, rows).tolist()


def test_names_queries_and_views(light_database):
    tree = pt.cart(table(a=[0, 0, 1, 1], A=[0, 1, 0, 1], y=[0, 1, 2, 3]))
    light_database.load({"a": "INT", "b": "INT"}, [{"a": 1, "b": 0}])
    options = {"columns": {"A": "b"}, "table": "t"}
    light_database.run(export.to_sql(tree, light_database.dialect, view="the view", **options))
    assert light_database.run('SELECT a, b, prediction FROM "the view"') == [(1, 0, 2)]
    with pytest.raises(pt.PurtreeError, match="'a', 'A' would be one column"):
        export.to_sql(tree, "duckdb")


def test_the_flags(tmp_path):
    pt.save(pt.c45(table(Rate=[0.2, 0.2, 1, 1], y=list("aabb"))), tmp_path / "m.json")
    flags = "-f sql --dialect postgres --types Rate=real --columns lower --table risk.loans"
    done = run("export", tmp_path / "m.json", *flags.split())
    assert '"rate" <= 0.20000000298023224' in done.stdout
    assert done.stdout.endswith('FROM "risk"."loans" t\n')


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"types": {"x": "rael"}}, "no type that"),
        ({"types": {"x": "date"}}, "would not be exact"),
        ({"types": {"z": "real"}}, "no column in types="),
        ({"view": "v"}, "needs the table"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(pt.PurtreeError, match=message):
        export.to_sql(one_leaf_each([1.0, 2.0]), "postgres", **options)


def test_the_limits_of_dialects_that_are_only_generated():
    assert "N'b'" in export.to_sql(one_leaf_each(["a", "b "]), "tsql")
    with pytest.raises(pt.PurtreeError, match="trailing spaces"):
        export.to_sql(one_leaf_each(["a", "a "]), "tsql")
    with pytest.raises(pt.PurtreeError, match="cannot hold"):
        export.to_sql(pt.id3(table(x=["", "a", "a"], y=[0, 1, 1])), "oracle")
    wide = pt.cart(table(x=[f"c{n}" for n in range(2400)], y=[0, 1] * 1200, categorical=["x"]))
    lists = re.findall(r"IN \(([^)]*)\)", export.to_sql(wide, "oracle"))
    assert [text.count(",") + 1 for text in lists] == [1000, 200]


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
@pytest.mark.parametrize("learn", [pt.cart, pt.c45])
def test_mysql_floats_with_more_digits_than_its_client_prints(database, learn):
    values = [1234567, 1234568, 1234569] * 9
    loaded(database, "FLOAT", values)
    tree = learn(table(x=values, y=[0, 1, 2] * 9))
    assert database.answers(tree, types={"x": "float"}) == [0, 1, 2] * 9


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_mysql_floats_as_its_client_prints_them(database):
    loaded(database, "FLOAT", [0.1234564, 0.1234566])
    tree = pt.c45(table(x=[0.123456, 0.123457] * 2, y=[0, 1] * 2))
    assert database.answers(tree, types={"x": "float"}) == [0, 1]


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_mysql_moments_outside_the_years_of_unix(database):
    times = [dt.datetime(year, 1, 1, 1) for year in (1950, 1960, 2024, 2050, 3500, 3600)]
    database.run("SET time_zone = '+00:00'")
    loaded(database, "DATETIME", times)
    tree = pt.cart(table(x=[time.replace(tzinfo=dt.UTC) for time in times], y=list(range(6))))
    assert database.answers(tree) == list(range(6))


@pytest.mark.parametrize("values", [["f", "t"], ["FALSE", "TRUE"], ["N", "Y"], ["0", "1"]])
def test_spellings_of_truth_on_a_column_that_is_declared_boolean(database, values):
    loaded(database, "BOOLEAN", [False, True])
    assert database.answers(one_leaf_each(values), types={"x": "boolean"}) == [0, 1]
    if database.dialect == "sqlite":  # It keeps what it is given.
        loaded(database, "BOOLEAN", values)
        assert database.answers(one_leaf_each(values), types={"x": "boolean"}) == [0, 1]
    with pytest.raises(pt.PurtreeError, match="true or false"):
        database.answers(one_leaf_each(["a", "b"]), types={"x": "boolean"})


@pytest.mark.parametrize("kind", ["BOOLEAN", "INT", "VARCHAR(5)"])
@pytest.mark.parametrize("values", [[False, True], [0, 1]])
def test_flags_need_no_type(database, kind, values):
    only(database, dict.fromkeys(["sqlite", "duckdb", "postgres", "mysql", "trino"]))
    loaded(database, kind, [False, True])
    assert database.answers(one_leaf_each(values)) == [0, 1]
    assert database.answers(one_leaf_each(values, categorical=["x"])) == [0, 1]


@pytest.mark.parametrize("dialect", ["postgres", "duckdb"])
@pytest.mark.parametrize(("more", "is_flag"), [([], True), ([2], False), ([2] * 40, False)])
def test_a_count_that_is_cut_at_0_is_not_read_as_a_flag(dialect, more, is_flag):
    x = [0] * 20 + [1] * 20 + more
    sql = export.to_sql(pt.cart(table(x=x, y=["a" if n else "b" for n in x])), dialect)
    assert ('WHEN "x" <= 0.5' not in sql and 'WHEN ("x" <= 0.5' not in sql) is is_flag


@pytest.mark.parametrize("name", ["t", "T"])
def test_the_tables_alias_hides_no_column(name):
    sql = export.to_sql(one_leaf_each([1, 2]), "bigquery", columns={"x": name}, table="loans")
    assert sql.startswith("SELECT t_.*") and sql.endswith("`loans` t_")


def test_sql_server_compares_a_datetime_as_it_is_printed():
    tree = pt.c45(
        table(x=[dt.datetime(2024, 1, 1, 0, 0, 0, n) for n in (3000, 7000)] * 2, y=[0, 1] * 2)
    )
    test = "CAST(CONVERT(VARCHAR(40), [x], 121) AS DATETIME2) <= CAST('2024-01-01 00:00:00.003000'"
    assert test in export.to_sql(tree, "tsql")


def test_pmml_asks_for_utc_where_times_had_a_zone():
    times = [dt.datetime(2024, 1, 1, hour) for hour in (1, 2)]
    assert "UTC" not in export.to_pmml(pt.cart(table(x=times, y=[0, 1])))
    zoned = pt.cart(table(x=[time.replace(tzinfo=dt.UTC) for time in times], y=[0, 1]))
    assert "convert to UTC: 'x'" in export.to_pmml(zoned)


def test_trino_gets_a_warning_past_300_comparisons():
    def exported(size):
        values = [f"c{n}" for n in range(2 * size)]
        return export.to_sql(pt.id3(table(x=values, y=[0, 1] * size, categorical=["x"])), "trino")

    assert exported(50)
    with pytest.warns(pt.PurtreeWarning, match="more than 300 comparisons"):
        exported(160)


def test_a_bound_on_days_is_written_as_a_date():
    tree = pt.c45(table(x=[dt.date(2024, 1, day) for day in (1, 3)] * 2, y=[0, 1] * 2))
    assert "<= CAST('2024-01-01' AS DATE)" in export.to_sql(tree, "postgres")


@pytest.mark.parametrize("database", ["postgres", "mysql"], indirect=True)
def test_text_stays_readable_for_a_connection_in_utf8(database):
    values = ["是", "否\\"]
    tree = pt.id3(table(x=values, y=["好", "坏"]))
    database.load({"x": "VARCHAR(9)"}, [{"x": value} for value in values])
    assert "'好'" in pt.export.to_sql(tree, database.dialect, utf8=True)
    assert database.answers(tree, utf8=True) == ["好", "坏"]


def test_text_serves_for_times_of_day_but_not_for_dates_where_only_those_are_text():
    def tree(*values):
        return pt.cart(table(x=list(values), y=list("ab")))

    as_text = {"types": {"x": "varchar"}}
    assert "WHEN" in pt.export.to_sql(tree(dt.time(8), dt.time(9)), "spark", **as_text)
    with pytest.raises(pt.PurtreeError, match="would not be exact"):
        pt.export.to_sql(tree(dt.date(2024, 1, 1), dt.date(2024, 1, 9)), "spark", **as_text)
