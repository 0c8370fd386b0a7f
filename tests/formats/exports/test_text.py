"""Rules as people read them: text, Markdown and CSV, views, and shorter lists."""

import csv
import io
import re

import pytest
from support import deep_tree, reference, table
from wcwidth import wcswidth

import purtree as pt
from purtree import examples, export
from purtree.testing.strategies import AWKWARD


def printed(model, **options):
    return re.findall(r"(?:IF|OTHERWISE) .*", export.to_text(model, **options))


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        ([0.001, 0.002], "ab", ["x ≤ 0.0015 † THEN y = a", "x > 0.0015 THEN y = b"]),
        ([1, 2, None, None], "aabb", ["x is not missing THEN y = a", "x is missing THEN y = b"]),
        ([1, 2, None], "aba", ["x ≤ 1.5 † THEN y = a", "x > 1.5 THEN y = b"]),
        ([1, 2, None], "abb", ["x ≤ 1.5 THEN y = a", "x > 1.5 † THEN y = b"]),
    ],
)
def test_thresholds_and_missing_values_are_shown(x, y, expected):
    assert printed(pt.cart(table(x=x, y=list(y)))) == [f"IF {rule}" for rule in expected]


@pytest.mark.parametrize("low", [0.1 + 0.2, 1 / 3, 1e-300, 1.7e9, 123456789.12345678])
def test_a_printed_threshold_is_the_models(low):
    tree = pt.cart(table(x=[low, low * (1 + 1e-15)], y=["a", "b"]))
    assert float(re.search(r"≤ (\S+)", printed(tree)[0])[1]) == tree.root.test.cuts[0]


def test_conditions_on_one_column_merge():
    assert "IF 1.5 < x ≤ 2.5" in printed(pt.cart(table(x=[1, 2, 3], y=list("aba"))))[1]
    tree = pt.cart(table(x=list("pppqqr"), y=list("aaabbc")))
    assert [[c.values for c in rule.conditions] for rule in pt.to_rules(tree)] == [
        [("p",)],
        [("q",)],
        [("r",)],
    ]


@pytest.mark.parametrize(("lang", "then"), [("zh", "则"), ("zh-TW", "則")])
def test_chinese(lang, then):
    text = export.to_text(pt.id3(examples.loan()), lang=lang)
    assert f"如果 有自己的房子 = 是 {then} 类别 = 是" in text
    assert not re.search("[A-Za-z]", text)
    heading, *rules = text.splitlines()[2:6]
    starts = {wcswidth(line.partition("如果")[0]) for line in rules}
    assert starts == {wcswidth(heading) - 4}


def test_an_unknown_language_lists_the_known():
    with pytest.raises(pt.PurtreeError, match=r"'en', 'zh', .*'zh-TW'"):
        export.to_text(pt.id3(examples.loan()), lang="fr")


@pytest.fixture
def awkward():
    return pt.id3(table(target="=y", **{"=my col": AWKWARD, "=y": AWKWARD}))


def test_a_line_break_does_not_break_a_rule(awkward):
    assert sum("THEN" in rule for rule in printed(awkward)) == len(AWKWARD)


def test_markdown_keeps_text_as_text(awkward):
    rows = [line for line in export.to_markdown(awkward).splitlines() if line.startswith("|")]
    assert len(rows) == len(AWKWARD) + 2
    assert not re.search(r"(?<!\\)<b>", "".join(rows))


def test_no_csv_cell_is_a_formula(awkward):
    rows = list(csv.reader(io.StringIO(export.to_csv(awkward))))
    assert len(rows) == len(AWKWARD) + 1
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "@"))]
    assert {"a,b", "O'Brien", '"', "line\nbreak", "'=1+1"} <= {row[2] for row in rows}


@pytest.mark.parametrize(
    "write", [export.to_text, export.to_markdown, export.to_csv, export.to_json]
)
def test_depth_5000(write):
    assert "4999.5" in write(deep_tree(5000))


def test_the_plain_style_is_shorter_and_says_so():
    kinds, sizes = list("abcde") * 2, list("SMLXX") * 2
    data = table(pay=[10000] * 5 + [90000] * 5, k=kinds, y=list("ppppq") + ["r"] * 5)
    text = export.to_text(pt.cart(data), style="plain")
    assert "IF pay ≤ 50,000 AND k ≠ e THEN y = p" in text
    assert ("†" in text, "Not shown" in text) == (False, True)
    ranked = table(size=sizes, ordinal={"size": list("SMLX")}, y=list("ppqqq") * 2)
    assert "size ≥ L" in export.to_text(pt.cart(ranked), style="plain")


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("width", [40, 80])
def test_an_outline_fits_its_width(lang, width):
    from wcwidth import wcswidth

    tree = pt.cart(reference("credit-g")[0], max_depth=6)
    lines = export.to_outline(tree, lang=lang, width=width).splitlines()
    assert max(map(wcswidth, lines)) <= width
    assert sum("─" in line for line in lines) == 2 * tree.n_leaves - 2


def test_one_rule_or_some_are_written_too():
    rules = pt.to_rules(pt.id3(pt.examples.weather()))
    lines = pt.export.to_text(rules[2]).splitlines()
    assert [" ".join(line.split()) for line in lines] == [
        "# Support Confidence Rule",
        "3 4 100.0% IF Outlook = overcast THEN Play = yes",
    ]
    some = [rule for rule in rules if rule.conclusion == "no"]
    whole = pt.export.to_text(rules.for_class("no"), lang="zh")
    assert whole.endswith(pt.export.to_text(some, lang="zh"))
