"""Writing a decision model as the file that `load` reads."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from purtree.base.errors import ModelError, OptionError
from purtree.base.files import FilePath, write_atomically
from purtree.core.expected.model import Branch, Decision, Fork, Model, ModelNode, configured
from purtree.core.expected.resolve import distinct_nodes
from purtree.core.expected.solve import reviewed
from purtree.core.expected.utility import UtilityTable
from purtree.core.tree.traversal import walk
from purtree.formats.decisions.document import MAX_BYTES, VERSION, parse

# YAML, which reads both forms, folds these into blanks or refuses them, unless they are escaped.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_USUAL = {"name": "", "goal": "max", "criterion": "expected", "discount": 0, "risk_tolerance": None}


def _figure(given: object) -> object:
    if isinstance(given, Mapping):
        return {name: _figure(given[name]) for name in sorted(given)}
    return list(map(_figure, given)) if isinstance(given, tuple) else str(given)


def _named(pairs: Iterable[tuple[object, object]]) -> dict[str, object]:
    return {str(name): _figure(value) for name, value in pairs}


def _tree(root: ModelNode) -> dict[str, object]:
    """A node that stands in several places is one dict, which YAML writes once."""
    nodes = distinct_nodes(root)
    uses = Counter(id(child) for node in nodes for child in node.children)
    done: dict[int, dict[str, object]] = {}

    def branch_of(branch: Branch) -> object:
        paid = {key: getattr(branch, key) for key in ("amount", "yearly", "years")}
        own = {"probability": _figure(branch.probability)} if branch.probability is not None else {}
        own |= {key: _figure(value) for key, value in paid.items() if value != 0}
        then = done[id(branch.then)]
        own |= {"then": then} if branch.then.children and uses[id(branch.then)] > 1 else then
        return own["amount"] if own.keys() == {"amount"} and isinstance(own["amount"], str) else own

    for node in nodes:
        if isinstance(node, Fork):
            kind = "decision" if isinstance(node, Decision) else "chance"
            done[id(node)] = {
                kind: node.name,
                "branches": {b.name: branch_of(b) for b in node.branches},
            }
        else:
            done[id(node)] = (
                {"value": _figure(node.value)} if node.value != 0 or node is root else {}
            )
    return done[id(root)]


def _document(model: Model) -> dict[str, object]:
    if not isinstance(model.utility, UtilityTable | None):
        raise OptionError("A utility function cannot be saved. Give it as a table {gain: utility}.")
    tests = {
        test.name: {"of": test.of, "likelihood": {t: _named(row) for t, row in test.likelihood}}
        for test in model.tests
    }
    tables = {key: _named(getattr(model, key)) for key in ("parameters", "payoffs", "uncertain")}
    tables |= {
        "utility": _named(model.utility.points if model.utility else ()),
        "tests": dict(tests),
    }
    settings = {
        key: str(value) for key, usual in _USUAL.items() if (value := getattr(model, key)) != usual
    }
    filled = {key: table for key, table in tables.items() if table}
    return {"version": str(VERSION), **settings, **filled, "tree": _tree(model.root)}


def _yaml(document: object) -> str:
    """By events, since `yaml.dump` recurses. Small collections of figures take one line."""
    import yaml

    anchors: dict[int, str] = {}

    def events(item: Any) -> list[Any]:
        """What an item unfolds into. A pair is a key's value."""
        if isinstance(item, yaml.Event):
            return []
        key, value = item
        if isinstance(value, str):
            plain = value not in ("", "~", "null")
            style = '"' if _UNSAFE.search(value) else None
            return [yaml.ScalarEvent(None, None, (plain, True), value, style=style)]
        if id(value) in anchors:
            return [yaml.AliasEvent(anchors[id(value)])]
        anchor = anchors.setdefault(id(value), f"node{len(anchors) + 1}") if key == "then" else None
        if isinstance(value, list):
            parts = [(None, each) for each in value]
            return [
                yaml.SequenceStartEvent(None, None, True, flow_style=True),
                *parts,
                yaml.SequenceEndEvent(),
            ]
        is_small = len(value) < 5 and all(isinstance(each, str) for each in value.values())
        start = yaml.MappingStartEvent(
            anchor, None, True, flow_style=is_small and key != "branches"
        )
        parts = [part for pair in value.items() for part in ((None, pair[0]), pair)]
        return [start, *parts, yaml.MappingEndEvent()]

    body = (item for item in walk(("", document), events) if isinstance(item, yaml.Event))
    ends = yaml.DocumentEndEvent(), yaml.StreamEndEvent()
    stream: list[Any] = [yaml.StreamStartEvent(), yaml.DocumentStartEvent(), *body, *ends]
    return str(yaml.emit(stream, allow_unicode=True, width=100))


def _json(document: object) -> str:
    text = json.dumps(document, ensure_ascii=False, indent=1)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def is_as_saved(text: str, model: Model) -> bool:
    """Whether the text of a model's file is, to the letter, what `save` writes."""
    if not text.startswith('{\n "version": "'):
        return text == _yaml(_document(model))
    try:  # JSON does not show which nodes were shared, so its model would be written otherwise.
        return text == _json(json.loads(text))
    except (ValueError, RecursionError):
        return False


def save(model: Model | ModelNode, path: FilePath) -> None:
    """Write a model as YAML, or as JSON if the name ends so. What is saved loads equal.

    >>> import tempfile, purtree as pt
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pt.decide.save(pt.examples.factory(), f"{folder}/factory.yaml")
    ...     pt.decide.load(f"{folder}/factory.yaml") == pt.examples.factory()
    True
    """
    chosen = configured(model, {})
    reviewed(chosen)
    try:
        is_json = str(path).lower().endswith(".json")
        document = _document(chosen)
        text = _json(document) if is_json else _yaml(document)
        content = text.encode()
        if len(content) > MAX_BYTES:
            raise ModelError(f"it would pass the limit of {MAX_BYTES >> 20} MiB")
        parse(text)
    except (RecursionError, ModelError, UnicodeError) as cause:
        raise ModelError(f"The model cannot be saved as {path}: {cause}.") from None
    write_atomically(path, content)
