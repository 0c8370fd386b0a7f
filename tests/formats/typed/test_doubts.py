"""Text that could be read in two ways is refused, and text that has one reading gets that one."""

import datetime as dt
import logging
import math
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import quiet, table
from support.policies import typed

import purtree as pt
from purtree.cli import main
from purtree.core.data.notation import Notation
from purtree.formats.typed.rules import read_rules

GERMAN = "x;y\n1,00;p\n1,25;q\n40,00;q\n40,25;p\n20.000,50;p\n50.000,50;q\n"
TITLE = "2 rules for action. The first match wins.|"
GRADES = {"g": list("ABCD"), "c": [1, 2, 500, 1500], "y": [0, 1, 0, 1]}


def refused(message):
    return pytest.raises(pt.PurtreeError, match=rf"line \d+, column \d+: .*{message}")


def matching(premise, data, **rows):
    [(_, values)] = rows.items()
    answers = pt.predict(pt.parse_rules(f"IF {premise} THEN 1\nELSE 0", data), rows)
    return [value for value, answer in zip(values, answers, strict=True) if answer]


@pytest.fixture
def grades():
    return table(**GRADES, ordinal={"g": GRADES["g"]}, categorical=["c"])


SETS = st.sets(st.integers(0, 3), min_size=1)
CLAUSES = st.tuples(st.sampled_from("xz"), st.booleans(), SETS, st.booleans())


@pytest.mark.filterwarnings("ignore:.*can never fire")
@given(st.lists(CLAUSES, min_size=1, max_size=3))
def test_sets_of_numbers_mean_numbers(clauses):
    premise = " AND ".join(
        f"{name} {'not in' if negated else 'in'} {values}{' †' * marked}"
        for name, negated, values, marked in clauses
    )
    cells = [None, -1, 0, 0.5, 1, 2, 3, 5000]
    rows = [{"x": x, "z": z} for x in cells for z in cells]
    expected = [
        all(m if row[n] is None else (row[n] in own) != no for n, no, own, m in clauses)
        for row in rows
    ]
    columns = {name: [row[name] for row in rows] for name in "xz"}
    answers = pt.predict(typed(f"IF {premise} THEN p|ELSE q"), columns)
    assert (answers == "p").tolist() == expected


def test_a_saved_list_answers_numbers_that_its_table_lacked(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("balance,y\n0,a\n14,b\n16,a\n")
    Path("p.rules").write_text("IF balance > 1e6 THEN stop\nIF balance != 0 THEN refer\nELSE go")
    with caplog.at_level(logging.INFO, "purtree"):
        assert main(["edit", "p.rules", "--like", "t.csv", "-t", "y", "-o", "p.json"]) == 0
    assert re.search("line 2: .* has 4 rules for the 3 written", caplog.text)
    answers = pt.predict(pt.load("p.json"), {"balance": [-3, 0, 5000, None]})
    assert answers.tolist() == ["refer", "go", "refer", "go"]


def test_dates_take_sets():
    days = [dt.date(2024, 1, day) for day in (1, 2, 3)]
    assert matching("d != 2024-01-02", table(d=days, y=[0, 1, 0]), d=days) == days[::2]


def test_a_rule_is_idle_only_if_all_its_ranges_are():
    assert len(typed("IF x < 0 THEN p|IF x != 0 THEN q|ELSE r")) == 4
    with pytest.warns(pt.PurtreeWarning) as said:
        typed("IF x is known THEN p|IF x != 0 THEN q|ELSE r")
    assert [str(own.message)[:29] for own in said] == ["line 2: rule 2 can never fire"]


def test_ranges_have_a_limit(monkeypatch):
    monkeypatch.setattr("purtree.formats.typed.conditions.MAX_ADDED", 3)
    assert len(typed("IF x != 1 AND z != 1 THEN p|ELSE q")) == 5
    with refused("limit of 3 more"):
        typed("IF x != 1 AND z != 1 THEN p|IF x != 2 THEN p|ELSE q")


@pytest.mark.parametrize(
    ("premise", "found"),
    [
        ("x in (18, 65]", [30, 65]),
        ("x in [18, 65)", [18, 30]),
        ("x not in (18, 65]", [1, 18, 99]),
        ("x not in [18, 65)", [1, 65, 99]),
        ("x in {18, 65}", [18, 65]),
        ("x in {18,65}", [18, 65]),
        ("x in {18、100}", [18]),
        ("x in [1, 18, 65]", [1, 18, 65]),
        ("x in (18)", [18]),
        ("x < 1 000", [1, 18, 30, 65, 99]),
    ],
)
def test_brackets_with_one_reading(premise, found):
    assert matching(premise, table(x=[1, 2], y=[0, 1]), x=[1, 18, 30, 65, 99]) == found


@pytest.mark.parametrize(
    ("premise", "found"),
    [
        ("g in (A, C]", ["B", "C"]),
        ("g not in [A, C)", ["C", "D"]),
        ("g in (A, B)", ["A", "B"]),
        ("c in (1, 2)", [1, 2]),
        ("c in {2,500}", [2, 500]),
    ],
)
def test_brackets_round_categories(grades, premise, found):
    assert matching(premise, grades, **{premise[0]: GRADES[premise[0]]}) == found


@pytest.mark.parametrize(
    "premise", ["g in [A, C]", "g in (A, D)", "c in [1, 500]", "c in {1,500}", "c in (1, 2]"]
)
def test_categories_with_two_readings_are_refused(grades, premise):
    with refused("(a range or two values|two readings|no order)"):
        matching(premise, grades, g=[])


@pytest.mark.parametrize(
    ("premise", "message"),
    [
        ("x in [18, 65]", "18 <= x <= 65 for the range, or {18, 65}"),
        ("x not in （18， 65）", "18 < x < 65 for the range"),
        ("x in (5, 5]", "lower end"),
        ("x in (1, 2, 3]", r"expected a comma or \)"),
        ("x in {1,500}", "two readings in a list"),
        ("x in {1,5, 2,5}", "two readings in a list"),
        ("x in (1,000, 2000]", "expected a comma"),
        ("k = a #1 AND x > 2|", "'a #1' is no category"),
        ("x > 1 5", "needs a number"),
        ("x > 1_5", "needs a number"),
        ("x > 1、500", "needs a number"),
        ("x > 1\u200b5", "needs a number"),
        ("x < (500)", "Write -500 or 500"),
        ("x between 1 and 5", "expected"),
    ],
)
def test_numbers_with_two_readings_are_refused(premise, message):
    with refused(message):
        typed(f"IF {premise} THEN p|ELSE q")


@pytest.mark.parametrize(
    ("cell", "bound"), [(dt.time(8), "08.30"), (dt.date(2024, 1, 1), "2024-01-01-05")]
)
def test_times_are_read_only_in_their_usual_forms(cell, bound):
    with refused("needs a"):
        matching(f"t > {bound}", table(t=[cell, None], y=[0, 1]), t=[])


@pytest.mark.parametrize(
    ("written", "bound"),
    [("1,5", 1.5), ("1.5", 1.5), ("20.000,50", 20000.5), ("1.1250", 1.125), ("0.125", 0.125)],
)
def test_a_column_with_a_decimal_comma_takes_either_mark(saved, written, bound):
    rules = pt.parse_rules(f"IF x > {written} THEN p\nELSE q", quiet(saved(GERMAN)))
    assert rules[0].conditions == (pt.Interval("x", bound, math.inf),)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("IF x > 40.000", "Write 40000 or 40\\."),
        ("IF x > 1.125", "Write 1125 or 1.1250"),
        (f"{TITLE}IF x > 40.500", "Write 40500 or 40.5"),
        ("IF x in {1,5}", "a blank after each comma"),
    ],
)
def test_a_decimal_comma_gives_second_readings(saved, text, advice):
    with refused(advice):
        pt.parse_rules(f"{text} THEN p|ELSE q".replace("|", "\n"), quiet(saved(GERMAN)))


def test_a_code_has_the_notation_of_its_column():
    column = pt.Feature("c", "categorical", (1, 1000), notation=Notation(thousands="."))
    schema = pt.Schema([column], pt.Feature("y", "categorical", ("p", "q")))
    with refused("Write 1000 or 1"):
        read_rules("IF c = 1.000 THEN p\nELSE q", schema)


@pytest.mark.parametrize("lang", ["en", "zh", "zh-TW"])
def test_printed_thresholds_have_decimals(saved, lang):
    tree = pt.cart(quiet(saved(GERMAN)))
    for model in (tree, pt.shorten(tree)):
        text = pt.export.to_text(model, lang=lang)
        assert "40.125" in text
        assert pt.compare(tree, pt.parse_rules(text, tree)).equivalent


DOUBTFUL = [
    *("p unless k = a", "y != p", "y += 1", "set y = p", "not p", "y is p", "y: p", "go or stay"),
    *(
        "go and z",
        "go when ready",
        "go except on Sunday",
        "queue #1",
        "queue # 1",
        "go for z over 5",
        "go\ufe0f",
        "p #1",
    ),
    *("tag #urgent", "go\t135", "go  135", "go (z is low)", "go [1]", "go, then stop", "go; stop"),
    *("go. Thanks", "go - risky", "go → stop", "go †", "go\u200b", "go\u3164", "go\u00a0on"),
    *("拒绝，除非有担保", "拒绝或转人工", "队列#1", "拒绝（太年轻）", "拒绝。谢谢"),
]


@pytest.mark.parametrize("answer", DOUBTFUL)
def test_a_conclusion_that_may_hold_more_needs_quotes(answer):
    with refused(""):
        typed(f"IF x > 1 THEN {answer}|ELSE stay")
    rules = typed(f'IF x > 1 THEN "{answer}"|ELSE stay')
    assert rules[0].conclusion == answer
    data = table(x=[1, 2, 3], z=[1, 2, 3], k=list("abc"), y=list("pqr"))
    assert pt.parse_rules(pt.export.to_text(rules), data) == rules


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        *((own, own) for own in ("stay home", "do not call", "A+", "C#", "$1,500", "10%", "v1.2")),
        *((own, own) for own in ("re-check", "don't", "人工审核", "按规则处理", "अस्वीकार")),
        *(
            (f"go{own}", "go")
            for own in (" # why", "  #why", "\t#why", ". #1", " // why", " # 2 of 3")
        ),
        ("p #why", "p"),
        *((own, own) for own in ("call and verify", "refer (manual)")),
    ],
)
def test_plain_conclusions_need_no_quotes(written, answer):
    assert typed(f"ELSE {written}")[0].conclusion == answer


@pytest.mark.parametrize("answer", ["refer, manually", "call or write"])
def test_printed_text_may_lack_quotes_and_earns_a_warning(answer):
    with pytest.warns(pt.PurtreeWarning, match="line 2: all of .* is taken as one conclusion"):
        assert typed(f"{TITLE}ELSE action = {answer}")[0].conclusion == answer


@pytest.mark.parametrize("end", "\v\f\x1c\x1d\x1e\x85\u2028\u2029\r")
def test_every_end_of_a_line_ends_a_comment(end):
    assert len(typed(f"# Mine{end}IF x > 1 THEN p # why{end}ELSE q")) == 2


@pytest.mark.parametrize("hidden", "\0\x1b\x1f\x7f\u202e")
def test_a_control_character_is_refused_even_in_a_comment(hidden):
    with pytest.raises(pt.PurtreeError, match=f"line 1, column 3: .*U.{ord(hidden):04X}"):
        typed(f"# {hidden}IF x > 1 THEN p|ELSE q")


@pytest.mark.parametrize("start", [TITLE[:-1], "2 rules for y.", "y：共 2 条规则。"])
def test_a_title_hides_no_rule(start):
    with refused("expected IF"):
        typed(f"{start} IF x > 1 THEN p.|ELSE q")


@pytest.mark.parametrize(
    "rule",
    [
        "IF x between 1 and 5 AND z > 1 THEN p",
        "IF (x > 1 THEN p",
        "IF x ! = 1 THEN p",
        "IF k = a unless b THEN p",
        "IF k = a, b THEN p",
        "IF x > 1 THEN p unless k = a",
        "IF x > 1 THEN queue #1",
    ],
)
def test_rules_without_a_model_make_up_no_doubtful_words(rule, saved, capsys):
    assert main(["export", str(saved(f"{rule}\nELSE q", "p.rules"))]) == 2
    assert "line 1, column" in capsys.readouterr().err


@pytest.mark.parametrize("action", ["call and verify", "refer (manual)", "decline: too risky"])
def test_a_phrase_without_a_column_or_class_is_one_action(action):
    assert typed(f"IF x > 1 THEN {action}|ELSE go")[0].conclusion == action
    with pytest.raises(pt.PurtreeError, match="more than one conclusion"):
        typed(f"IF x > 1 THEN z {action}|ELSE go")
