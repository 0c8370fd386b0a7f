"""A stored rule's statistics are checked as it is loaded."""

import json

import pytest
from support import table

import purtree as pt


@pytest.mark.parametrize("key", ["variance", "weight"])
def test_negative_moments_are_refused(tmp_path, key):
    path = tmp_path / "rules.json"
    pt.save(pt.to_rules(pt.cart(table(x=[1, 2], y=[0.5, 1.5], task="regression"))), path)
    document = json.loads(path.read_text())
    document["rules"][0][key] = -1
    path.write_text(json.dumps(document))
    with pytest.raises(pt.PurtreeError, match=f"Rule 1: Its {key}"):
        pt.load(path)
