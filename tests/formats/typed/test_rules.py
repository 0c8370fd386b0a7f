"""Rules as text: law 9, what people type, and what is said of their mistakes."""

import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import deep_tree, quiet, table
from support.strategies import fitted, rows_for

import purtree as pt
from purtree import export

LANGUAGES = st.sampled_from(["en", "zh", "zh-TW"])
POLICY = """# The first rule that matches wins.
IF rate > 20 AND income <= 40000 THEN decline
IF term = long AND grade in {E1, E2} THEN refer
IF income is missing THEN refer
OTHERWISE approve
"""


@pytest.fixture
def loans():
    return table(
        rate=[25, 25, 10, 10, 10, 30],
        income=[40000, 40001, None, 5, 5, None],
        term=["long", "long", "short", "short", None, "short"],
        grade=["A", "E1", "E2", "E2", "E1", "A"],
        since=[dt.date(2024, month, 1) for month in range(1, 7)],
        ordinal={"grade": ["A", "E1", "E2"]},
        y=["bad", "bad", "good", "good", "good", "bad"],
    )


@given(fitted(), LANGUAGES, st.booleans(), st.data())
def test_the_exact_text_is_the_model(made, lang, shorten, more):
    tree, data = made
    parsed = pt.parse_rules(export.to_text(pt.shorten(tree) if shorten else tree, lang=lang), data)
    rows = more.draw(rows_for(tree))
    found, expected = (pt.predict(m, rows, unknown="route").tolist() for m in (parsed, tree))
    assert found == expected
    assert pt.compare(tree, parsed).equivalent


PARTS = [
    "a",
    "b",
    " ",
    "and",
    "AND",
    "then",
    " 且 ",
    "则",
    "#",
    "，",
    "、",
    "}",
    "）",
    "'",
    "“",
    '"',
]
PARTS += [
    "=",
    "＝",
    "†",
    "(or missing)",
    " in ",
    " is missing",
    "\\",
    "\n",
    "\u200b",
    ".",
    "1",
    "if",
]
WORDS = st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map("".join) | st.text(min_size=1)


@given(*[st.lists(WORDS, min_size=4, max_size=4, unique=True)] * 2, LANGUAGES, st.booleans())
def test_any_names_come_back(names, values, lang, multiway):
    a, b, c, y = names
    columns = {a: values * 4, b: sorted(values * 4), c: [1, 2, 3, None, 5, 6, 7, 8] * 2}
    data = quiet({**columns, y: [values[i * i // 7 % 4] for i in range(16)]}, y)
    tree = (pt.id3 if multiway else pt.cart)(data)
    assert pt.compare(tree, pt.parse_rules(export.to_text(tree, lang=lang), tree)).equivalent


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("name", ["#", "# of rooms", "＃1", "//"])
@pytest.mark.parametrize("cells", [list("aabb"), [1, 1, 2, 2], [1, 1, None, None]])
def test_a_name_may_start_as_a_comment_does(name, cells, lang):
    for order in ([name, "x"], ["x", name]):
        tree = pt.cart(quiet({name: cells, "x": list("cdcd"), "y": list("pqrs")}), prefer=order)
        assert pt.compare(tree, pt.parse_rules(export.to_text(tree, lang=lang), tree)).equivalent


def test_a_policy_is_a_whole_model(loans, tmp_path):
    policy = pt.parse_rules(POLICY, loans)
    answers = ["decline", "refer", "refer", "approve", "approve", "refer"]
    assert pt.predict(policy, loans).tolist() == answers
    found = {s.rule.number: (s.rows, s.events) for s in pt.evaluation.segments(policy, event="bad")}
    assert found == {1: (1, 1), 2: (1, 1), 3: (2, 1), 4: (2, 0)}
    pt.save(policy, tmp_path / "policy.json")
    assert pt.load(tmp_path / "policy.json") == policy
    assert pt.parse_rules(export.to_text(policy, lang="zh"), loans) == policy
    module = {}
    exec(export.to_python(policy), module)
    assert module["predict"]({"rate": 21, "income": 1, "term": None, "grade": "new"}) == "decline"


@pytest.mark.parametrize(
    "line",
    [
        "if rate > 20 and income ≤ 40,000 then bad",
        "1. If 20 < RATE, and Income<=4e4, then y = Bad.  # a comment",
        "如果rate＞20且income≤４００００，则bad。#备注",
        "IF rate > 20\r\n  AND income <= 40000\r\n\r\n  THEN 'bad'",
        'IF "rate" > 20 AND\n income <= 40000 AND income <= 50000 THEN bad;',
    ],
)
def test_what_people_type(loans, line):
    clean = pt.parse_rules("IF rate > 20 AND income <= 40000 THEN bad\nELSE good", loans)
    assert pt.parse_rules(f"\ufeff{line}\n\n否则：good", loans) == clean


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("income > 5", [0, 1]),
        ("income > 5 †", [0, 1, 2, 5]),
        ("income = 5 (or missing)", [2, 3, 4, 5]),
        ("income is not missing", [0, 1, 3, 4]),
        ("term != long", [2, 3, 5]),
        ("term not in （long）", [2, 3, 5]),
        ("grade 属于｛A、E2｝", [0, 2, 3, 5]),
        ("grade >= E1", [1, 2, 3, 4]),
        ("A < grade < E2", [1, 4]),
        ("2024-02-01 <= since < 2024-04-01", [1, 2]),
    ],
)
def test_what_a_condition_means(loans, condition, rows):
    answers = pt.predict(pt.parse_rules(f"IF {condition} THEN yes\nELSE no", loans), loans)
    assert [row for row, answer in enumerate(answers) if answer == "yes"] == rows


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("IF incme > 5 THEN bad", "line 2, column 4: .*Did you mean 'income'"),
        ("IF term = lng THEN bad", "line 2, column 11: .*Did you mean 'long'"),
        ("IF rate > 1,5 THEN bad", "column 11: .*needs a number"),
        ("IF rate > 5 THEN y = bda", "column 22: 'bda' is no category"),
        ("IF rate > 5 THEN baad", "Did you mean 'bad'"),
        ("IF rate > 5 OR rate < 1 THEN bad", "no OR"),
        ("IF rate > 5", "line 2, column 12: expected AND or THEN"),
        ("IF rate > 5 THEN", "expected a conclusion"),
        ("IF rate > 5 THEN a ELSE b", "line of its own"),
        ("IF rate > 5 THEN refer AND term = long", "before THEN"),
        ("IF rate > 5 THEN bad AND rate > 9", "one conclusion"),
        ("IF rate > 5 THEN bda", "Did you mean 'bad'"),
        ("IF term > long THEN bad", "no order"),
        ("IF grade in {A, THEN bad", "expected"),
        ("IF rate > __import__('os') THEN bad", "needs a number"),
        ("WHEN rate > 5 THEN bad", "expected IF or OTHERWISE"),
    ],
)
def test_a_mistake_is_placed(loans, line, message):
    with pytest.raises(pt.PurtreeError, match=message):
        pt.parse_rules(f"# Mine\n{line}\nELSE good", loans)


def test_a_gap_is_shown_by_a_row(loans):
    with pytest.raises(pt.PurtreeError, match="a row in which rate is missing"):
        pt.parse_rules("IF rate > 5 THEN bad\nIF rate <= 5 THEN good", loans)


@pytest.mark.parametrize("third", ["rate > 9 AND rate < 1", "1 < rate < 9"])
def test_a_rule_that_cannot_fire_is_named(loans, third):
    text = f"IF rate > 5 THEN bad\nIF rate <= 5 THEN good\n\nIF {third} THEN bad\nELSE good"
    with pytest.warns(pt.PurtreeWarning, match="line 4: rule 3 can never fire"):
        pt.parse_rules(text, loans)


def test_texts_for_reading_are_refused(loans):
    rules = pt.to_rules(pt.cart(loans, prefer=["rate"]))
    for text in (export.to_text(rules, style="plain"), export.to_text(rules.sorted_by())):
        with pytest.raises(pt.PurtreeError, match="for reading"):
            pt.parse_rules(text, loans)


def test_policies_actions_and_deep_trees_come_back():
    payoffs = {"go": {"yes": 1, "no": -1}, "stay": {"yes": 0, "no": 0}}
    actions = pt.decide.best_actions(pt.id3(pt.examples.weather()), payoffs)
    for model in (pt.decide.solve(pt.examples.factory()), actions, deep_tree(600)):
        assert pt.compare(
            model, pt.parse_rules(export.to_text(pt.to_rules(model)), model)
        ).equivalent
