"""The file of a tree, in every version."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import SAMPLES

import purtree as pt
from purtree import export


def test_format_version_1_opens():
    tree = pt.load(SAMPLES / "model-v1.json")
    assert (tree.n_leaves, dict(tree.costs), tree.class_weight) == (3, {("yes", "no"): 2}, (1, 1.5))
    rows = {"Income": [84, 85, 90, None], "Status": ["Single", "Single", "Married", "Widowed"]}
    assert list(pt.predict(tree, rows)) == ["no", "yes", "no", "yes"]
    regression = pt.load(SAMPLES / "regression-v1.json")
    rows = {"day": ["2024-03-01", "2024-03-02", None]}
    assert list(pt.predict(regression, rows)) == [1.5, 12.0, 1.5]


def test_format_version_2_opens(saved):
    rows = saved('income,start\n"$1,500",8:30\n"$1,500",8:31\n999,9:00\n')
    assert list(pt.predict(pt.load(SAMPLES / "model-v2.json"), rows)) == ["no", "yes", "no"]


def test_format_version_3_opens():
    tree = pt.load(SAMPLES / "model-v3.json")
    rows = {"x": [1, 2, None], "y": list("aab"), "w": [3, 1, 1]}
    found = pt.evaluation.drift(tree, rows)
    assert [s.rows for s in found.segments] == [3, 2]
    assert (found.columns[0].missing_then, found.columns[0].missing_now) == (0, 0.2)
    assert next(rule.support / rule.stats.unit for rule in pt.to_rules(tree)) == 4


def test_a_policy_of_format_version_3_opens():
    tree = pt.load(SAMPLES / "policy-v3.json")
    rows = {"debt": [30, 50, None]}
    assert tree.actions == ("approve", "decline", "refer")
    assert list(pt.predict(tree, rows)) == ["approve", "decline", "refer"]
    assert pt.predict_proba(tree, rows)[:, 0].tolist() == [0.05, 0.5, 0.8]
    assert [rule.name for rule in pt.to_rules(tree)] == [None, "R01", "R02"]
    assert tree.root.n_missing == 10


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 5', "format version 5"),
        ('"purtree.tree"', '"other"', "not a model file"),
        ('"children": [1, 2]', '"children": [0, 2]', "node 0"),
        ('"counts": [4, 0]', '"counts": [40, 0]', "do not add up"),
        ('"counts": [4, 0]', '"counts": [4, NaN]', "finite"),
        ('"feature": "Income"', '"feature": "Wage"', "'Wage', which is no feature"),
        ('["Married"]', '["Wed"]', "'Wed' is no category"),
        ('"missing": 1', '"missing": 7', "missing must be a branch"),
        ('"nodes": [', '"nodes": [[', "damaged"),
    ],
)
def test_damaged_files_name_the_fault(old, new, words, tmp_path):
    text = (SAMPLES / "model-v1.json").read_text()
    assert old in text
    (tmp_path / "bad.json").write_text(text.replace(old, new))
    with pytest.raises(pt.PurtreeError, match=words):
        pt.load(tmp_path / "bad.json")


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 4)
    | st.floats()
    | st.just(10**400)
    | st.sampled_from(["", "yes", "date", "left"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "mean", "label"]), inner)
    ),
    max_leaves=4,
)


@pytest.mark.parametrize(
    "sample",
    [
        "model-v1.json",
        "regression-v1.json",
        "model-v3.json",
        "policy-v3.json",
        "model-v4.json",
        "rule-list-v2.json",
        "policy-rule-list-v2.json",
        "rule-list-v3.json",
    ],
)
@given(st.data())
def test_fuzzed_files_load_whole_or_are_refused(tmp_path_factory, sample, draw):
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    for _ in range(8):
        document = json.loads((SAMPLES / sample).read_text())
        slots = list(pt.walk((None, None, document), slots_in))[1:]
        parent, key, _ = draw.draw(st.sampled_from(slots))
        if draw.draw(st.integers(0, 3)):
            parent[key] = draw.draw(JSON)
        else:
            del parent[key]
        path.write_text(json.dumps(document))
        try:
            tree = pt.load(path)
        except pt.PurtreeError:
            continue
        row = dict.fromkeys(tree.schema.positions)
        assert pt.predict(tree, [row, row])[0] == pt.why(tree, row).conclusion
        assert export.to_text(tree)
        pt.save(tree, path)
        assert pt.load(path) == tree


def slots_in(slot):
    value = slot[2]
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    return [(value, key, value[key]) for key in keys]


@given(st.binary(max_size=40) | st.just(b"[" * 100_000))
def test_arbitrary_bytes_are_refused(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "bytes.json"
    path.write_bytes(content)
    with pytest.raises(pt.PurtreeError):
        pt.load(path)


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file(fault, tmp_path, monkeypatch):
    path = tmp_path / "model.json"
    path.write_text("old")

    def fail(_):
        raise fault

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((pt.PurtreeError, KeyboardInterrupt)):
        pt.save(pt.from_counts((1, 2)), path)
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("model.json", "old")]


SAMPLED = {"x": [1, 1, 2, 2, 3, 3, None, None]}


@pytest.mark.parametrize(
    "sample",
    ["weighted-v3.json", "weighted-rule-list-v2.json", "model-v4.json", "rule-list-v3.json"],
)
def test_a_model_with_class_weights_has_its_observed_counts_in_every_version(sample):
    """The rates and Wilson's upper bounds are those that release 0.1 gave for it."""
    model = pt.load(SAMPLES / sample)

    def high(s, z=1.959963984540054):
        n = s.rows / s.rule.stats.unit
        spread = z * (s.rate * (1 - s.rate) / n + z**2 / (4 * n**2)) ** 0.5
        return (s.rate + z**2 / (2 * n) + spread) / (1 + z**2 / n)

    found = [(s.rows, s.events, s.predicted, high(s)) for s in pt.evaluation.segments(model)]
    assert found == [
        approx((4.5, 4, 0.7862948286233433, 0.9911081301823792)),
        approx((7, 4, 0.5707152292183267, 0.9295910178294788)),
        approx((3.5, 0, 0.1333333333333333, 0.6621539408314729)),
    ]
    assert [rule.support for rule in pt.to_rules(model)] == [3.5, 7, 4.5]
    assert pt.predict(model, SAMPLED)[2:].tolist() == ["b"] * 6


def test_an_upgraded_model_equals_the_one_that_is_saved_today():
    old, new = (pt.load(SAMPLES / name) for name in ("weighted-v3.json", "model-v4.json"))
    assert old == new
    assert old.profiles == new.profiles != {}
    assert [rule.confidence for rule in pt.load(SAMPLES / "weighted-rule-list-v2.json")] == approx(
        [1, 4 / 7, 4 / 4.5]
    )


def test_a_tree_that_shrank_by_its_weights_keeps_its_rates():
    rates = pt.predict_proba(pt.load(SAMPLES / "inferred-weights-v3.json"), SAMPLED)[::2, 1]
    assert rates == approx([0.06274509803921569, 0.5707357339070894, *[0.8411648932251377] * 2])


@pytest.mark.parametrize(("step", "calibrated"), [("auto", True), ("collapse", False)])
def test_an_older_tree_is_calibrated_if_auto_chose_it(step, calibrated, saved):
    text = (SAMPLES / "weighted-v3.json").read_text().replace('"shrink"', f'"{step}"')
    assert pt.load(saved(text, "model.json")).calibrated is calibrated


def test_the_text_of_a_model_with_class_weights_from_the_last_release_parses():
    text = "IF x ≤ 1.5 THEN y = a\nIF x > 1.5 † THEN y = b\n\n"
    text += "Support and confidence are weighted by class: a × 1, b × 3.\n"
    assert len(pt.parse_rules(text, pt.load(SAMPLES / "model-v4.json"))) == 2
