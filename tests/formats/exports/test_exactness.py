"""The rules are the model: every executable export gives the tree's answer."""

import datetime as dt
import json
import math
import re
import sqlite3
from contextlib import closing
from unittest.mock import patch

import numpy as np
import pytest
import sqlglot
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    CLASSIFICATION,
    REGRESSION,
    deep_tree,
    rows_of,
    table,
)
from support.cases import awkward_tree, reference_case
from support.databases import RUN, Database, by_python, python_module
from support.strategies import fitted, rows_for

import purtree as pt
from purtree import export
from purtree.formats.sql.dialects import DIALECTS
from purtree.testing.strategies import AWKWARD

GENERATED = [name for name in DIALECTS if name not in RUN]
pytestmark = pytest.mark.filterwarnings("ignore:This SQL is longer")


def by_json(rules, row):
    """An evaluator written from the manual's description of the JSON export."""
    document = json.loads(export.to_json(rules))
    known = {feature["name"]: feature for feature in document["features"]}
    signs = {">": "__gt__", ">=": "__ge__", "<": "__lt__", "<=": "__le__"}

    def holds(condition):
        value, feature = row[condition["feature"]], known[condition["feature"]]
        texts = feature.get("categories", ())
        for form in (str.strip, str.lower, lambda text: text.strip().lower()):
            if isinstance(value, str) and value not in texts:
                alike = [text for text in texts if form(text) == form(value)]
                value = alike[0] if len(alike) == 1 else value
        if value is None or value not in feature.get("categories", [value]):
            return condition["missing"]
        if "range" not in condition:
            return value in condition.get("in", [])
        read = type(value).fromisoformat if isinstance(value, dt.date | dt.time) else float
        return all(getattr(value, signs[s])(read(end)) for s, end in condition["range"].items())

    matches = [r["conclusion"] for r in document["rules"] if all(map(holds, r["conditions"]))]
    assert document["match"] != "one" or len(matches) == 1
    return matches[-1 if document["match"] == "last" else 0]


@given(fitted(), st.data())
def test_tree_rules_short_list_python_and_json_agree(grown, draw):
    tree, _ = grown
    rows = draw.draw(rows_for(tree))
    expected = pt.predict(tree, rows, unknown="route").tolist()
    for rules in (pt.to_rules(tree), pt.shorten(tree)):
        assert pt.predict(rules, rows, unknown="route").tolist() == expected
        assert by_python(rules, rows) == expected
        assert [by_json(rules, row) for row in rows] == expected
    assert [pt.why(tree, row).conclusion for row in rows] == expected


def test_sql_agrees(database):
    @settings(max_examples=15 if database.dialect == "spark" else settings().max_examples)
    @given(fitted(), st.data())
    def check(grown, draw):
        tree, _ = grown
        rows = draw.draw(rows_for(tree))
        expected, types = (
            pt.predict(tree, rows, unknown="route").tolist(),
            database.usual_types(tree.schema),
        )
        assert database(tree, rows) == expected
        assert database.answers(pt.shorten(tree), types=types) == expected
        assert database.answers(tree, output="rule") == [pt.why(tree, r).rule.number for r in rows]
        if tree.classes:
            shares = database.answers(tree, output="probability", label=tree.classes[0])
            assert shares == pt.predict_proba(tree, rows, unknown="route")[:, 0].tolist()

    check()


@pytest.mark.parametrize("name", CLASSIFICATION + REGRESSION)
def test_reference_sets_agree_everywhere(light_database, name):
    for tree, rows, expected in reference_case(name):
        light_database.load(light_database.usual_types(tree.schema), rows)
        for rules in (pt.to_rules(tree), pt.shorten(tree)):
            assert (
                pt.predict(rules, rows, unknown="route").tolist()
                == by_python(rules, rows)
                == expected
            )
            assert light_database.answers(rules) == expected


@given(fitted(), st.data())
def test_nested_sql_agrees(grown, draw):
    tree, rows = grown[0], draw.draw(rows_for(grown[0]))
    with patch("purtree.formats.sql.expression._FEW", 0), closing(Database("sqlite")) as sqlite:
        assert sqlite(tree, rows, output="rule") == [pt.why(tree, r).rule.number for r in rows]


def test_a_large_tree_makes_each_test_once_and_a_small_one_has_a_line_a_rule():
    def sql(size):
        grid = np.indices([2] * size).reshape(size, -1)
        columns = {f"x{n}": column * 2 for n, column in enumerate(grid)}
        tree = pt.cart(table(**columns, y=2 ** np.arange(size) @ grid, task="regression"))
        return export.to_sql(tree, "bigquery")

    assert (sql(5).count("CASE"), sql(5).count("WHEN")) == (1, 31)
    assert len(re.findall("<=|>", sql(8))) == 255


def test_a_lopsided_tree_on_one_column_is_searched_by_halves():
    tree = pt.cart(table(x=np.arange(128) * 1.5, y=np.arange(128) % 2))
    lines = export.to_sql(tree, "bigquery").splitlines()
    assert tree.depth == 127
    assert max(len(line) - len(line.lstrip()) for line in lines) == 2 * 7
    assert sum(line.startswith("  WHEN") for line in lines) == 7


def test_awkward_text_survives(database):
    rows = [{"my col": text} for text in AWKWARD]
    assert database(awkward_tree(), rows) == by_python(awkward_tree(), rows) == AWKWARD[::-1]


def skip_trino(database):
    if database.dialect == "trino":
        pytest.skip("Trino cannot compile so many comparisons")


def test_depth_1199(database):
    skip_trino(database)
    rows = [{"x": float(x)} for x in range(1200)]
    expected = [x % 2 for x in range(1200)]
    assert database(deep_tree(1199), rows) == by_python(deep_tree(1199), rows) == expected


def test_a_rule_with_1200_columns(light_database):
    shape = (1, 0)
    for column in range(1200):
        shape = {f"c{column}": {"on": shape, "off": (0, 1)}}
    tree = pt.from_counts(shape)
    longest = max(pt.to_rules(tree), key=lambda rule: len(rule.conditions))
    default = pt.Rule(2, (), 1, 1.0)
    rules = pt.RuleList([longest, default], tree.schema, tree.costs, "first")
    row = dict.fromkeys(tree.schema.positions, "on")
    assert light_database(rules, [row, {**row, "c7": "off"}]) == [0, 1]


@pytest.mark.parametrize("labels", ["aba", "abb", "abc"])
def test_nan_is_missing(database, labels):
    tree = pt.cart(table(x=[1, 2, None], y=list(labels)))
    rows = [{"x": x} for x in (1.0, 2.0, math.nan, None, math.inf)]
    expected = [*labels, labels[2], labels[1]]
    assert database(tree, rows) == by_python(tree, rows) == expected


def test_every_float_keeps_its_last_bit(database):
    skip_trino(database)
    chance = np.random.default_rng(0)
    targets = [*(chance.random(900) * 10.0 ** chance.integers(-40, 40, 900)), *chance.random(900)]
    data = table(x=list(range(1800)), y=targets, task="regression")
    tree = pt.id3(data, cuts={"x": [x + 0.5 for x in range(1799)]})
    assert database(tree, rows_of(data)) == targets


def test_policies_and_actions(database):
    policy = pt.to_rules(pt.decide.solve(pt.examples.factory()))
    rows = [{"demand": state} for state in (None, "good", "poor")]
    expected = ["build the small plant", "expand", "build the small plant"]
    assert database(policy, rows) == by_python(policy, rows) == expected
    tree = pt.from_counts({"debt": {"low": (9, 1), "high": (3, 1)}}, classes=["good", "bad"])
    payoffs = {"accept": {"good": 0, "bad": -5}, "refuse": {"good": -1, "bad": 0}}
    actions = pt.shorten(pt.decide.best_actions(tree, payoffs))
    assert database(actions, [{"debt": "low"}, {"debt": "high"}]) == ["accept", "refuse"]


def test_python_reads_values_as_predict_does():
    data = table(c=[1, 2, 3, 3], t=[True, True, True, False], y=list("abcd"), categorical=["c"])
    module = python_module(pt.cart(data))
    rows = [{"c": "1", "t": "TRUE"}, {"c": np.float64(2), "t": np.True_}, {"c": 3.0, "t": 0}]
    assert list(map(module["predict"], rows)) == ["a", "b", "d"]
    assert module["predict_proba"](rows[0]) == {"a": 1, "b": 0, "c": 0, "d": 0}
    with pytest.raises(KeyError, match="'t'"):
        module["predict"]({"c": 1})


def test_sqlite_does_not_read_an_absent_column_as_text():
    expression = export.to_sql(pt.id3(pt.examples.weather()), "sqlite")
    with pytest.raises(Exception, match="no such column"):
        sqlite3.connect(":memory:").execute(f"SELECT {expression} FROM (SELECT 1 AS other)")


@pytest.mark.parametrize("dialect", GENERATED)
@given(fitted())
def test_other_dialects_parse_with_their_text_intact(dialect, grown):
    rules = pt.to_rules(grown[0])
    outputs = ["prediction", "rule"]
    # SQLGlot knows neither Oracle's IS NAN nor its suffix for doubles.
    sql = re.sub(r"(IS (?:NOT )?)NAN", r"\1NULL", export.to_sql(rules, dialect, output=outputs))
    parsed = sqlglot.parse_one(re.sub(r"(?<=\d)d\b", "", f"SELECT {sql}"), read=dialect)
    tested = {c.feature for rule in rules for c in rule.conditions}
    columns = [c for c in parsed.find_all(sqlglot.exp.Column) if c.this.quoted]
    assert {".".join(part.name for part in column.parts) for column in columns} == tested
    texts = {node.name for node in parsed.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
    assert {rule.conclusion for rule in rules if isinstance(rule.conclusion, str)} <= texts


def test_refusals():
    rules = pt.to_rules(pt.id3(pt.examples.weather()))
    with pytest.raises(pt.PurtreeError, match=r"'sqlite', 'duckdb', 'postgres'.*not 'dbase'"):
        export.to_sql(rules, "dbase")
    for write in (export.to_sql, export.to_python, export.to_pmml, pt.shorten):
        with pytest.raises(pt.PurtreeError, match="for reading"):
            write(rules.for_class("yes"))
    for write in (export.to_sql, export.to_pmml):
        with pytest.raises(pt.PurtreeError, match="cannot hold"):
            write(pt.id3(table(x=["a\0", "b\0"], y=[0, 1])))
    with pytest.raises(pt.PurtreeError, match="needs its class"):
        export.to_sql(awkward_tree(), output="probability")
