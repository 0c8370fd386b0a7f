"""Decision files: purtree's own, and those of SilverDecisions."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import pairwise
from typing import Any

from pyrsistent import pmap

from purtree.base.checks import short, suggest
from purtree.base.errors import ModelError, PurtreeError
from purtree.base.files import FilePath, decode, read_bytes
from purtree.core.expected.arithmetic import evaluate
from purtree.core.expected.model import (
    Branch,
    Chance,
    Decision,
    Model,
    ModelNode,
    Outcome,
    Test,
    at_line,
    configured,
)
from purtree.core.expected.resolve import lacks_probabilities
from purtree.core.expected.solve import reviewed
from purtree.core.expected.utility import FallingUtilityError, as_utility
from purtree.core.tree.traversal import fold
from purtree.formats.decisions.document import MAX_BYTES, VERSION, Section, from_mapping, parse
from purtree.formats.decisions.silver import silver_model
from purtree.formats.decisions.upgrade import upgraded

_SETTINGS = ("name", "goal", "criterion", "discount", "risk_tolerance")
_NODE = ("decision", "chance", "branches")
_COMMAS = "Within { }, a comma ends a value: write 0.3 and 1270, and put min(a, b) in quotes."
_PAYMENTS = ("probability", "amount", "yearly", "years", "value")
_TABLES = ("parameters", "payoffs", "uncertain")


def load(path: FilePath | Mapping[str, Any], *, encoding: str = "utf-8") -> Model:
    """Read and check a YAML or JSON decision model, a SilverDecisions file, or a dict of either.

    >>> import purtree as pt
    >>> options = {"sell": {"amount": 40}, "keep": {"amount": 25}}
    >>> model = pt.decide.load({"tree": {"decision": "offer", "branches": options}})
    >>> float(pt.decide.solve(model).value)
    40.0
    """
    text = (
        ""
        if isinstance(path, Mapping)
        else decode(read_bytes(path, ModelError, MAX_BYTES), encoding, path, ModelError)
    )
    try:
        document = from_mapping(path) if isinstance(path, Mapping) else parse(text)
        if isinstance(document, Section) and document.keys() & {"SilverDecisions", "trees", "data"}:
            model = silver_model(document)
        elif isinstance(document, Section) and "tree" in document:
            model = upgraded(_model(document), text)
        else:
            raise ModelError('this is not a decision model, which has a "tree" at the top level')
        # A criterion that needs no probabilities may yet be given.
        reviewed(configured(model, {"criterion": "maximin"} if lacks_probabilities(model) else {}))
    except PurtreeError as cause:
        fault = cause.message.rstrip()
        fault += "" if fault.endswith((".", "?")) else "."
        raise ModelError(fault if isinstance(path, Mapping) else f"{path}: {fault}") from None
    return model._reviewed()


def _only(section: Section, keys: Collection[str]) -> None:
    for key in section:
        if key not in keys:
            advice = _COMMAS if section[key] is None else suggest(key, keys)
            raise ModelError(
                f"{at_line(section.lines[key])}{short(key)} is not a known key. {advice}"
            )


def _texts(section: Section, keys: Collection[str]) -> dict[str, Any]:
    given = [key for key in keys if key in section]
    for key in given:
        if not isinstance(section[key], str):
            advice = _COMMAS if section[key] is None else ""
            raise ModelError(f"{at_line(section.lines[key])}{key} needs a single value. {advice}")
    return {key: section[key] for key in given}


def _section(parent: Section, key: str) -> Section:
    value = parent.get(key)
    if value is not None and not isinstance(value, Section):
        raise ModelError(
            f"{at_line(parent.lines[key])}{short(key)} must hold lines like name: value"
        )
    return Section(parent.line) if value is None else value


def _table(parent: Section, key: str) -> dict[str, Any]:
    return _texts(section := _section(parent, key), section)


def _amount(parent: Section, key: str) -> Any:
    """One figure, or one for each payoff; and for yearly, perhaps a list of those."""
    given = parent[key]
    if key == "yearly" and isinstance(given, list):
        if not given or not all(isinstance(item, str | Section) for item in given):
            raise ModelError(f"{at_line(parent.lines[key])}yearly needs an amount for each year")
        if any(isinstance(item, str) and re.match(r"0\d", item) for item in given):
            raise ModelError(
                f"{at_line(parent.lines[key])}a comma ends a year's amount: write 1000"
            )
        return [_texts(item, item) if isinstance(item, Section) else item for item in given]
    by_payoff = isinstance(given, Section) and key not in ("probability", "years")
    return _table(parent, key) if by_payoff else _texts(parent, [key])[key]


def _test(tests: Section, name: str) -> Test:
    _only(test := _section(tests, name), ("of", "likelihood"))
    if len(test) < 2:
        raise ModelError(f'line {tests.lines[name]}: a test needs "of" and "likelihood"')
    rows = _section(test, "likelihood")
    return Test(name, _texts(test, ["of"])["of"], {truth: _table(rows, truth) for truth in rows})


def _utility(document: Section) -> Callable[[float], float] | None:
    rows = _table(document, "utility")
    line = document.lines.get("utility", 0)
    try:
        return as_utility(rows) if "utility" in document else None
    except FallingUtilityError as cause:
        lines = document["utility"].lines
        line = next(lines[gain] for gain in reversed(rows) if evaluate(gain, {}) == cause.gain)
        raise ModelError(f"{at_line(line)}{cause}") from None
    except PurtreeError as cause:
        raise ModelError(f"{at_line(line)}{cause}") from None


def _model(document: Section) -> Model:
    _only(document, (*_SETTINGS, *_TABLES, "version", "tests", "utility", "tree"))
    if document.get("version", "1") not in list(map(str, range(1, VERSION + 1))):
        version = short(document["version"])
        raise ModelError(f"this purtree reads format versions 1 to {VERSION}, not {version}")
    tree = _section(document, "tree")
    tests = _section(document, "tests")
    _only(tree, ["value"] if "value" in tree else _NODE)
    if not tree:
        raise ModelError(f"{at_line(document.lines['tree'])}the tree is empty")
    listed = [_test(tests, name) for name in tests]
    lines: dict[tuple[str, ...], int] = {
        (key, name): line
        for key in (*_TABLES, "tests")
        for name, line in _section(document, key).lines.items()
    }
    for name in tests:
        lines |= {
            ("tests", name, t): n for t, n in _section(tests[name], "likelihood").lines.items()
        }
    return Model(
        _root(tree),
        _table(document, "parameters"),
        payoffs=_table(document, "payoffs"),
        uncertain=_table(document, "uncertain"),
        **_texts(document, _SETTINGS),
        utility=_utility(document),
        tests=listed,
        lines=pmap(lines),
    )


def _root(tree: Section) -> ModelNode:
    done: dict[int, ModelNode] = {}  # An alias is built once, however often it is used.

    def below(section: object) -> Iterator[Any]:
        if isinstance(section, Section) and id(section) not in done:
            _only(section, (*_NODE, *_PAYMENTS, "then"))
            if "then" in section:
                _only(_section(section, "then"), _NODE)
                yield section["then"]
            yield from _section(section, "branches").values()

    def combine(section: object, children: tuple[ModelNode, ...]) -> ModelNode:
        if not isinstance(section, Section):
            return Outcome()
        if not section.keys() & {*_NODE, "then"}:
            return Outcome(_amount(section, "value") if "value" in section else 0)
        if "value" in section:
            raise ModelError(
                f"{at_line(section.lines['value'])}value ends a path, so nothing can follow"
            )
        if id(section) not in done:
            done[id(section)] = _node(section, children)
        return done[id(section)]

    return fold(combine, tree, below)


def _node(section: Section, children: tuple[ModelNode, ...]) -> ModelNode:
    kinds = [key for key in ("decision", "chance", "then") if key in section]
    if len(kinds) != 1 or (kinds == ["then"] and "branches" in section):
        raise ModelError(
            f'line {section.line}: give "decision" or "chance" with "branches", or "then"'
        )
    if kinds == ["then"]:
        return children[0]
    listed = _section(section, "branches")
    branches = []
    for (before, amount), (name, given) in pairwise(listed.items()):
        cut = isinstance(amount, str) and amount[-1:].isdigit() and name[:1].isdigit()
        if cut and given is None and listed.lines[before] == listed.lines[name]:
            raise ModelError(f"{at_line(listed.lines[name])}{amount},{name} has a comma. {_COMMAS}")
    for (name, given), then in zip(listed.items(), children, strict=True):
        if isinstance(given, Section):
            paid = {key: _amount(given, key) for key in _PAYMENTS[:-1] if key in given}
            branches.append(Branch(name, then, **paid, line=listed.lines[name]))
        else:
            bare = 0 if given is None else _texts(listed, {name})[name]
            branches.append(Branch(name, amount=bare, line=listed.lines[name]))
    if not branches:
        raise ModelError(f"{at_line(section.line)}a node needs at least one branch")
    title = "" if section[kinds[0]] is None else _texts(section, kinds)[kinds[0]]
    return (Decision if kinds == ["decision"] else Chance)(title, branches)
