"""A teacher's table gives the book's working, in the book's order and in words."""

import re

import pytest
from support import run, table

import purtree as pt
from purtree import examples, export, prune
from purtree.base.words import words

BOOKS = [name for name in examples.__all__ if name not in ("cheat_new", "factory", "home_loans")]
MELONS = "脐部,好瓜\n稍凹,是\n凹陷,是\n稍凹,否\n平坦,否\n稍凹,是\n稍凹,否\n"


def test_an_example_is_worked_in_its_books_order():
    text = pt.explain(examples.loan())
    assert re.search(r"年龄: 青年 \| 中年 \| 老年 .* \(2, 3\) \(3, 2\) \(4, 1\)", text)
    assert examples.loan().schema.feature("年龄").categories == ("青年", "中年", "老年")
    nodes = re.findall(r"Node \d: (.*)", pt.explain(examples.weather()))
    assert nodes[1:5] == [
        "Outlook = sunny",
        "Outlook = sunny AND Humidity = High",
        "Outlook = sunny AND Humidity = Normal",
        "Outlook = overcast",
    ]


def test_pruning_visits_an_examples_nodes_in_its_books_order():
    text = pt.explain(examples.weather(), pruner=prune.minimum_error()).partition("Verdict")[2]
    assert text.index("Outlook = sunny") < text.index("Outlook = rain")


def test_each_grouping_keeps_its_counts_in_the_books_order():
    text = pt.explain(examples.loan(), "cart", detail="full", max_nodes=1)
    assert re.search(r"青年 \| 中年, 老年 .* \(2, 3\) \(7, 3\)", text)
    assert re.search(r"★  年龄: 青年, 中年 \| 老年 .* \(5, 5\) \(4, 1\)", text)


@pytest.mark.parametrize("grow", [pt.id3, pt.c45, pt.cart])
@pytest.mark.parametrize("name", BOOKS)
def test_the_rules_of_the_working_are_the_trees(name, grow):
    data = getattr(examples, name)()
    tree = grow(data)
    for pruner in (prune.chain(), prune.pessimistic(), prune.error_based(raise_with=data)):
        text = pt.explain(data, grow.__name__, pruner=pruner).partition("Rules\n=====\n")[2]
        rules = re.split("\n(?:One leaf|\\d+ leaves|A tie)", text)[0]
        assert rules.strip() == export.to_text(pruner(tree)).strip()


def test_the_tables_order(saved):
    path = saved("a,b,c,n,y\nz,lo,,1,q\nx,hi,v,2,p\ny,lo,u,3,q\n")
    ranks = {"ordinal": {"b": ["hi", "lo"]}}
    plain, data = (pt.dataset(path, "y", order=order, **ranks) for order in ("sorted", "table"))
    found = [feature.categories for feature in data.schema.features]
    assert found == [("z", "x", "y"), ("hi", "lo"), ("v", "u"), ()]
    assert (plain.classes, data.classes) == (("p", "q"), ("q", "p"))
    assert all(data.column(name) == plain.column(name) for name in "abcny")
    assert pt.dataset(path, "y", order="table", classes=["p", "q"]).classes == ("p", "q")
    with pytest.raises(pt.PurtreeError, match="order"):
        pt.dataset(path, "y", order="book")


def test_rows_in_an_engine_have_no_order():
    rows = pytest.importorskip("duckdb").sql("SELECT 1 AS x, 'a' AS y")
    with pytest.raises(pt.PurtreeError, match="in memory"):
        pt.dataset(rows, "y", order="table")


def test_a_tie_is_said_with_the_flags_that_settle_it(saved):
    given = [saved(MELONS), "-t", "好瓜", "-a", "id3"]
    assert re.search("否, 是 tie.*--classes .?是,否", run("explain", *given).stdout)
    fitted = run("fit", *given)
    assert "answer of rule 3." in fitted.stderr
    assert "稍凹 † THEN 好瓜 = 否" in fitted.stdout
    for flags in (["--classes", "是,否"], ["--order", "table"]):
        settled = run("fit", *given, *flags)
        assert "稍凹 † THEN 好瓜 = 是" in settled.stdout
        assert "A tie" not in settled.stderr


def test_an_example_takes_the_same_flags():
    text = run("explain", "--example", "watermelon-train", "--classes", "否,是", "--detail", "full")
    assert "in the order 否, 是" in text.stdout
    assert "D = {1, 2, 3, 6, 7, 10," in text.stdout
    rules = run("fit", "--example", "weather", "-a", "id3", "--order", "table").stdout
    assert rules.index("sunny") < rules.index("overcast")


def test_ties_follow_the_costs_and_are_said_after_pruning():
    data = table(x=["p", "p", "p"], y=["a", "a", "b"])
    assert " tie" not in pt.explain(data)
    assert "a, b tie" in pt.explain(data, costs={("b", "a"): 2})
    pruned = pt.explain(pt.from_counts([(2, 1), (1, 2)]), pruner=prune.max_depth(0))
    assert "A tie decides the answer of rule 1." in pruned


def test_an_empty_leaf_is_said_to_be():
    assert "One leaf is empty" in export.to_html(pt.id3(examples.watermelon()))
    for command in ("fit", "explain"):
        done = run(command, "--example", "watermelon", "-a", "id3")
        assert "One leaf is empty" in (done.stderr if command == "fit" else done.stdout)
    assert "empty" not in pt.explain(examples.loan())
    two = export.to_html(pt.from_counts([(0, 0), (1, 0), (0, 0), (0, 2)]))
    assert "2 leaves are empty: no training row reaches rules 1, 3. The count of leaves, 2" in two


@pytest.mark.parametrize(
    ("pruner", "rule"),
    [
        (prune.reduced_error(examples.watermelon_valid()), "costs no more."),
        (prune.reduced_error(examples.watermelon_valid(), prune_ties=False), "costs less."),
        (prune.pessimistic(), "no more than E + s."),
        (prune.minimum_error(), "costs no more."),
    ],
)
def test_a_pruner_shows_only_what_it_uses(pruner, rule):
    tree = pt.id3(examples.watermelon_train())
    text = pt.explain(tree, pruner=pruner, detail="full")
    assert rule in text
    assert not re.search("α|loss|[Mm]argin", text)
    assert "容差" not in pt.explain(tree, pruner=pruner, detail="full", lang="zh")


@pytest.mark.parametrize("detail", ["brief", "full"])
@pytest.mark.parametrize("lang", ["zh", "zh-TW"])
def test_chinese_is_in_words(lang, detail):
    pruner = prune.chain(prune.collapse(), prune.error_based(0.1), prune.cost_complexity(0.1))
    text = pt.explain(examples.loan(), pruner=pruner, lang=lang, detail=detail)
    assert set(re.findall("[A-Za-z_]{4,}", text)) <= {"Gain"}
    assert not re.search("每[行列]|[结節][点點]( 1)?：根", text)


@pytest.mark.parametrize(
    ("lang", "rivals"),
    [
        ("zh", "节点|占优|上级|留出数据|[该各的些]列(?![出表])"),
        ("zh-TW", "結點|上層|留出資料|欄(?!位)|門檻"),
    ],
)
def test_a_concept_has_one_term(lang, rivals):
    assert [text for text in words(lang).values() if re.search(rivals, text)] == []


def test_a_leaf_of_one_class_is_explained_in_the_textbooks_words():
    assert "所有样本属于同一类" in pt.explain(examples.loan(), lang="zh")
    numbers = table(x=[1, 2], y=[3, 4], task="regression")
    assert "所有样本的目标值相同" in pt.explain(numbers, "cart", lang="zh")


def test_a_settled_tie_is_said_without_flags(saved):
    text = pt.explain(pt.dataset(saved(MELONS), "好瓜", order="table"))
    assert "The classes 是, 否 tie" in text
    assert "--classes" not in text
    assert "青年 | 中年 | 老年" in run("explain", "--example", "loan", "--classes", "否,是").stdout


def test_the_opening_says_only_what_the_working_uses():
    assert "base 2" in pt.explain(examples.loan(), "id3")
    assert "base 2" not in pt.explain(examples.loan(), "cart")
    numbers = pt.explain(table(x=[1, 2], y=[3, 4], task="regression"), "cart")
    assert "Branches are shown as (rows, mean)." in numbers


def test_only_pep_calls_its_margin_a_standard_error():
    tree = pt.from_counts([[(3, 0), (0, 1)], (0, 6)])
    assert "Standard error" in pt.explain(tree, pruner=prune.pessimistic())
    assert "Standard error" not in pt.explain(tree, pruner=prune.error_based())


@pytest.mark.parametrize(("n", "ending"), [(8, "7, 8. "), (9, "7, 8, …. ")])
def test_eight_empty_leaves_are_named(n, ending):
    assert ending in export.to_html(pt.from_counts([*[(0, 0)] * n, (1, 0), (0, 1)]))


def test_the_first_tie_is_the_one_that_is_spelled_out():
    tree = pt.from_counts([(1, 1, 0), (0, 1, 1)], classes=list("abc"))
    text = pt.explain(tree, pruner=prune.max_depth(1))
    assert "rules 1, 2. The classes a, b tie" in text


def test_a_margin_at_only_some_nodes_is_shown():
    tree = pt.from_counts([[(3, 0), (0, 1)], (0, 6)])
    pruner = prune.bottom_up(lambda site: site.errors, margin=lambda site, _: site.errors - 1)
    assert "Margin" in pt.explain(tree, pruner=pruner)


def test_the_loss_is_given_in_both_units():
    text = pt.explain(examples.loan(), pruner=prune.cost_complexity(0.5), detail="full")
    assert "15/15 × 0.971 + 0.5 × 1 = 1.471" in text
    assert "15 × 0.971 + 7.5 × 1 = 22.064" in text  # 15·H(9/15) is 14.564.
