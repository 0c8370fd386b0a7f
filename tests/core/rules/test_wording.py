"""Conditions, rules, reasons and outlines in words."""

import math

import pytest
from attrs import evolve
from support import quiet, table
from support.grid import SCHEMA, listed

import purtree as pt
from purtree import Counts, Feature, Interval, IsMissing, Moments, OneOf, Rule, RuleList, Step
from purtree.base.words import words
from purtree.core.data.notation import Notation
from purtree.core.rules import plain
from purtree.core.rules.outline import outline_blocks
from purtree.core.rules.text import exact_premise, json_word
from purtree.core.tree.conditions import predicate
from purtree.core.tree.phrases import counts_text, path_text, stats_text
from purtree.core.tree.steps import step_text
from purtree.core.tree.traversal import indented
from purtree.export import to_text

SAY = words("en")
X, K = Feature("x"), Feature("x", "categorical", tuple("abcde"))
RANKS = evolve(K, kind="ordinal")


def among(letters, missing=False):
    return OneOf("x", tuple(letters), missing)


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines() if line]


@pytest.mark.parametrize(
    ("condition", "feature", "exact", "for_reading"),
    [
        (Interval("x", 1, 2), X, "1 < x ≤ 2", None),
        (Interval("x", 1, 2, True, False, True), X, "1 ≤ x < 2 †", None),
        (Interval("x", 1, 2, True), X, "1 ≤ x ≤ 2", None),
        (Interval("x", 2, 2, True), X, "x = 2", None),
        (Interval("x", 2, 2), X, "2 < x ≤ 2", None),
        (Interval("x"), X, "x is not missing", None),
        (IsMissing("x"), X, "x is missing", None),
        (IsMissing("x"), K, "x is missing or unknown", None),
        (Interval("x", 1999, 12345.5), X, "1999 < x ≤ 12345.5", "1999 < x ≤ 12,345.5"),
        (Interval("x", 1, missing=True), evolve(X, complete=True), "x > 1 †", "x > 1"),
        (Interval("x", 80), evolve(X, notation=Notation(unit="K")), "x > 80", "x > 80K"),
        (Interval("x", 80), evolve(X, notation=Notation(unit="$")), "x > 80", None),
        (among("ab", True), K, "x in {a, b} †", None),
        (among("ab"), evolve(K, categories=tuple("abcd")), "x in {a, b}", None),
        (among("abc", True), K, "x in {a, b, c} †", "x not in {d, e} †"),
        (among("abcd"), K, "x in {a, b, c, d}", "x ≠ e"),
        (among("abcde"), RANKS, "x in {a, b, c, d, e}", None),
        (among("ab", True), RANKS, "x in {a, b} †", "x ≤ b †"),
        (among("bcd"), RANKS, "x in {b, c, d}", "b ≤ x ≤ d"),
        (among("de"), RANKS, "x in {d, e}", "x ≥ d"),
        (among("bd"), RANKS, "x in {b, d}", None),
        (among("b"), RANKS, "x = b", None),
    ],
)
def test_a_condition_exactly_and_for_reading(condition, feature, exact, for_reading):
    assert predicate(condition, feature, SAY, "x") == exact
    assert plain.plain_predicate(condition, feature, SAY, "x") == (for_reading or exact)


@pytest.mark.parametrize(
    ("size", "categories", "missing", "text"),
    [
        (13, 14, True, "x ≠ 13 †"),
        (12, 14, True, "x in {0, 1, +10 more} †"),
        (13, 14, False, "x in {0, 1, +11 more}"),
        (13, 26, True, "x in {0, 1, +11 more} †"),
        (13, 16, True, "x not in {13, 14, 15} †"),
    ],
)
def test_a_long_set_is_written_by_what_it_leaves_out(size, categories, missing, text):
    feature = Feature("x", "categorical", tuple(range(categories)))
    assert predicate(among(range(size), missing), feature, SAY, "x", 3) == text


def test_missing_rows_are_counted_beside_a_condition_that_takes_them():
    low, high, other = (
        Interval("x", high=1, missing=True),
        Interval("x", 1),
        Interval("z", 1, missing=True),
    )
    rules = listed(("a", low), ("b", low, other), ("b", high, other), ("c",))
    premise, held = plain.plain_premise(rules, SAY), plain.Held(10, {"x": 3})
    assert [premise(rule, held) for rule in rules] == [
        "x ≤ 1 (7) or missing (3)",
        "(x ≤ 1 (7) or missing (3)) AND z > 1",
        "x > 1 AND z > 1",
        "OTHERWISE",
    ]
    assert (
        premise(rules[1], None) == premise(rules[1], plain.Held(9, {"x": 0})) == "x ≤ 1 AND z > 1"
    )
    assert plain.plain_predicate(high, X, SAY, "x", held=held) == "x > 1"
    assert [exact_premise(rules, SAY)(rule) for rule in rules[2:]] == [
        "x > 1 AND z > 1 (or missing)",
        "OTHERWISE",
    ]
    assert plain.plain_notes([low], {"x": X}, SAY) == [SAY["footnote"]]
    assert plain.plain_notes([high, IsMissing("x")], {"x": X}, SAY) == []


def test_a_list_of_classes():
    tree = pt.from_counts({"k": {"p": (3, 1), "q": (0, 2), "r": (0, 0)}}, classes=["a", "b"])
    assert squeezed(to_text(tree)) == [
        "3 rules for class. Every row matches exactly one.",
        "# Support Confidence Rule",
        "1 4 75.0% IF k = p † THEN class = a",
        "2 2 100.0% IF k = q THEN class = b",
        "3 0 - IF k = r THEN class = a",
        SAY["footnote"],
    ]
    assert squeezed(to_text(evolve(tree, class_weight=(1, 2)), style="plain"))[2:][::3] == [
        "1 4 75.0% IF k = p THEN class = a",
        SAY["left out"],
    ]
    assert "a × 1, b × 2" in to_text(evolve(tree, class_weight=(1, 2)))
    assert squeezed(to_text(pt.why(tree, {"k": "s"}))) == [
        "class = a, by rule 1.",
        "Column Value Condition",
        "k s (unknown) k = p †",
        "Training rows behind it: a × 3, b × 1.",
        SAY["footnote"],
    ]
    assert squeezed(to_text(pt.why(tree, {"k": "r"})))[2:] == [
        "k r k = r",
        "No training row came this way, so the node above answers: a × 3, b × 3.",
    ]


def test_a_list_of_numbers():
    schema = evolve(SCHEMA, target=Feature("y"))
    rules = [
        Rule(1, (Interval("x", 1),), 7.5, 2, stats=Moments(2, 7.5, 9)),
        Rule(2, (), 1.5, 0, stats=Moments(2, 0, 4)),
    ]
    assert squeezed(to_text(RuleList(rules, schema, match="first"))) == [
        "2 rules for y. The first match wins.",
        "# Support SD Rule",
        "1 2 3 IF x > 1 THEN y = 7.5",
        "2 0 - OTHERWISE y = 1.5",
    ]
    assert squeezed(to_text(RuleList(rules[1:], schema)))[0::2] == [
        "1 rule for y. Every row matches exactly one.",
        "2 0 - ALWAYS y = 1.5",
    ]


def test_written_rules_have_figures_only_once_they_are_counted():
    rules = listed(("a", Interval("x", 1), IsMissing("z")), ("b",))
    assert squeezed(to_text(rules))[1:] == [
        "# Rule",
        "1 IF x > 1 AND z is missing THEN y = a",
        "2 OTHERWISE y = b",
    ]
    counted = evolve(rules, rules=[evolve(rules[0], stats=(1, 0, 0)), rules[1]])
    assert squeezed(to_text(counted))[1] == "# Support Confidence Rule"
    assert squeezed(to_text(pt.why(rules, {"x": 2, "z": None})))[::3] == [
        "y = a, by rule 1.",
        "z missing z is missing",
    ]
    assert to_text(pt.why(rules, {"x": 0, "z": 1})).startswith("y = b, by rule 2. No earlier rule")
    assert list(map(str, rules)) == ["IF x > 1 AND z is missing THEN y = a", "OTHERWISE y = b"]
    assert str(Rule(1, (), "a", 0, name="R")) == "R: ALWAYS a"


def test_names_are_numbered_and_quoted_where_they_could_be_misread():
    rules = listed(*[("a", Interval("x", n)) for n in (4, 3, 2, 1)], ("b",))
    names = ["R1", "R1", "two words", "if", None]
    named = evolve(rules, rules=[evolve(r, name=n) for r, n in zip(rules, names, strict=True)])
    text = to_text(named)
    for start in "R1: IF x > 4", "R1 (2): IF", '"two words": IF', '"if": IF', " OTHERWISE":
        assert start in text
    assert to_text(pt.why(named, {"x": 5})).startswith("y = a, by rule 1 (R1).")
    assert json_word("é\u200b") == '"é\\u200b"'


@pytest.mark.parametrize(
    ("action", "origin", "text"),
    [
        ("call", "tree", "call"),
        ("call. Now", "tree", '"call. Now"'),
        ("wait and see", "written", '"wait and see"'),
        ("call. Now", "actions", "call. Now"),
    ],
)
def test_an_action_is_quoted_where_its_end_is_unclear(action, origin, text):
    column = Feature("do", "categorical", (action,))
    rules = RuleList(
        [Rule(1, (), action, 4, stats=(4, 0, 0), value=2)], SCHEMA, origin=origin, action=column
    )
    assert squeezed(to_text(rules))[1:] == (
        ["# Support Expected value Rule", f"1 4 2 ALWAYS do = {text}"]
        if origin == "actions"
        else ["# Support Rule", f"1 4 ALWAYS do = {text}"]
    )


def test_exact_text_says_how_cells_are_read(saved):
    file = saved("a:b,c,y\n1,m,p\n1,f,q\n9,m,p\n2,male,q\n")
    tree = pt.cart(quiet(file, missing_values={"a:b": ["9"]}, recode={"c": {"m": "male"}}))
    assert squeezed(to_text(tree))[-2:] == [
        'READ "a:b": missing_values=["9"]',
        'READ c: recode={"m": "male"}',
    ]
    assert "READ" not in to_text(tree, style="plain")


def outline(tree, style="plain", room=None):
    grid, *notes = outline_blocks(tree, SAY, style, room)
    return ["|".join(row) for row in (grid.header, *grid.rows)], grid.align, notes


def test_an_outline_with_paths_names_and_missing_rows():
    tree = pt.cart(table(x=[1, 1, 1, 1, None, 2, 3], y=[*"aaacabc"]), min_gain=0.1)
    tree = pt.edit.assign(tree, "0", name="R")
    assert outline(tree) == (
        [
            "Node|#|Rows|Confidence|y",
            "root||7||all rows",
            "0|1|5|80.0%|├─ x ≤ 1.5 (4) or missing (1) → a [R]",
            "1||2||└─ x > 1.5",
            "1.0|2|1|100.0%|   ├─ x ≤ 2.5 → b",
            "1.1|3|1|100.0%|   └─ x > 2.5 → c",
        ],
        "<>>><",
        [],
    )
    rows, align, notes = outline(tree, "exact")
    assert (rows[2], align, notes) == (
        "0|1|5|80.0%|├─ x ≤ 1.5 † → a [R]",
        "<>>><",
        [SAY["footnote"]],
    )
    assert outline(pt.from_counts((1, 3)), "exact")[::2] == (
        ["Node|#|Rows|Confidence|class", "root|1|4|75.0%|all rows → 1"],
        [],
    )


def test_an_outline_of_rates_names_answers_only_if_they_differ():
    def rated(*leaves):
        tree = pt.from_counts(list(leaves))
        return outline(evolve(tree, schema=evolve(tree.schema, event=1)))[0]

    assert rated((3, 1), (1, 0), (0, 0)) == [
        "Node|#|Rows|Rate|class = 1",
        "root||5|20.0%|all rows",
        "0|1|4|25.0%|├─ x1 = 1",
        "1|2|1|0.0%|├─ x1 = 2",
        "2|3|0|-|└─ x1 = 3",
    ]
    assert rated((3, 1), (0, 1))[-1] == "1|2|1|100.0%|└─ x1 = 2 → 1"
    assert outline(pt.from_counts([(3, 1), (1, 0)]))[0][-1].endswith("→ 0")


def test_an_outline_rounds_a_mean_only_for_reading():
    tree = pt.cart(table(x=[1, 1, 1], y=[1, 1, 2], task="regression"))
    assert outline(tree)[0] == ["Node|#|Rows|y", "root|1|3|all rows → 1.33"]
    assert outline(tree, "exact")[0][1] == f"root|1|3|all rows → {4 / 3}"


@pytest.mark.parametrize(
    ("style", "room", "shown"),
    [
        ("plain", 63, "a, b, c, d, e, f, g, h"),
        ("plain", 62, "a, b, c, d, +4 more"),
        ("plain", 60, "a, b, c, d, +4 more"),
        ("plain", 59, "a, b, c, +5 more"),
        ("plain", 32, "a, b, +6 more"),
        ("exact", 32, "a, b, c, d, e, f, g, h"),
    ],
)
def test_an_outline_shortens_a_set_to_fit_the_page(style, room, shown):
    tree = pt.cart(table(k=[*"abcdefghijklmnopq"], y=[*"p" * 8, *"q" * 9], categorical=["k"]))
    assert outline(tree, style, room)[0][2] == f"0|1|8|100.0%|├─ k in {{{shown}}} → p"


def test_an_outline_stops_indenting_where_the_page_ends():
    chain = [(1, 0), [(0, 1), [(1, 0), [(0, 1), (1, 0)]]]]
    for room, indent in (None, 9), (62, 6), (61, 3), (30, 0):
        last = outline(pt.from_counts(chain), room=room)[0][-1].split("|")[-1]
        assert last.index("└") == indent
    leads = [
        lead
        for _, lead in indented(pt.from_counts([[(1, 0)] * 2, (0, 1)]).root, lambda n: n.children)
    ]
    assert leads == ["", "├─ ", "│  ├─ ", "│  └─ ", "└─ "]


def test_counts_paths_and_steps_in_words():
    assert stats_text(Moments(3, 1.5, 4), (), SAY) == "3 rows, mean 1.5, SD 2.0"
    assert [stats_text(Counts(c), "ab", SAY) for c in ((0, 2), (0, 0))] == ["b × 2", "0"]
    assert [counts_text(s) for s in (Counts((1, 2)), Moments(3, 1.5, 4))] == ["(1, 2)", "(3, 1.5)"]
    assert [path_text(path) for path in ([], [0, 1])] == ["root", "0.1"]
    settings = (
        ("criterion", "gini"),
        ("splits", "binary"),
        ("prefer", ("gini", "x")),
        ("max_depth", None),
    )
    assert step_text(Step("cart", (*settings, ("min_gain", math.pi), ("other", 1))), SAY) == (
        "The tree is grown by CART. The criterion is the Gini index. Categories are divided into "
        "two groups. Ties go to gini, x. A split must gain at least 3.1416."
    )
    assert step_text(Step("cart", (settings[0], ("score", True))), SAY) == (
        "The tree is grown by CART. A function of your own scores each split."
    )
    assert step_text(Step("own cart"), SAY) == "It is pruned by the user's own function cart."
