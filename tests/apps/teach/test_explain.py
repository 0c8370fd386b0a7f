"""Worked solutions hold the textbooks' numbers."""

import pytest
from support import deep_tree, table
from support.decisions import coin

import purtree as pt
from purtree import examples, prune


def assert_in_order(text, figures):
    for figure in figures.split():
        assert figure in text
        text = text.partition(figure)[2]


@pytest.mark.parametrize("lang", ["en", "zh", "zh-TW"])
@pytest.mark.parametrize("form", ["text", "markdown"])
class TestEveryForm:
    def test_gains_and_ratios(self, lang, form):
        assert_in_order(
            pt.explain(examples.loan(), "c45", lang=lang, format=form),
            "0.9710 0.8879 0.0830 1.5850 0.0524 0.6473 0.3237 0.9183 0.3524 "
            "0.5510 0.4200 0.9710 0.4325 0.6080 0.3630 1.5656 0.2319 0.2516 0.9183 0.4739",
        )

    def test_growth_then_pruning(self, lang, form):
        options = {"pruner": prune.pessimistic(), "max_depth": 3, "lang": lang, "format": form}
        assert_in_order(
            pt.explain(examples.watermelon(), **options),
            "0.9975 0.1081 0.1427 0.1408 0.3806 0.2892 0.0060 8.5 4.5 1.819 2.5 1.414 1.5 0.894",
        )

    def test_rollback(self, lang, form):
        text = pt.explain(examples.factory(), lang=lang, format=form)
        assert_in_order(text, "1280 930 560 999 680 719")


def test_gini():
    assert_in_order(pt.explain(examples.weather_numeric(), "cart"), "82.5 0.3673")


def test_a_tie_is_reported():
    assert "p, q tie" in pt.explain(table(p=[0, 1], q=[0, 1], y=["a", "b"]), "cart")


@pytest.mark.parametrize(
    ("options", "reason"),
    [({}, "all rows agree"), ({"max_depth": 1}, "depth limit"), ({"min_gain": 0.4}, "gain")],
)
def test_why_growth_stopped(options, reason):
    text = pt.explain(examples.watermelon(), **options)
    assert any(reason in line for line in text.splitlines() if line.startswith("Leaf:"))


def test_markdown_has_formulas():
    assert r"\frac{9}{15}" in pt.explain(examples.loan(), format="markdown")


@pytest.mark.parametrize(
    "pruner",
    [
        prune.reduced_error(examples.watermelon_valid()),
        prune.minimum_error(),
        prune.error_based(raise_with=examples.watermelon_train()),
        prune.cost_complexity(0.2),
        prune.chain(prune.collapse(), prune.max_leaves(3)),
    ],
    ids=lambda pruner: type(pruner).__name__,
)
def test_each_verdict_has_a_line(pruner):
    tree = pt.id3(examples.watermelon_train(), prefer=["脐部"])
    lines = pt.explain(tree, pruner=pruner).splitlines()
    actions = [line.split()[0] for line in lines if line.startswith(("kept", "pruned", "raised"))]
    assert actions == [verdict.action for verdict in pruner.verdicts(tree)]


def test_a_worst_case_leaves_out_what_cannot_happen():
    solution = pt.decide.solve(coin(5, -100, p=1), criterion="maximin")
    assert "min(5) = 5" in pt.explain(solution)


def test_a_deep_tree_is_cut_short():
    text = pt.explain(deep_tree(5000), pruner=prune.minimum_error(), max_nodes=10)
    assert sum(line.startswith(("kept", "pruned")) for line in text.splitlines()) == 10


def test_a_column_without_a_candidate_is_named():
    text = pt.explain(table(same=[1, 1], x=["p", "q"], y=["a", "b"]), "id3")
    assert "leaving a branch too small: same." in text


def test_a_tie_is_said_to_go_to_the_preferred_column():
    data = pt.examples.watermelon_train()
    assert "色泽, 脐部 tie, and the first wins." in pt.explain(data)
    assert "脐部, 色泽 tie, and 脐部 wins because it is preferred." in pt.explain(
        data, prefer=["脐部"]
    )


def test_the_charge_for_thresholds_is_cited_only_for_numbers():
    categories = pt.explain(pt.examples.weather(), "c45")
    assert "No candidate" in categories and "threshold" not in categories
    assert "charges for a threshold" in pt.explain(pt.examples.weather_numeric(), "c45")
