"""SVG, DOT, Mermaid, charts and the report."""

import io
import os
import re
import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import pytest
from support import deep_tree, need, table

import purtree as pt
from purtree import decide, evaluation, examples, export, prune
from purtree.testing.strategies import AWKWARD

SVG = "{http://www.w3.org/2000/svg}"
SCRIPT = "<script>document.body.append('R' + 'AN')</script>"


def texts(svg):
    return ["".join(node.itertext()) for node in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def boxes(svg):
    nodes = (rect for rect in ElementTree.fromstring(svg).iter(f"{SVG}rect") if rect.get("rx"))
    return [[float(rect.get(key)) for key in ("x", "y", "width", "height")] for rect in nodes]


@pytest.fixture(scope="module")
def awkward():
    labels = [*AWKWARD, SCRIPT, "长" * 80]
    return pt.id3(table(**{SCRIPT: labels * 2, "y": labels * 2}))


def test_a_tree_has_a_box_for_each_node_and_none_overlap(awkward):
    for tree in (pt.id3(examples.watermelon()), awkward):
        drawn = boxes(export.to_svg(tree))
        assert len(drawn) == len(list(tree.paths()))
        for (x, y, w, h), (u, v, width, height) in combinations(drawn, 2):
            assert x + w <= u or u + width <= x or y + h <= v or v + height <= y


def test_a_tree_drawn_downward_has_a_row_for_each_level(awkward):
    found = boxes(export.to_svg(awkward, direction="down"))
    assert len(found) == len(boxes(export.to_svg(awkward)))
    assert len({box[1] for box in found}) == awkward.depth + 1


def test_a_png_is_twice_the_size_of_the_svg():
    from matplotlib.image import imread

    tree = pt.id3(examples.weather())
    size, pixels = (
        ElementTree.fromstring(export.to_svg(tree)).attrib,
        imread(io.BytesIO(export.to_png(tree))),
    )
    assert pixels.shape[:2] == (2 * int(size["height"]), 2 * int(size["width"]))
    assert pixels[..., :3].min() < 0.3  # Only text is so dark.


def test_labels_stay_text(awkward):
    svg = export.to_svg(awkward)
    assert "<script" not in svg + export.to_mermaid(awkward)
    assert any("<b>" in text for text in texts(svg))


def test_what_was_pruned_is_dashed():
    tree = pt.id3(examples.loan())
    assert export.to_svg(tree, pruned=prune.max_depth(1)(tree)).count("stroke-dasharray") == 2
    assert "stroke-dasharray" not in export.to_svg(tree)


def test_a_decision_tree_shows_its_values():
    svg = export.to_svg(decide.solve(examples.factory()))
    assert {"719", "680", "930", "560"} <= set(re.findall(r"\d+", " ".join(texts(svg))))
    assert svg.count("<circle") == 2


def test_the_factory_has_the_figures_of_the_lecture():
    shown = texts(export.to_svg(decide.solve(examples.factory())))
    assert {"200 a year for 10 years", "190 a year for 7 years", "-600"} <= set(shown)
    assert shown.count("930") == 2  # The decision to expand, and the option that it takes.
    assert "1170" not in shown


@pytest.mark.parametrize(
    ("branch", "discount", "label"),
    [
        ({"amount": 5}, 0, "+5"),
        ({"yearly": 7, "years": 1}, 0, "7 for 1 year"),
        ({"yearly": [1, 2, 3, 4, 5]}, 0, "1, 2, 3, 4, 5 by year"),
        ({"yearly": [1, 2, 3, 4, 5, 6]}, 0, "1, 2, 3, 4, 5, … by year"),
        ({"yearly": 121, "years": 2}, 0.1, "worth 210 now"),
    ],
)
def test_a_branch_shows_what_it_pays(branch, discount, label):
    root = decide.Decision("plan", [decide.Branch("act", **branch), decide.Branch("wait")])
    assert label in texts(export.to_svg(decide.solve(root, discount=discount)))


def test_notebooks_show_a_tree():
    tree = pt.id3(examples.loan())
    assert tree._repr_svg_() == export.to_svg(tree)


def test_a_large_tree_is_drawn_in_part():
    assert len(boxes(export.to_svg(deep_tree(5000), max_nodes=31))) == 31


def test_graphviz_reads_the_dot(awkward):
    need(shutil.which("dot"), "Graphviz")
    drawn = subprocess.run(
        ["dot", "-Tsvg"], input=export.to_dot(awkward).encode(), capture_output=True, check=True
    )
    assert drawn.stdout.count(b'class="node"') == len(list(awkward.paths()))
    assert any("O'Brien" in text for text in texts(drawn.stdout))


def test_the_error_chart_plots_the_curve():
    curve = evaluation.error_curve(pt.cart(examples.cheat_train()), examples.cheat_test())
    training = export.to_chart(curve).axes[0].lines[0]
    assert sorted(zip(*training.get_data(), strict=True)) == [(1, 0.3), (4, 0)]


def test_the_sensitivity_chart_plots_each_option():
    cases = decide.sensitivity(examples.factory(), {"p_good": [0, 1]})
    lines = {tuple(line.get_ydata()) for line in export.to_chart(cases).axes[0].lines}
    assert {(-1000, 1400), (320, 890)} <= lines


def in_chromium(page, folder):
    need(shutil.which("chromium"), "Chromium")
    (folder / "page.html").write_text(page, encoding="utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={folder}/u"]
    address = (folder / "page.html").as_uri()
    return subprocess.run([*command, address], capture_output=True, check=True).stdout.decode()


def test_a_trees_report_is_whole_and_inert(tmp_path):
    data = table(**{SCRIPT: ["好", SCRIPT] * 10, "y": ["a", SCRIPT] * 10})
    page = export.to_html(pt.cart(data), data, test=data)
    assert not re.search(r"""(src|href)=["'](?!#|data:)""", page)
    shown = in_chromium(page, tmp_path)
    assert "<script" not in shown
    assert "RAN" not in shown
    for part in ("<svg", "THEN", "Precision", "<thead>"):
        assert part in shown


def test_a_decisions_report_has_the_analysis():
    page = export.to_html(decide.solve(examples.factory()), lang="zh")
    for figure in ("719", "357", "44/61", '<html lang="zh'):
        assert figure in page


def test_the_chart_of_cut_offs_has_rates_intervals_and_any_profit():
    tree = pt.from_counts([(76, 4), (14, 6)], classes=["good", "bad"])
    other = pt.from_counts({"k": {"a": (9, 1), "b": (1, 1)}}, classes=["good", "bad"], target="y")
    outcomes = ["good"] * 76 + ["bad"] * 4 + ["good"] * 14 + ["bad"] * 6
    rows = {"k": ["a"] * 80 + ["b"] * 20, "y": outcomes}
    lines = pt.evaluation.cutoffs(other, rows, event="bad", payoffs={"good": 1, "bad": -5})
    rates, profits = export.to_chart(lines).axes
    assert rates.lines[0].get_xydata().tolist() == [[0.8, 0.05], [1, 0.1]]
    whole = rates.collections[0].get_segments()[1][:, 1].tolist()
    assert whole == pytest.approx([0.0552, 0.1744], abs=1e-4)  # Wilson's, for 10 of 100.
    assert profits.lines[-1].get_ydata().tolist() == [56, 40]
    [alone] = export.to_chart(pt.evaluation.cutoffs(tree, event="bad"), lang="zh").axes
    assert alone.get_xlabel() == "接受比例"


def test_the_chart_of_cut_offs_has_any_rate_by_amount():
    rows = {"x": [0, 0, 1, 1], "y": list("abbb"), "loan": [30, 10, 5, 5]}
    tree = pt.cart(pt.dataset(rows, "y", event="b", ignore=["loan"]))
    [axes] = export.to_chart(pt.evaluation.cutoffs(tree, rows, amount="loan")).axes
    assert axes.lines[1].get_xydata().tolist() == [[0.5, 0.25], [1, 0.4]]


DRAWERS = [export.to_svg, export.to_dot, export.to_mermaid, export.to_latex]


def test_each_node_has_its_class_counts():
    tree = pt.id3(examples.watermelon())
    assert {"8 是, 9 否", "7 是, 2 否", "1 是, 4 否", "0 是, 3 否"} <= set(
        texts(export.to_svg(tree))
    )
    assert all("7 是，2 否" in draw(tree, lang="zh") for draw in DRAWERS)


@pytest.mark.parametrize(
    ("counts", "classes", "text"),
    [
        ((7, 2), [1, 2], "1: 7, 2: 2"),
        ((7, 2), [0, 1], "2 of 9 (22.2%)"),
        ((7, 2), [True, False], "7 of 9 (77.8%)"),
        ((1, 0, 0, 2), list("abcd"), "1 a, 0 b, 0 c, 2 d"),
        ((0, 0, 3, 0, 0), list("abcde"), "3 c"),
        ((1, 5, 2, 6, 7, 8), list("abcdef"), "5 b, 6 d, 7 e, 8 f, +3 more"),
    ],
)
def test_counts_of_numbered_or_many_classes(counts, classes, text):
    assert text in texts(export.to_svg(pt.from_counts(counts, classes=classes)))


@pytest.mark.parametrize("draw", DRAWERS)
def test_only_the_exact_style_marks_a_table_without_missing_values(draw):
    whole, holed = pt.id3(examples.watermelon()), pt.id3(examples.watermelon_missing())
    assert draw(whole) == draw(whole, style="plain")
    assert "missing" not in draw(whole)
    assert "†" not in draw(whole)
    assert "also holds" in draw(whole, style="exact")
    assert "missing" in draw(holed)
    with pytest.raises(pt.PurtreeError, match="style"):
        draw(whole, style="fancy")


def test_a_category_keeps_its_own_first_word():
    tree = pt.id3(table(s=["in stock"] * 5 + ["stock"] * 5, y=["a"] * 5 + ["b"] * 5))
    assert [text for text in texts(export.to_svg(tree)) if "stock" in text] == ["in stock", "stock"]


def test_mermaid_keeps_every_note():
    tree = pt.cart(pt.dataset({"x": [1, 2, 3, 4], "y": [0, 0, 1, 1]}, "y", event=1))
    [note] = re.findall(r'note\["(.*)"\]', export.to_mermaid(tree, style="exact"))
    assert note.count("<br>") == 1
