"""Where the words of a rule start and end, and where a mistake is said to be."""

import re
import unicodedata

import pytest
from support import quiet
from support.policies import typed

import purtree as pt
from purtree.cli import main
from purtree.core.data.schema import Feature
from purtree.formats.typed import grammar


def refusal(text, **columns):
    with pytest.raises(pt.PurtreeError) as caught:
        typed(text, **columns)
    return str(caught.value)


def conditions(premise, **columns):
    return typed(f"IF {premise} THEN p|ELSE q", **columns)[0].conditions


@pytest.mark.parametrize(
    ("text", "line", "column", "message"),
    [
        ("", 1, 1, "there are no rules"),
        ("# Only this", 1, 1, "there are no rules"),
        ("|  \tWHEN x > 1 THEN p", 2, 4, "expected IF or OTHERWISE, but found 'WHEN x"),
        ("IF", 1, 3, "expected a condition such as .* but the line ends"),
        ("IF x > 1 AND", 1, 13, "expected a condition such as .* but the line ends"),
        ("IF x THEN p", 1, 4, "expected a condition such as .* but found 'x THEN p'"),
        ('IF "x" 1 THEN p', 1, 8, "expected a sign such as = or >, but found '1 THEN p'"),
        ("IF x >", 1, 7, "expected a value, but the line ends"),
        ("IF x > 1", 1, 9, "expected AND or THEN, but the line ends"),
        ("IF x > 1|z > 1 THEN p", 1, 9, "expected AND or THEN, but the line ends"),
        ('IF k = "a" b THEN p', 1, 12, "expected AND or THEN, but found 'b THEN p'"),
        ("IF x > 1 or z > 1 THEN p", 1, 10, "a rule has no OR"),
        ("IF k ∈ a THEN p", 1, 8, "expected {, but found 'a THEN p'"),
        ("IF k in {} THEN p", 1, 10, "expected a category, but found '}"),
        ("IF k in {a,, b} THEN p", 1, 12, "expected a category, but found ', b}"),
        ("IF k in {a,", 1, 12, "expected a category, but the line ends"),
        ('IF k in {"a" b} THEN p', 1, 14, "expected a comma or }, but found 'b}"),
        ('IF k = "a THEN p', 1, 8, "this quote is not closed"),
        ("IF k = 'a THEN p", 1, 8, "this quote is not closed"),
        ("IF x > 1 THEN", 1, 14, "expected a conclusion, but the line ends"),
        ('IF x > 1 THEN "p" q', 1, 19, "expected the end of the rule, but found 'q'"),
        ("IF x > 1 THEN p and z = 1", 1, 15, "conditions go before THEN"),
        ("IF x > 1 THEN p ELSE q", 1, 15, "a rule ends with one conclusion"),
        ("IF x > 1 THEN z > 2 THEN p", 1, 15, "a rule ends with one conclusion"),
        ("IF z > 1 AND x > 1.2.3 THEN p|ELSE q", 1, 18, "'x' needs a number"),
        ("IF z > 1 AND 1.2.3 < x < 9 THEN p|ELSE q", 1, 14, "'x' needs a number"),
        ("IF z > 1 AND 1 < k < 9 THEN p|ELSE q", 1, 14, "'1' is no category of 'k'"),
        ("IF x > 1 AND w > 1 THEN p|ELSE q", 1, 14, "'w' is no column"),
        ("IF 1 < w THEN p|ELSE q", 1, 8, "'w' is no column"),
        ("IF v < w THEN p|ELSE q", 1, 4, "'v' is no column"),
        ("IF x < z THEN p|ELSE q", 1, 8, "'x' needs a number such as 1234.5, not 'z'"),
        ("IF 1 < x = 2 THEN p|ELSE q", 1, 10, "expected AND or THEN, but found '= 2"),
        ("IF y = p THEN p|ELSE q", 1, 4, "'y' is the target"),
    ],
)
def test_a_mistake_has_a_line_and_a_column(text, line, column, message):
    assert re.match(f"line {line}, column {column}: {message}", refusal(text))


@pytest.mark.parametrize(
    ("premise", "interval"),
    [
        ("1 < x < 3", pt.Interval("x", 1, 3, high_closed=False)),
        ("1 ≤ x ≤ 3 †", pt.Interval("x", 1, 3, low_closed=True, missing=True)),
        ("1<=x<=3", pt.Interval("x", 1, 3, low_closed=True)),
        ("3 >= x > 1", pt.Interval("x", 1, 3)),
        ("1e3 < x", pt.Interval("x", 1000)),
        ("x => -2", pt.Interval("x", -2, low_closed=True)),
        ("x == 2", pt.Interval("x", 2, 2, low_closed=True)),
        ("x ＞ ２", pt.Interval("x", 2)),
        ("x is known", pt.Interval("x")),
        ("x is null", pt.IsMissing("x")),
    ],
)
def test_ways_to_write_a_range(premise, interval):
    assert conditions(premise) == (interval,)


@pytest.mark.parametrize(
    "text",
    [
        "IF k in {a, b} AND x > 1 THEN p",
        "IF k in {a,|  b}  AND x > 1 THEN p",
        "IF # the kind comes first| k in {a, b} AND x > 1 THEN p",
        "IF k in {a, b} AND // and the size|x > 1 THEN p",
        "IF k in {a, b}|AND x > 1 # large|THEN p",
        "2 rules for y. The first match wins.|| - IF k in {a, b} AND x > 1 THEN p",
        "ELSE IF k in {A, 'B'} AND x > 1 THEN: p.",
        "IF k in {“a”, 「b」} AND x > 1 THEN p",
    ],
)
def test_layout_changes_nothing(text):
    [rule, default] = typed(f"{text}|ELSE q")
    assert rule.conditions == (pt.OneOf("k", ("a", "b")), pt.Interval("x", 1))
    assert (rule.conclusion, default.conclusion, default.conditions) == ("p", "q", ())


def test_a_repeated_start_does_not_bring_its_old_ending():
    rules = typed("IF k = a and x > 2 AND z > 1 THEN p|IF k = a and x > 2 THEN q|ELSE r")
    assert [len(rule.conditions) for rule in rules] == [3, 2, 0]


def test_a_rule_may_quote_the_sentences_that_surround_rules():
    sentence = "This is a view for reading, not the whole model in order."
    assert typed(f'ELSE "{sentence}"')[0].conclusion == sentence
    assert refusal(f"ELSE p|{sentence}").startswith("line 2, column 1: this text is for reading")


def test_a_title_is_no_rule_though_its_target_reads_as_one():
    tree = pt.cart(quiet({"x": [1, 2], "总是迟到": ["p", "q"]}, "总是迟到"))
    for lang in ("en", "zh"):
        for model in (tree, pt.shorten(tree)):
            assert len(pt.parse_rules(pt.export.to_text(model, lang=lang), tree)) == 2


@pytest.mark.parametrize(
    ("written", "category"),
    [
        (r'"a\x41\u4e2d\U0001f600"', "aA中😀"),
        (r'"a\tb\"c\\"', 'a\tb"c\\'),
        (r'"C:\data"', r"C:\data"),
        ("salt and pepper", "salt and pepper"),
        ("SALT AND PEPPER", "salt and pepper"),
        ("'tis", "'tis"),
        ("“x” and y", "“x” and y"),
        ("C#", "C#"),
        ("salt", "salt"),
        ("a " * 30 + "and b", "a " * 30 + "and b"),
        ("STRASSE AND X", "straße and x"),
        (unicodedata.normalize("NFD", "한한且ét"), "한한且ét"),
        ("SS AND SS", "ß and ß"),
    ],
)
def test_a_category_is_read_whole(written, category):
    known = [category, "salt", "z"]
    assert conditions(f"k = {written}", k=known) == (pt.OneOf("k", (category,)),)


def test_case_is_forgiven_only_where_it_leaves_no_doubt():
    known = ["ab", "AB", "c"]
    assert conditions("k = AB", k=known) == (pt.OneOf("k", ("AB",)),)
    assert conditions('k = "ab"', k=known) == (pt.OneOf("k", ("ab",)),)
    assert "'Ab' is no category" in refusal("IF k = Ab THEN p|ELSE q", k=known)
    assert conditions('"X" > 1') == (pt.Interval("x", 1),)


def test_a_blank_category_must_be_quoted():
    known = [" ", "a", "b"]
    assert conditions('k=" "', k=known) == (pt.OneOf("k", (" ",)),)
    assert "'†' is no category" in refusal("IF k=† THEN p|ELSE q", k=known)


def test_a_name_may_hold_a_sign():
    name = "age > 65 or a pension"
    assert conditions(f"{name} = 1", **{name: [0, 1, 2]})[0].feature == name


@pytest.mark.parametrize("answer", ['"if in doubt"', "'if in doubt'", "“if in doubt”"])
def test_a_quoted_conclusion_may_hold_keywords(answer):
    assert typed(f"ELSE {answer}")[0].conclusion == "if in doubt"


def test_a_known_class_or_target_may_hold_keywords():
    data = quiet({"x": [1, 2], "safe and sound": [">50K", "less"]}, "safe and sound")
    rules = pt.parse_rules("IF x > 1 THEN safe and sound = >50K\nELSE less", data)
    assert [rule.conclusion for rule in rules] == [">50K", "less"]


def test_a_text_may_be_as_long_as_the_limit(monkeypatch):
    monkeypatch.setattr("purtree.formats.typed.grammar.MAX_CHARACTERS", 6)
    assert len(typed("ELSE p")) == 1
    assert "limit of 6 characters" in refusal("ELSE p.")


@pytest.mark.parametrize(
    ("text", "is_rules"),
    [
        ("# A policy\nIF x > 1 THEN p\nIF x <= 1 † THEN q\n", True),
        ("ALWAYS p\n", True),
        ("if\tclass\n1\tp\n2\tq\n", False),
    ],
)
def test_a_text_file_holds_rules_or_a_table(text, is_rules, saved, capsys):
    status = main(["export", str(saved(text, "given.txt"))])
    assert (status, "is a table" in capsys.readouterr().err) == (0 if is_rules else 2, not is_rules)


@pytest.mark.parametrize("odd", ["z", "1", "x > 1 AND y", "x ＞ 1 AND y"])
def test_printed_ranges_are_read_as_the_grammar_reads_them(monkeypatch, odd):
    features = {name: Feature(name) for name in ("x", "y", "a # b", odd)}
    features["size"] = Feature("size", "ordinal", ("1", "1 AND y > 2"))
    premises = [
        *(
            f"x {sign} -1.5{mark}"
            for sign in ("<", "<=", "≤", ">", ">=", "≥")
            for mark in ("", " †")
        ),
        *("1 < x ≤ 2 † AND y > 3", "-1 ≤ a # b < 2 且 1 < y", "x > 1 AND  y > 2"),
        *("x > 1 AND y > 2", "size > 1 AND y > 2"),
    ]
    text = "\n".join(f"IF {premise} THEN p" for premise in premises)
    quickly = grammar.statements(text, features, None)
    monkeypatch.setattr(grammar._Reader, "printed_range", lambda *_: ())
    assert quickly == grammar.statements(text, features, None)
