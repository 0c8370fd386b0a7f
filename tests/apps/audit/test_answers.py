"""Stored codes among the test rows, and the judging of a copy's answers."""

import datetime as dt
from functools import partial

import duckdb
import numpy as np
import pytest
from attrs import evolve
from support import quiet
from support.policies import typed

import purtree as pt
from purtree.apps.audit.answers import Answers, cell_of, fired_on, require_telling
from purtree.apps.audit.script import check_script
from purtree.core.data.notation import Notation
from purtree.formats.sql.dialects import dialect_named
from purtree.formats.tables.build import open_table

LOW_AND_HIGH = [{"x": 1.0}, {"x": 3.0}]


def leaves(y=tuple("pppqpqqq"), name="x", **options):
    """Two leaves, by default with a quarter of q and with three quarters."""
    return pt.to_rules(pt.cart(quiet({name: [1] * 4 + [3] * 4, "y": list(y)}, **options)))


def read(rules, rows=LOW_AND_HIGH, label=None, **columns):
    table = open_table({"witness": [1, 2], **columns}, {}, [])
    return Answers(table, "witness", rules, rows, label)


def faults(rules, **columns):
    return read(rules, **columns).faults(np.array([0, 1]))


def coded(text, name="x", columns=(), **notation):
    rules = typed(text, **dict(columns))
    features = [
        evolve(f, notation=Notation(**notation)) if f.name == name else f
        for f in rules.schema.features
    ]
    return evolve(rules, schema=evolve(rules.schema, features=features))


@pytest.mark.parametrize(
    ("y", "right", "wrong"),
    [
        (["a", "b"], [["a", "b"], [" a ", "'b"]], [["a", "B"], ["a", None], ["a", "a"]]),
        ([False, True], [["f", "t"], [0, 1], ["false", "TRUE"]], [["f", "f"], ["f", "x"]]),
        ([10**10, 10**10 + 1], [["10000000000", "10000000001"]], [[10**10, 10**10]]),
    ],
)
def test_a_label_may_be_spelled_as_a_database_does(y, right, wrong):
    rules = leaves([y[0]] * 4 + [y[1]] * 4, task="classification")
    for given in right:
        assert faults(rules, prediction=given) == []
    for given in wrong:
        assert faults(rules, prediction=given) == [(2, "prediction", given[1], y[1])]


@pytest.mark.parametrize(("high", "wrong"), [(20.5 + 1e-9, 0), (20.5001, 1), ("x", 1), (None, 1)])
def test_a_number_may_differ_only_by_rounding(high, wrong):
    rules = leaves([10.5] * 4 + [20.5] * 4, task="regression")
    assert len(faults(rules, prediction=[10.5, high])) == wrong


def test_every_output_is_judged_and_faults_come_in_the_rows_order():
    rules = leaves(event="q")
    right = {"prediction": ["p", "q"], "rule": [1, 2], "probability": [0.25, 0.75]}
    assert faults(rules, **right, p_p=[0.75, 0.25], probability_q=[0.25, 0.75]) == []
    assert faults(rules, prediction=["p", "p"], rule=[2, 2], probability=[0.25, 0.25]) == [
        (1, "rule", 2, 1),
        (2, "prediction", "p", "q"),
        (2, "probability", 0.25, 0.75),
    ]


def test_lines_may_come_in_any_order_and_none_may_be_absent():
    assert faults(leaves(), witness=[2, 1], prediction=["q", "p"]) == []
    assert faults(leaves(), witness=[1], prediction=["p"]) == [(2, "prediction", None, "q")]
    assert faults(leaves(), witness=[2], prediction=["q"]) == [(1, "prediction", None, "p")]


@pytest.mark.parametrize("number", [0, 3, 1.5])
def test_answers_for_other_rows_are_refused(number):
    with pytest.raises(pt.PurtreeError, match="There are 2 test rows"):
        read(leaves(), witness=[1, number], prediction=["p", "q"])


def test_answers_need_their_numbers_and_an_output():
    with pytest.raises(pt.PurtreeError, match="need the column 'witness'"):
        Answers(open_table({"rule": [1, 2]}, {}, []), "witness", leaves(), LOW_AND_HIGH)
    with pytest.raises(pt.PurtreeError, match="need one of the columns"):
        read(leaves(), score=[1, 2])


def test_whose_probability_it_is():
    assert faults(leaves(), label="p", probability=[0.75, 0.25]) == []
    assert faults(leaves([0, 0, 0, 1, 0, 1, 1, 1]), probability=[0.25, 0.75]) == []
    assert faults(leaves(event="q"), node_id=[1, 2], probability=[0.75, 0.75]) == []  # As in PMML.
    policy = pt.parse_rules(
        "IF x < 2 THEN go\nELSE stop", quiet({"x": [1, 1, 3], "y": list("pqq")}, event="q")
    )
    assert faults(policy, node_id=[1, 2], probability=[0.5, 1]) == []
    with pytest.raises(pt.PurtreeError, match="needs its class"):
        read(leaves(), probability=[0.25, 0.75])


def test_names_are_judged():
    rules = typed("R1: IF x < 2 THEN p|ELSE q")
    assert faults(rules, name=["R1", None]) == []
    assert faults(rules, name=[None, "R1"]) == [(1, "name", None, "R1"), (2, "name", "R1", "")]


@pytest.mark.parametrize("repeated", [[5, 7], ["5.00", "7.00"]])
def test_an_input_that_is_named_as_an_output_is_not_judged(repeated):
    rules, rows = leaves(name="rule"), [{"rule": 5.0}, {"rule": 7.0}]
    assert list(read(rules, rows, rule=repeated, rule_=[1, 2]).outputs) == ["rule_"]
    assert list(read(rules, rows, rule=repeated, prediction=["p", "q"]).outputs) == ["prediction"]
    assert list(read(rules, rows, rule=[5, 2]).outputs) == ["rule"]


def test_a_check_that_a_constant_would_pass_is_refused():
    require_telling(typed("ELSE p"), [["p"]], "")
    require_telling(leaves(), [["p", "p"], [1, 2]], "")
    with pytest.raises(pt.PurtreeError, match="no wrong condition"):
        require_telling(leaves(), [["p", "p"], [1, 1]], "")


@pytest.mark.parametrize(
    ("value", "cell"), [(1.125, "1.1250"), (1.25, 1.25), (1.5e-7, 1.5e-7), ("a.125", "a.125")]
)
def test_only_three_decimals_could_be_taken_for_a_group(value, cell):
    assert cell_of(value, pt.Feature("x", notation=Notation(decimal=",", thousands="."))) == cell


def test_a_code_is_tried_where_ignoring_it_changes_the_answer():
    text = "IF z < 2 † AND x < 0 THEN p|IF z < 2 † THEN p|IF x < 0 THEN q|ELSE p"
    rules = coded(text, missing_values=("-999",))
    [row] = [row for row in pt.witnesses(rules) if row["x"] == -999]
    assert row["z"] >= 2
    assert fired_on(rules, [row]).tolist() == [3]


def test_a_code_that_changes_no_rule_gets_no_row():
    rows = pt.witnesses(coded("IF x > 0 THEN q|ELSE p", missing_values=("-999",)))
    assert -999 not in [row["x"] for row in rows]


def test_a_code_of_a_category_is_tried_as_it_is_stored():
    rules = coded("IF k = a THEN q|ELSE p", "k", labels=(("1", "a"), ("2", "b")))
    assert fired_on(rules, rows := pt.witnesses(rules)[-1:]).tolist() == [0]
    assert rows[0]["k"] == "1"
    codes = {"k": [1, 2, 3], "categorical": ["k"]}
    rules = coded(
        "IF k = 1 THEN q|ELSE p", "k", codes, recode=(("7", "1"), ("07", "1"), ("u", "1"))
    )
    assert [row["k"] for row in pt.witnesses(rules)[-3:]] == [7, "07", "u"]


def test_where_codes_are_many_those_for_missing_are_tried_first(monkeypatch):
    monkeypatch.setattr("purtree.apps.audit.answers._SOURCES", 1)
    rules = coded("IF x < 0 THEN q|ELSE p", recode=(("-5", "5"),), missing_values=("-9",))
    assert {-5, -9} & {row["x"] for row in pt.witnesses(rules)} == {-9}


def test_a_code_that_is_a_category_too_is_the_code_only_in_raw_rows():
    rules = coded("IF k = b THEN q|ELSE p", "k", recode=(("a", "b"), ("b", "c")))
    rows = [{"k": "a"}, {"k": "b"}, {"k": None}]
    assert fired_on(rules, rows).tolist() == [0, 1, 1]
    assert fired_on(rules, rows, raw=False).tolist() == [1, 0, 1]


def script(rules, dialect="duckdb", whole=(), **options):
    return check_script(rules, pt.witnesses(rules), whole, dialect_named(dialect), **options)


@pytest.mark.parametrize(
    ("text", "name", "columns", "notation", "ignoring"),
    [
        ("IF x < 2 THEN q", "x", {}, {"missing_values": ("-99.5",)}, "x < 2"),
        ("IF k = a THEN q", "k", {}, {"labels": (("1", "a"),)}, "k = 'a'"),
        ("IF k = 1 THEN q", "k", {"k": [1, 2, 3]}, {"recode": (("7", "1"),)}, "k = 1"),
        ("IF k = 1 THEN q", "k", {"k": [1, 2, 3]}, {"recode": (("7.5", "1"),)}, "k = 1"),
        ("IF k = 1 THEN q", "k", {"k": [1, 2, 3]}, {"recode": (("u", "1"),)}, "k = '1'"),
    ],
)
def test_a_script_returns_the_row_of_an_ignored_code(
    light_database, text, name, columns, notation, ignoring
):
    rules = coded(f"{text}|ELSE p", name, {**columns, "categorical": ["k"]}, **notation)
    own = partial(script, rules, light_database.dialect, ["x"])
    assert light_database.run(own()) == []
    wrong = light_database.run(own(against=f"CASE WHEN {ignoring} THEN 'q' ELSE 'p' END"))
    assert [row[0] for row in wrong] == [len(pt.witnesses(rules))]


def test_what_a_script_checks(light_database):
    rated, one_label = leaves(event="q"), leaves("ppppppp" + "q", event="q")
    own = partial(script, dialect=light_database.dialect)
    assert light_database.run(own(one_label)) == []
    assert "given_probability" in own(rated)
    assert "given_probability" not in own(leaves()) + own(rated, against="'p'")
    wrong = light_database.run(own(rated, output="probability", against="0.25"))
    assert [float(row[-2]) for row in wrong] == [0.75]
    assert light_database.run(own(typed("R1: IF x < 2 THEN p|ELSE q"), output="name")) == []
    with pytest.raises(pt.PurtreeError, match='output="probability"'):
        own(one_label, against="'p'")
    with pytest.raises(pt.PurtreeError, match='output="rule"'):
        own(typed("IF x < 2 THEN go|ELSE go"))
    with pytest.raises(pt.PurtreeError, match="one expression"):
        own(rated, against="1", output=["rule", "prediction"])


MOMENT = dt.datetime(2024, 1, 1, 6)


@pytest.mark.parametrize(
    ("values", "bound", "whole", "kind"),
    [
        ([1, 2, 3], "2", ["v"], "BIGINT"),
        ([1, 2, 3], "2", [], "DOUBLE"),
        ([1, 2, 3], str(2**53 - 2), ["v"], "BIGINT"),
        ([1, 2, 3], str(2**53 - 1), ["v"], "DOUBLE"),
        ([1, 2, 3], "-1e17", ["v"], "DOUBLE"),
        ([MOMENT.date()] * 3, "2024-01-01", [], "DATE"),
        ([MOMENT] * 3, "2024-01-01", [], "TIMESTAMP"),
        ([MOMENT.time()] * 3, "08:00", [], "TIME"),
    ],
)
def test_a_scripts_column_has_the_type_of_its_values(values, bound, whole, kind):
    rules = typed(f"IF v > {bound} THEN p|ELSE q", v=values)
    text = script(rules, whole=whole, against="typeof(v)")
    assert {row[0] for row in duckdb.sql(text).select("given").fetchall()} == {kind}


@pytest.mark.parametrize(
    ("code", "kind"), [(2**63 - 1, "BIGINT"), (2**63, "VARCHAR"), (0.5, "DOUBLE")]
)
def test_a_code_too_long_for_a_number_is_text(code, kind):
    rules = typed("IF k = 1 THEN p|ELSE q", k=[1, 2, code], categorical=["k"])
    assert {row[-1] for row in duckdb.sql(script(rules, against="typeof(k)")).fetchall()} == {kind}


def test_a_script_holds_the_columns_that_its_expression_may_need():
    rules = typed("IF x > 1 THEN p|ELSE q")
    assert duckdb.sql(script(rules)).columns == ["witness", "rule", "x", "expected", "given"]
    wider = script(rules, against="(CASE WHEN (z > 1) THEN 'p' END);", columns={"x": "rule"})
    assert duckdb.sql(wider).columns == ["witness", "rule_", "rule", "z", "k", "expected", "given"]


@pytest.mark.parametrize("zone", [None, dt.UTC])
def test_a_scripts_times_have_a_zone_if_those_of_training_had(zone):
    rules = typed("IF v > 2024-01-01 THEN p|ELSE q", v=[MOMENT.replace(tzinfo=zone)] * 3)
    assert ("with_timezone" in script(rules, "trino", against="1")) == bool(zone)


def test_the_models_words_are_checked_under_any_heading():
    assert faults(leaves(), rule=[1, 2], decision=["p", "p"]) == [(2, "decision", "p", "q")]
    assert faults(leaves(), decision=["p", "q"], remark=["fine", ""]) == []
    assert faults(leaves(), prediction=["p", "q"], before=["q", "q"]) == []
