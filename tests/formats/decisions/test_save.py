"""Writing decision files."""

import json
import math
from fractions import Fraction
from textwrap import dedent

import pytest
import yaml
from support.decisions import (
    WELL_FILE,
    choice,
)

from purtree import decide, examples
from purtree.decide import Branch, Decision, Model, Outcome
from purtree.errors import ModelError, OptionError


@pytest.mark.parametrize("suffix", ["yaml", "json"])
def test_what_is_saved_loads_equal(tmp_path, suffix):
    odd = [
        Branch("null", Outcome(Fraction(1, 3)), amount=0.1),
        Branch("a: {b}\n", yearly=2, years=3),
        Branch(""),
    ]
    models = [
        decide.load(WELL_FILE),
        examples.factory("zh"),
        Model(Decision("~", odd), {"x": 1e-7}),
        Model(Outcome(3)),
    ]
    for model in models:
        decide.save(model, path := tmp_path / f"model.{suffix}")
        assert decide.load(path) == model
    assert decide.load(yaml.safe_load(WELL_FILE.read_text())) == models[0]


def test_a_saved_file_is_laid_out_for_reading(tmp_path):
    later = choice("later", stop=0, go=1)
    root = Decision(
        "now",
        [
            Branch("a", later),
            Branch("b", later, amount=2),
            Branch("c", amount=3),
            Branch("d", Decision("once", [Branch("e", amount=4)])),
            Branch("f"),
            Branch("g"),
        ],
    )
    decide.save(Model(root, dict.fromkeys("vwxyz", 1), goal="min"), tmp_path / "model.yaml")
    assert (tmp_path / "model.yaml").read_text() == dedent("""\
        version: 2
        goal: min
        parameters:
          v: 1
          w: 1
          x: 1
          y: 1
          z: 1
        tree:
          decision: now
          branches:
            a:
              then: &node1
                decision: later
                branches:
                  stop: {}
                  go: {value: 1}
            b:
              amount: 2
              then: *node1
            c: 3
            d:
              decision: once
              branches:
                e: 4
            f: {}
            g: {}
        """)


@pytest.mark.parametrize(
    "model",
    [Model(Outcome()), Model(Decision("", [Branch("a", amount={"x": 1})]), payoffs={"x": 2})],
)
def test_a_json_name_gives_json(tmp_path, model):
    decide.save(model, tmp_path / "model.JSON")
    assert decide.load(json.loads((tmp_path / "model.JSON").read_text())) == model


def test_what_could_not_be_loaded_is_not_saved(tmp_path, monkeypatch):
    path = tmp_path / "model.yaml"
    with pytest.raises(OptionError, match="A utility function cannot be saved"):
        decide.save(Model(Outcome(), utility=math.sqrt), path)
    text = "version: 2\ntree: {value: 1}\n"
    monkeypatch.setattr("purtree.formats.decisions.save.MAX_BYTES", len(text))
    decide.save(Outcome(1), path)
    with pytest.raises(ModelError, match="would pass the limit"):
        decide.save(Outcome(10), path)
    assert path.read_text() == text
