"""Law 1: nothing that a record gives out can be changed, and the process is left as it was."""

import copy
import datetime as dt
import gc
import inspect
import json
import pickle
from fractions import Fraction

import attrs
import numpy as np
import pytest
from pyrsistent import PMap, PVector, pvector
from support import surface
from support.results import CARE, with_rows

import purtree as pt
from purtree import decide, examples, prune

ATOMS = (str, bytes, int, float, Fraction, range, dt.date, dt.time, np.generic, type(None))


def records():
    data = examples.weather_numeric()
    proposals, sites = [], []
    limits = {"monotone": {"Humidity": "down"}, "round_to": {"Humidity": 5}, "min_share": 0.1}
    rated = attrs.evolve(data, schema=attrs.evolve(data.schema, event="yes"))
    tree = pt.cart(rated, stop=proposals.append, costs={("yes", "no"): 2}, **limits)
    prune.bottom_up(lambda site: sites.append(site) or 0)(tree)
    numbers = pt.dataset({"x": [1, 2, None, 4], "y": [1, 2, 9, 4]}, "y", task="regression")
    test = decide.Test("scan", "illness", {"mild": {"+": 0.5, "-": 0.5}})
    by_hand = pt.Tree(
        pt.Split(pt.Groups("k", [["a"], ["b"]]), (1, 1), [pt.Leaf((1, 0)), pt.Leaf((0, 1))]),
        pt.Schema([pt.Feature("k", "categorical", ["a", "b"])], pt.Feature("y", "ordinal", [0, 1])),
        costs={(0, 1): 2},
        class_weight=[1, 1],
        history=[pt.Step("mine", [["depth", [1]]])],
    )
    rule = pt.Rule(1, [pt.OneOf("k", ["a"]), pt.IsMissing("k")], 0, 1, stats=[1, 0])
    results = [r for name, r in with_rows().items() if name not in ("pruners", "importance")]
    return [
        *results,
        *with_rows()["pruners"].values(),
        *(data.take([0, 1]), tree, pt.to_rules(tree), pt.cart(numbers), proposals[0], sites[0]),
        *(by_hand, rule, pt.RuleList([rule], by_hand.schema, {}), test),
        *(
            decide.solve(examples.factory()),
            decide.load(CARE),
            prune.minimum_error(1, priors={0: 1}),
        ),
        pt.explain(examples.weather(), "id3"),
        pt.evaluation.diagnose(tree, rated),
    ]


def given_out(record):
    for name in dir(record):
        if not name.startswith("_"):
            try:
                value = getattr(record, name)
            except pt.PurtreeError:  # A regression has no accuracy, for one.
                continue
            if not inspect.isroutine(value):
                yield name, value


def can_change(value):
    if isinstance(value, np.ndarray):
        return value.flags.writeable
    if isinstance(value, dict):
        key = object()
        try:
            value[key] = 0
        except TypeError:
            return False
        del value[key]
        return True
    if attrs.has(type(value)):
        try:
            value.anything = 0
        except attrs.exceptions.FrozenInstanceError:
            return False
        return True
    return not isinstance(value, tuple | frozenset | PMap | PVector | type(pvector()))


def walked(roots):
    """Everything that can be reached by public names, with the way to it."""
    pending, seen = [(type(root).__name__, root) for root in roots], {}
    while pending:
        way, value = pending.pop()
        key = (id(value.tree), value.index) if isinstance(value, pt.Site) else id(value)
        if isinstance(value, (*ATOMS, type)) or inspect.isroutine(value) or key in seen:
            continue
        seen[key] = value
        yield way, value
        if attrs.has(type(value)):
            pending += [(f"{way}.{name}", part) for name, part in given_out(value)]
        elif isinstance(value, dict | PMap):
            pending += [(f"{way}[{key!r}]", part) for key, part in value.items()]
        elif not isinstance(value, np.ndarray):
            pending += [(f"{way}[]", part) for part in value]


def test_nothing_that_a_public_record_gives_out_can_be_changed():
    found = list(walked(records()))
    assert [way for way, value in found if can_change(value)] == []
    public = [kind for module in surface.MODULES for kind in surface.public(module).values()]
    kinds = {kind for kind in public if isinstance(kind, type) and attrs.has(kind)}
    assert kinds - {type(value) for _, value in found} == set()


def test_the_walk_notices_what_can_be_changed():
    step, loose = pt.Step("mine"), (("a", {}), ("b", np.zeros(1)), ("c", ([],)))
    object.__setattr__(step, "settings", loose)
    assert sum(can_change(value) for _, value in walked([step])) == 3


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d.update(a=1),
        lambda d: d.pop("rain"),
        lambda d: d.popitem(),
        lambda d: d.clear(),
        lambda d: d.setdefault("a"),
        lambda d: d.__delitem__("rain"),
        lambda d: d.__ior__({"a": 1}),
    ],
)
def test_a_frozen_dict_refuses_every_write_and_is_otherwise_a_dict(change):
    branches = pt.id3(examples.weather()).root.test.branches
    with pytest.raises(TypeError, match="cannot be changed"):
        change(branches)
    plain = {"sunny": 0, "overcast": 1, "rain": 2}
    assert branches == json.loads(json.dumps(branches)) == plain
    assert pickle.loads(pickle.dumps(branches)) == copy.deepcopy(branches) == plain


def test_a_dataset_keeps_none_of_its_source():
    source = {"x": np.arange(4.0), "y": np.arange(4.0), "w": np.ones(4)}
    data = pt.dataset(source, "y", weights="w", weighting="counts", task="regression")
    for column in source.values():
        column[:] = 7
    assert data.column("x") == data.column("y") == [0, 1, 2, 3]
    assert data.weights.tolist() == [1] * 4


def test_the_collector_is_never_touched(monkeypatch):
    for name in ("disable", "enable", "freeze", "set_threshold"):
        monkeypatch.setattr(gc, name, lambda *_: pytest.fail("The collector was touched."))
    tree = pt.auto(examples.watermelon())
    prune.cost_complexity_path(tree)
    assert pt.compare(pt.shorten(tree), pt.parse_rules(str(pt.to_rules(tree)), tree)).equivalent
    assert decide.solve(examples.factory()).value == 719


def test_fold_and_walk_take_a_tree():
    tree = pt.from_counts([(6, 3), [(3, 2), (0, 2)]])
    assert pt.fold(lambda _, sizes: 1 + sum(sizes), tree) == 5
    assert [node.stats for node in pt.walk(tree)] == [(9, 7), (6, 3), (3, 4), (3, 2), (0, 2)]


def test_rules_keep_none_of_the_lists_and_arrays_that_they_were_given():
    rule = pt.Rule(1, [pt.OneOf("k", np.array(["a"]))], 0, 1, stats=np.ones(2), shares=[0.5, 0.5])
    rules = attrs.evolve(pt.to_rules(pt.id3(examples.weather())), class_weight=[1, 2])
    assert [way for way, value in walked([rule, rules]) if can_change(value)] == []
    assert (rule.conditions[0].values, rule.stats) == (("a",), (1, 1))


def test_what_is_built_by_hand_does_not_keep_the_callers_containers():
    counts, options = [3, 1], {"depth": [1]}
    leaf, step = pt.Leaf(counts), pt.Step("mine", (("options", options),))
    split = pt.Split(pt.Cuts("x", [1]), counts, [leaf, leaf])
    counts[0] = options["depth"][0] = 9
    assert leaf.stats == split.stats == (3, 1)
    assert step.settings == (("options", {"depth": (1,)}),)
    with pytest.raises(TypeError):
        step.settings[0][1]["depth"] = 2
