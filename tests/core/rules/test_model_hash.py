"""The hash that tells whether two exports came from the same rules."""

from support import table

import purtree as pt
from purtree import edit, export


def test_exports_and_report_carry_one_hash():
    tree = pt.cart(pt.examples.weather_numeric())
    module = {}
    exec(export.to_python(tree), module)
    for write in (export.to_sql, export.to_pmml, export.to_html):
        assert module["MODEL_HASH"] in write(tree)
        assert module["MODEL_HASH"] not in write(edit.prune_at(tree, [0]))


def hash_of(model):
    module = {}
    exec(export.to_python(model), module)
    return module["MODEL_HASH"]


def test_every_part_of_a_condition_changes_the_hash():
    conditions = ["x > 1", "x >= 1", "x < 1", "x > 2", "z > 1", "k = a", "k = b"]
    conditions += [f"{condition} †" for condition in conditions]
    texts = [f"IF {condition} THEN yes|ELSE no" for condition in conditions]
    data = table(k=list("ab"), x=[1, 2], z=[1, 2], y=list("pq"))
    uncounted = [pt.parse_rules(text.replace("|", "\n"), pt.cart(data)) for text in texts]
    assert len(set(map(hash_of, uncounted))) == len(conditions)
