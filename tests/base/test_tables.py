"""Every result with rows has every form, and the forms agree."""

import copy
import csv
import io
import json
import pickle

import attrs
import pytest
from support.results import with_rows

import purtree as pt
from purtree import export
from purtree.base.display import Listed
from purtree.errors import OptionError

NAMES = list(with_rows())


@pytest.mark.parametrize("name", NAMES)
def test_every_form(name):
    result = with_rows()[name]
    frame = result.to_frame()
    header, *lines = csv.reader(io.StringIO(export.to_csv(result)))
    assert frame.shape == (len(lines), len(header))
    assert len(lines) > 0
    assert str(result) == export.to_text(result)
    assert result._repr_markdown_() == export.to_markdown(result)
    assert result._repr_html_().count("<tr>") > 1
    assert json.loads(export.to_json(result))
    assert export.to_text(result, lang="zh") != str(result)


@pytest.mark.parametrize("name", [n for n in NAMES if isinstance(with_rows()[n], Listed)])
def test_a_frame_has_the_records_numbers_under_their_names(name):
    result = with_rows()[name]
    frame = result.to_frame()
    assert len(frame) == len(result)
    for field in attrs.fields(type(result[0])):
        values = [getattr(record, field.name) for record in result]
        is_of_means = field.name.startswith("mean") and all(value != value for value in values)
        if field.name[0] != "_" and not is_of_means and all(isinstance(v, float) for v in values):
            assert frame[field.name].tolist() == pytest.approx(values, nan_ok=True)


def test_a_result_reads_as_the_tuple_of_its_rows():
    found = with_rows()["curve"]
    assert found == tuple(found) == pickle.loads(pickle.dumps(found)) == copy.deepcopy(found)
    assert repr(found) == repr(tuple(found))
    assert found[1:].to_frame()["n_leaves"].tolist() == [point.n_leaves for point in found[1:]]
    with pytest.raises(AttributeError):
        found.anything = 1


def test_segments_as_a_frame():
    tree = pt.from_counts({"x": {"a": (76, 4), "b": (14, 6)}}, classes=["good", "bad"])
    frame = pt.evaluation.segments(tree, event="bad").to_frame()
    assert frame[["rule", "conditions", "rows", "events", "rate"]].values.tolist() == [
        [2, "x = b", 20, 6, 0.3],
        [1, "x = a (or missing)", 80, 4, 0.05],
    ]


def test_a_result_without_rows_keeps_its_columns():
    tree = pt.id3(pt.examples.weather())
    assert list(pt.compare(tree, tree).swaps.to_frame())[:4] == [
        "before",
        "after",
        "rows",
        "events",
    ]
    assert list(pt.edit.diff(tree, tree).to_frame()) == ["path", "kind", "before", "after"]


def test_a_parameter_named_as_a_field_keeps_both():
    model = pt.decide.load(
        {"parameters": {"value": 1}, "tree": {"decision": "d", "branches": {"a": "2 * value"}}}
    )
    frame = pt.decide.sensitivity(model, {"value": [1, 3]}).to_frame()
    assert frame[["value", "value_"]].values.tolist() == [[1, 2], [3, 6]]


def test_a_chart_shows_itself_without_pyplot():
    assert export.to_chart(with_rows()["curve"])._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["curve", "path", "verdicts", "diff", "cuts", "swaps"])
def test_a_list_of_a_results_rows_is_written_as_the_result(name):
    result = with_rows()[name]
    for write in (export.to_text, export.to_csv, export.to_json):
        assert write(list(result)) == write(result)


def test_chosen_rows_keep_their_context_in_a_result_and_their_figures_in_a_list():
    tree = pt.from_counts({"x": {"a": (76, 4), "b": (14, 6)}}, classes=["good", "bad"])
    rows = {"x": list("a" * 40 + "b" * 10), "class": ["bad"] * 2 + ["good"] * 45 + ["bad"] * 3}
    found = pt.evaluation.segments(tree, rows, event="bad", confidence=0.8)
    risky = [segment for segment in found if segment.lift > 1]
    assert found.with_rows(risky) == found[:1]
    assert "80% interval" in str(found[:1])
    assert [row["rate"] for row in csv.DictReader(io.StringIO(export.to_csv(risky)))] == ["0.3"]
    assert [row["rule"] for row in json.loads(export.to_json(risky))] == [2]
    assert "0.3" in export.to_text(risky)


def test_results_of_the_same_rows_differ_by_their_context():
    swaps = with_rows()["swaps"]
    assert swaps != attrs.evolve(swaps, by="rate")


@pytest.mark.parametrize("name", [n for n in NAMES if isinstance(with_rows()[n], Listed)])
def test_a_slice_without_rows_has_every_form(name):
    empty = with_rows()[name][:0]
    assert len(empty.to_frame()) == 0
    for write in (export.to_text, export.to_markdown, export.to_csv, export.to_json):
        assert isinstance(write(empty), str)


def test_json_refuses_models_in_a_list_or_dict_since_it_would_lose_their_conditions():
    tree = pt.id3(pt.examples.weather())
    for given in (list(pt.to_rules(tree)), [tree], {"mine": tree}):
        with pytest.raises(OptionError, match="Expected a tree"):
            export.to_json(given)
