"""Reading the files of SilverDecisions, of which the first tree counts.

A second criterion is kept as a payoff of weight 0.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from pyrsistent import pmap

from purtree.base.checks import short
from purtree.base.errors import ModelError
from purtree.core.expected.arithmetic import renamed
from purtree.core.expected.model import (
    REST,
    Branch,
    Chance,
    Criterion,
    Decision,
    Goal,
    Model,
    ModelNode,
    Outcome,
    at_line,
)
from purtree.core.tree.traversal import fold, walk
from purtree.formats.decisions.document import Section

_RULES: Mapping[str, tuple[Goal, Criterion]] = {
    "expected-value-minimization": ("min", "expected"),
    "maxi-min": ("max", "maximin"),
    "maxi-max": ("max", "maximax"),
    "mini-max": ("min", "maximin"),
    "mini-min": ("min", "maximax"),
}
_ASSIGNMENT = re.compile(r"\s*([^\W\d]\w*)\s*=(.+)")
_DRAW = re.compile(r"\b(random|[A-Z]\w*)\s*\(")  # Its distributions have capitals: Normal(0, 1).

# A node, the model's name for each variable in its scope, and the uncertainties above it.
_Place: TypeAlias = tuple[Section, Any, Any]


def _get(section: object, key: str, kind: type, default: object = None) -> Any:
    if not isinstance(section, Section):
        raise ModelError(f"a SilverDecisions file has {short(section)} where a mapping belongs")
    value = default if section.get(key) is None else section[key]
    if not isinstance(value, kind):
        raise ModelError(
            f"{at_line(section.lines.get(key, section.line))}{key!r} is absent or damaged"
        )
    return value


class _Names:
    """Hands out names, adding a number to one that is taken."""

    def __init__(self, pattern: str, *taken: str) -> None:
        self.pattern = pattern
        self.uses = Counter(taken)

    def fresh(self, name: str) -> str:
        unique = name
        while self.uses[unique]:
            self.uses[name] += 1
            unique = self.pattern.format(name, self.uses[name])
        self.uses[unique] += 1
        return unique


def _payoffs(edge: Section) -> list[str]:
    given = edge.get("payoff")
    texts = [*(given if isinstance(given, list) else [given]), None, None][:2]
    if not isinstance(texts[0], str | None):
        raise ModelError(f"{at_line(edge.line)}'payoff' is damaged")
    return [text if text and isinstance(text, str) else "0" for text in texts]


def _criteria(data: Section, root: object) -> list[str]:
    """The names of the two criteria, if any edge has a second."""
    seen: set[int] = set()

    def edges(edge: Section) -> list[Section]:
        node = edge.get("childNode")
        listed = (
            node.get("childEdges") if isinstance(node, Section) and id(node) not in seen else []
        )
        seen.add(id(node))
        return [e for e in listed if isinstance(e, Section)] if isinstance(listed, list) else []

    (start := Section(0))["childNode"] = root
    if all(_payoffs(edge)[1] == "0" for edge in walk(start, edges)):
        return []
    given = data.get("payoffNames")
    names = (
        [name for name in given if name and isinstance(name, str)]
        if isinstance(given, list)
        else []
    )
    return names if len(set(names)) == len(names) == 2 else ["payoff 1", "payoff 2"]


def silver_model(document: Section) -> Model:
    data = _get(document, "data", Section, document)
    trees = _get(data, "trees", list)
    if not trees:
        raise ModelError("the SilverDecisions file has no tree")
    if len(trees) > 1:
        raise ModelError(f"the SilverDecisions file has {len(trees)} trees. Save one on its own")
    parameters: dict[str, str] = {}
    variables = _Names("{}_{}", REST)
    titles = _Names("{} ({})")
    uncertainties: dict[Any, str] = {}
    seen: set[int] = set()

    def enter(section: Any, scope: Any, above: Any) -> _Place:
        """Turn a node's assignments into parameters, with names that no other has."""
        code = _get(section, "code", str, "")
        if id(section) in seen:
            raise ModelError(f"{at_line(section.line)}a SilverDecisions file cannot use aliases")
        seen.add(id(section))
        for line in filter(str.strip, re.split(r"[\n;]", re.sub(r"#.*", "", code))):
            found = _ASSIGNMENT.fullmatch(line)
            if not found:
                raise ModelError(
                    f"{at_line(section.lines['code'])}{short(line)} is not an assignment"
                )
            name, value = found.groups()
            if _DRAW.search(value):
                value = _get(_get(section, "expressionScope", Section), name, str)
            unique = variables.fresh(name)
            parameters[unique] = renamed(value.strip(), scope)
            scope = scope.set(name, unique)
        return section, scope, above

    def below(place: _Place) -> Iterator[_Place]:
        section, scope, above = place
        further = above.set(_get(section, "name", str, ""), True)
        for edge in _get(section, "childEdges", list, []):
            yield enter(_get(edge, "childNode", Section), scope, further)

    def combine(place: _Place, children: tuple[ModelNode, ...]) -> ModelNode:
        section, scope, above = place
        kind = _get(section, "type", str)
        name = _get(section, "name", str, "")
        if kind == "terminal" and not children:
            return Outcome()
        if kind not in ("decision", "chance"):
            raise ModelError(
                f"{at_line(section.line)}{short(kind)} is no type of node with branches"
            )
        labels = _Names("{} ({})")
        branches = []
        for number, (edge, then) in enumerate(
            zip(section.get("childEdges") or (), children, strict=True), 1
        ):
            figures = [renamed(text, scope) for text in _payoffs(edge)]
            share = _get(edge, "probability", str).strip() if kind == "chance" else None
            branches.append(
                Branch(
                    labels.fresh(_get(edge, "name", str, "") or str(number)),
                    then,
                    probability=REST if share == "#" else share and renamed(share, scope),
                    amount=dict(zip(criteria, figures, strict=False)) if criteria else figures[0],
                )
            )
        if kind == "decision":
            return Decision(name, branches)
        # A name there is only a label. Nodes are one uncertainty if they agree and are not nested.
        key = (name, id(section) if name in above else [(b.name, b.probability) for b in branches])
        if name and str(key) not in uncertainties:
            uncertainties[str(key)] = titles.fresh(name)
        return Chance(uncertainties.get(str(key), ""), branches)

    criteria = _criteria(data, trees[0])
    root = fold(combine, enter(trees[0], enter(data, pmap(), None)[1], pmap()), below)
    goal, criterion = _RULES.get(_get(document, "rule", str, ""), ("max", "expected"))
    return Model(
        root,
        parameters,
        name=_get(document, "title", str, ""),
        goal=goal,
        criterion=criterion,
        payoffs=zip(criteria, (1, 0), strict=False),
    )
