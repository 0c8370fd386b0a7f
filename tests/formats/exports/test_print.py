"""What makes a picture fit to print: titles, flags, colours, test figures and the size of text."""

import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from support import deep_tree, table

import purtree as pt
from purtree import edit, evaluation, export

SVG = "{http://www.w3.org/2000/svg}"
DRAWERS = [export.to_svg, export.to_dot, export.to_mermaid, export.to_latex]
ROWS = {"old": [0] * 6 + [1] * 4, "hurt": [0, 0, 0, 0, 0, 1, 0, 1, 1, 1]}


@pytest.fixture(scope="module")
def tree():
    return pt.cart(pt.dataset(ROWS, "hurt", event=1))


def groups(svg):
    return {group.get("data-node"): group for group in ElementTree.fromstring(svg).iter(f"{SVG}g")}


def written(svg):
    """The lines of each node, by its name."""
    return {name: [t.text for t in g.iter(f"{SVG}text")] for name, g in groups(svg).items()}


def greys(svg):
    """The grey of each node's box, from 0 for black to 1."""
    boxes = {name: group.find(f"{SVG}rect").get("fill") for name, group in groups(svg).items()}
    return {
        name: np.dot(list(bytes.fromhex(fill[1:])), [0.299, 0.587, 0.114]) / 255
        for name, fill in boxes.items()
        if fill != "#fff"
    }


def pictures(page):
    return re.findall(r'<svg [^>]*role="img">.*?</svg>', page, re.S)


def test_each_node_has_its_name_and_its_figures_in_both_tables(tree):
    test = {"old": [0, 0, 0, 0], "hurt": [0, 1, 0, 0]}
    assert written(export.to_svg(tree, rows=test, node_names=True)) == {
        "root": ["old", "4 of 10 (40.0%)", "Test: 1 of 4 (25.0%)", "Node root"],
        "0": ["= 0", "#1 · 0", "1 of 6 (16.7%)", "Test: 1 of 4 (25.0%)", "Node 0"],
        "1": ["= 1", "#2 · 1", "3 of 4 (75.0%)", "Test: n = 0", "Node 1"],
    }


def test_test_rows_may_have_a_new_class():
    grown = pt.cart(table(x=[1, 2], y=["a", "b"]))
    with pytest.warns(UserWarning, match="'c'"):
        drawn = written(export.to_svg(grown, rows={"x": [1, 1], "y": ["a", "c"]}))
    assert drawn["0"][-1] == "Test: 1 a, 0 b, 1 c"


@pytest.mark.parametrize("draw", [*DRAWERS, export.to_html])
def test_columns_go_by_their_titles(tree, draw):
    drawn = draw(tree, titles={"old": "Aged", "hurt": "Injury"})
    assert "Aged" in drawn
    assert "Injury" in drawn
    with pytest.raises(pt.PurtreeError, match="'old'"):
        draw(tree, titles={"olde": "Aged"})


def test_a_report_has_titles_but_the_same_exact_rules_and_hash(tree):
    for model in tree, pt.to_rules(tree):
        plain, titled = export.to_html(model), export.to_html(model, titles={"old": "Aged"})
        assert "Aged = 1" in titled
        assert "IF old &gt; 0" in titled
        assert re.search(r">old</td><td[^>]*>Aged<", titled)
        assert re.findall(r"\b[0-9a-f]{32}\b", titled) == re.findall(r"\b[0-9a-f]{32}\b", plain)


@pytest.mark.parametrize("option", [{"titles": {"a": "b"}}, {"rows": ROWS}, {"node_names": True}])
def test_a_decision_refuses_what_is_for_a_tree(option):
    with pytest.raises(pt.PurtreeError, match="for a tree"):
        export.to_svg(pt.decide.solve(pt.examples.factory()), **option)


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_variable_labels_are_the_titles_unless_they_repeat(kind, tree, tmp_path):
    pandas, pyreadstat = pytest.importorskip("pandas"), pytest.importorskip("pyreadstat")
    frame, path = pandas.DataFrame({**ROWS, "a": 5, "b": 5}), tmp_path / f"t.{kind}"
    labels = ["Age 65, or over", "Injury", "Same", "Same"]
    getattr(pyreadstat, f"write_{kind}")(frame, path, column_labels=labels)
    pt.save(pt.cart(pt.dataset(path, "hurt", event=1)), tmp_path / "model.json")
    loaded = pt.load(tmp_path / "model.json")
    assert [feature.title for feature in loaded.schema.features] == [labels[0], "", ""]
    assert written(export.to_svg(loaded))["root"][0] == labels[0]
    assert "Injury = 1" in export.to_svg(loaded)
    assert written(export.to_svg(loaded, titles={"old": ""}))["root"][0] == "old"
    assert export.to_sql(loaded) == export.to_sql(tree)  # It has the hash.


def test_a_flag_reads_as_its_values_except_in_the_exact_text(tree):
    reasons = [pt.why(tree, {"old": value}) for value in (0, 1)]
    readings = [tree, evaluation.segments(tree), export.to_text(tree, style="plain")]
    for text in ["".join(map(str, reasons)), *map(str, readings)]:
        assert re.findall(r"old [=≤>] \d", text) in (["old = 0", "old = 1"], ["old = 1", "old = 0"])
    assert "old ≤ 0" in export.to_text(tree)
    assert "old > 0" in str(pt.why(tree, {"old": 2}))


@pytest.mark.parametrize("values", [[0, 1, 2], [-1, 0, 1], [0, 0.5, 1], [1, 2, 2]])
def test_no_other_column_is_a_flag(values):
    assert "≤" in str(pt.cart(table(x=values, y=list("abb"))))


def test_an_engine_knows_the_same_flags():
    duckdb = pytest.importorskip("duckdb")
    rows = duckdb.sql("SELECT * FROM (VALUES (0, -1, 0, 'a'), (1, 1, 2, 'b')) t(a, b, c, y)")
    assert [f.binary for f in pt.dataset(rows, "y").schema.features] == [True, False, False]


def test_text_with_flags_is_not_taken_for_the_model():
    grown = pt.cart(table(x=[0, 1, None], y=list("abb")))
    with pytest.raises(pt.PurtreeError, match="exact"):
        pt.parse_rules(export.to_text(grown, style="plain"), grown)


def test_actions_differ_in_grey():
    policy = pt.from_counts([(9, 1), (8, 2), (7, 3), (6, 4), (5, 5)])
    for path, action in zip("01234", "abcda", strict=True):
        policy = edit.assign(policy, path, action)
    svg = export.to_svg(policy)
    found = greys(svg)
    assert found["0"] == found["4"]
    assert all(b - a > 0.1 for a, b in pairwise(sorted(found[name] for name in "0123")))
    assert min(found.values()) > 0.6
    assert svg.count('width="11"') == 4  # The legend.


def test_a_higher_mean_or_rate_is_darker(tree):
    grown = pt.cart(table(x=[1, 2, 3], y=[-10, 30, 0], task="regression"))
    by_mean = sorted(greys(export.to_svg(grown)).items(), key=lambda pair: -pair[1])
    means = [grown.prediction(name) for name, _ in by_mean]
    assert means == sorted(means)
    assert [by_mean[0][1], by_mean[-1][1]] == pytest.approx([0.96, 0.64], abs=0.01)
    by_rate = greys(export.to_svg(tree))
    assert by_rate["0"] > by_rate["root"] > by_rate["1"]


@pytest.mark.parametrize("direction", ["right", "down"])
def test_no_word_is_broken(direction):
    words = [
        "number_of_earlier_episodes_of_vomiting",
        "Высокопревосходительство",
        "gastroenterological",
    ]
    grown = pt.id3(table(**{words[0]: [f"very {word}" for word in words[1:]], "y": ["a", "b"]}))
    lines = written(export.to_svg(grown, direction=direction)).values()
    assert set(words) <= {word for node in lines for line in node for word in line.split()}


def steps(leaves, lopsided):
    rows = {"x": list(range(leaves)), "y": [(8 if lopsided else 1) ** n + n for n in range(leaves)]}
    return pt.cart(table(**rows, task="regression")), rows


@pytest.mark.parametrize(
    ("leaves", "lopsided", "pages"), [(2, False, 1), (16, False, 1), (16, True, 2), (50, False, 3)]
)
def test_a_reports_tree_has_text_of_7_points(leaves, lopsided, pages):
    grown, rows = steps(leaves, lopsided)
    drawn = pictures(export.to_html(grown, test=rows, titles={"x": "Years since the last repair"}))
    assert 0 < len(drawn) <= pages
    assert [name for svg in drawn for name in groups(svg)] == [
        grown.site(path).name for path in grown.paths()
    ]
    for svg in drawn:
        root = ElementTree.fromstring(svg)
        across, down = int(root.get("width")), int(root.get("height"))
        smallest = min(map(int, re.findall(r'font-size="(\d+)"', svg)))
        assert smallest * min(180 / across, 240 / down) * 72 / 25.4 >= 7  # The page is in mm.
        assert all(0 < int(t.get("x")) < across for t in root.iter(f"{SVG}text"))
        assert all(0 < int(t.get("y")) < down for t in root.iter(f"{SVG}text"))
    assert "Test: n = " in drawn[0]


def test_a_crowded_list_stacks_its_figures():
    rows = {"THE_NUMBER_OF_EARLIER_ADMISSIONS": list(range(16)) * 500, "y": list("ab") * 4000}
    policy = edit.assign(pt.cart(pt.dataset(rows, "y", event="b")), "0", "refer to an underwriter")
    drawn = pictures(export.to_html(policy, test=rows))
    assert max(int(ElementTree.fromstring(svg).get("width")) for svg in drawn) <= 800
    assert sum(len(groups(svg)) for svg in drawn) == 31


def test_a_count_stays_on_the_line_of_its_class():
    grown = pt.from_counts(
        (37, 38, 37), classes=["Iris-setosa", "Iris-versicolor", "Iris-virginica"]
    )
    assert written(export.to_svg(grown))["root"][-1] == "37 Iris-virginica"


def test_a_report_names_the_nodes_if_it_cites_one():
    grown = pt.id3(pt.examples.weather())
    assert "Node" not in pictures(export.to_html(grown))[0]
    assert ">Node 0<" in pictures(export.to_html(edit.prune_at(grown, "0")))[0]


def test_an_outline_of_a_deep_tree_stays_narrow():
    assert max(map(len, str(deep_tree(300)).splitlines())) < 300


def test_a_regression_on_one_column_is_charted_as_steps():
    rows = {"x": [1, 2, 4, 6], "z": [0, 0, 0, 0], "y": [1, 3, 10, 10]}
    grown = pt.cart(table(**rows, task="regression"), max_depth=1)
    [axes] = export.to_chart(grown, rows=rows).axes
    assert axes.lines[0].get_xydata().round(9).tolist() == [[1, 2], [3, 2], [3, 10], [6, 10]]
    assert axes.collections[0].get_offsets().tolist() == [[1, 1], [2, 3], [4, 10], [6, 10]]


def test_so_is_a_classifier_that_has_no_other_column():
    rows = {"x": [1, 3], "y": ["b", "a"]}
    [axes] = export.to_chart(pt.cart(table(**rows)), rows=rows).axes
    assert axes.lines[0].get_xydata().round(9).tolist() == [[1, 1], [2, 1], [2, 0], [3, 0]]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["a", "b"]


def test_only_a_tree_of_classes_has_bars_and_only_where_it_has_rows(tree):
    def bars(drawn):
        found = groups(export.to_svg(drawn)).values()
        return [len(group.findall(f"{SVG}rect")) - 1 for group in found]

    assert bars(pt.from_counts([(3, 1), (0, 2), (0, 0)])) == [2, 2, 1, 0]
    assert bars(tree) == [0, 0, 0]


def test_only_pruned_nodes_are_dashed(tree):
    drawn = groups(export.to_svg(tree, pruned=edit.prune_at(tree, "root")))
    dashed = [n for n, group in drawn.items() if group.find(f"{SVG}rect").get("stroke-dasharray")]
    assert dashed == ["0", "1"]
