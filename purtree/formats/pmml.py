"""Rules as PMML 4.4: a tree of depth one, whose first matching node answers."""

import math
import re
import xml.etree.ElementTree as ET
from collections.abc import Mapping, Sequence

from purtree.base.checks import short, unused
from purtree.base.errors import ModelError
from purtree.base.phrases import NOT_XML
from purtree.base.values import as_datetime, as_text
from purtree.core.data.schema import Feature
from purtree.core.expected.solve import RuleSource
from purtree.core.rules.fingerprint import fingerprint
from purtree.core.rules.model import class_shares, gives_rates, to_rules
from purtree.core.rules.records import RuleList, per_condition
from purtree.core.tree.algebra import complement
from purtree.core.tree.conditions import Condition, Interval, OneOf, comparisons, excluded
from purtree.core.tree.stats import counts_of
from purtree.formats.stored_values import StoredColumn, export_notes

_TYPES = {bool: "boolean", int: "integer", float: "double", str: "string"}
_OPERATORS = {">": "greaterThan", ">=": "greaterOrEqual", "<": "lessThan", "<=": "lessOrEqual"}
_PLAIN = re.compile(r"[\w.+<>=/-]+")  # Evaluators differ on other text inside an array.


def _element(tag: str, *children: ET.Element, **attributes: object) -> ET.Element:
    texts = {key: as_text(value) for key, value in attributes.items()}
    for text in filter(NOT_XML.search, texts.values()):
        raise ModelError(f"PMML cannot hold the name or value {short(text)}.")
    element = ET.Element(tag, texts)
    element.extend(children)
    return element


def _compound(operator: str, parts: Sequence[ET.Element]) -> ET.Element:
    if len(parts) == 1:
        return parts[0]
    return _element("CompoundPredicate", *parts, booleanOperator=operator)


def _predicate(condition: Condition, feature: Feature) -> ET.Element:
    def simple(operator: str, **value: object) -> ET.Element:
        return _element("SimplePredicate", field=feature.name, operator=operator, **value)

    def bound(number: float) -> object:
        if feature.kind == "timestamp":
            return as_datetime(number).isoformat()
        return feature.decode(number) if feature.is_temporal else number

    options = []
    if isinstance(condition, Interval):
        bounds = [
            simple(_OPERATORS[sign], value=bound(end)) for sign, end in comparisons(condition)
        ]
        options = [_compound("and", bounds or [simple("isNotMissing")])]
    elif feature.is_discrete and condition.missing and _data_type(feature) == "double":
        allowed = condition if isinstance(condition, OneOf) else OneOf(feature.name, ())
        others = [simple("notEqual", value=value) for value in excluded(allowed, feature)]
        options = [_compound("and", others or [simple("isNotMissing")])]
    elif isinstance(condition, OneOf):
        values = condition.values
        if len(values) > 1 and all(isinstance(v, str) and _PLAIN.fullmatch(v) for v in values):
            array = _element("Array", n=len(values), type="string")
            array.text = " ".join(map(str, values))
            options = [
                _element("SimpleSetPredicate", array, field=feature.name, booleanOperator="isIn")
            ]
        else:
            options = [simple("equal", value=value) for value in values]
    if condition.missing:
        options = [simple("isMissing"), *options]
    return _compound("or", options)


def _stored_predicate(condition: Condition, column: StoredColumn) -> ET.Element:
    def any_of(parts: Sequence[Condition]) -> ET.Element:
        return _compound("or", [_predicate(part, column.feature) for part in parts])

    main, also, but_not = column.condition(condition)
    others = (any_of(complement(point, column.feature)) for point in but_not)
    return _compound("and", [any_of([main, *also]), *others])


def _data_type(feature: Feature) -> str:
    """An integer has 32 bits in PMML's evaluators, and a double is exact to 53."""
    if not feature.is_discrete:
        return {"date": "date", "timestamp": "dateTime", "time": "time"}.get(feature.kind, "double")
    largest = max((abs(c) for c in feature.categories if type(c) is int), default=0)
    if largest >= 1 << 31:
        return "double" if largest < 1 << 53 else "string"
    return _TYPES[type(feature.categories[0]) if feature.categories else str]


def _is_listed(feature: Feature) -> bool:
    """Evaluators disagree on lists of doubles, so such codes are compared as numbers."""
    return feature.is_discrete and _data_type(feature) != "double"


def _field(feature: Feature, *, listed: bool) -> ET.Element:
    return _element(
        "DataField",
        *(_element("Value", value=value) for value in feature.categories if listed),
        name=feature.name,
        optype="categorical" if listed else "continuous",
        dataType=_data_type(feature),
    )


def _by_rule(rules: RuleList) -> dict[str, dict[int, object]]:
    """The outputs that a node cannot hold: its name, and the rates beside an action."""
    found: dict[str, dict[int, object]] = {}
    if rules.is_named:
        found["name"] = {rule.number: rule.name for rule in rules if rule.name is not None}
    if rules.action and gives_rates(rules):
        columns = class_shares(rules, "to_pmml").T.tolist()
        for label, rates in zip(rules.schema.classes, columns, strict=True):
            numbers = (rule.number for rule in rules)
            found[f"probability_{as_text(label)}"] = dict(zip(numbers, rates, strict=True))
    return found


def _lookup(field: str, kind: str, values: Mapping[int, object]) -> ET.Element:
    def cell(tag: str, value: object) -> ET.Element:
        element = ET.Element(tag)
        element.text = _element(tag, text=value).attrib["text"]
        return element

    rows = (_element("row", cell("input", n), cell("output", value)) for n, value in values.items())
    pair = _element("FieldColumnPair", field=field, column="input")
    table = _element("InlineTable", *rows)
    return _element("MapValues", pair, table, outputColumn="output", dataType=kind)


def _outputs(rules: RuleList) -> ET.Element:
    target = rules.answer

    def output(name: str, feature: str, kind: str, **more: object) -> ET.Element:
        optype = "continuous" if kind == "double" else "categorical"
        name = unused(name, [*rules.tested, target.name])
        return _element(
            "OutputField", name=name, optype=optype, dataType=kind, feature=feature, **more
        )

    fields = [output(f"predicted_{target.name}", "predictedValue", _data_type(target))]
    if gives_rates(rules) and not rules.action:
        fields.append(output("probability", "probability", "double"))
        fields += [
            output(f"probability_{as_text(label)}", "probability", "double", value=label)
            for label in rules.schema.classes
        ]
    fields.append(node := output("node_id", "entityId", "string"))
    for name, values in _by_rule(rules).items():
        kind = "string" if name == "name" else "double"
        fields.append(output(name, "transformedValue", kind))
        fields[-1].append(_lookup(node.attrib["name"], kind, values))
    return _element("Output", *fields)


def _distributions(rules: RuleList) -> dict[int, list[ET.Element]]:
    """For each rule, by its identity, the rows and the probability of each class."""
    shares = (
        class_shares(rules, "to_pmml").tolist() if gives_rates(rules) and not rules.action else []
    )
    return {
        id(rule): [
            _element("ScoreDistribution", value=label, recordCount=count, probability=share)
            for label, count, share in zip(
                rules.schema.classes, counts_of(rule.stats), own, strict=True
            )
        ]
        for rule, own in zip(rules, shares, strict=False)
    }


def to_pmml(rules: RuleSource) -> str:
    """A PMML document with one node for each rule. Unknown categories count as missing.

    Its outputs are predicted_TARGET, the rule's number as node_id, probability_CLASS and any name.
    """
    listed = to_rules(rules)
    target = listed.answer
    columns = {name: StoredColumn(feature) for name, feature in listed.tested.items()}
    features = [column.feature for column in columns.values()]
    predicate = per_condition(listed, lambda c, _: _stored_predicate(c, columns[c.feature]))
    distributions = _distributions(listed)
    nodes = [
        _element(
            "Node",
            _compound("and", list(map(predicate, rule.conditions)) or [_element("True")]),
            *distributions.get(id(rule), ()),
            id=rule.number,
            score=rule.conclusion,
            **({} if math.isnan(rule.support) else {"recordCount": rule.support}),
        )
        for rule in listed.by_priority("to_pmml")
    ]
    invalid = {True: "asMissing", False: "returnInvalid"}
    inputs = [
        _element("MiningField", name=f.name, invalidValueTreatment=invalid[_is_listed(f)])
        for f in features
    ]
    goal = _element("MiningField", name=target.name, usageType="target")
    notes = export_notes(listed)
    if zoned := [repr(feature.name) for feature in features if feature.notation.zoned]:
        notes.append(f"PMML's times have no zone, so first convert to UTC: {', '.join(zoned)}.")
    about = {"description": " ".join(notes)} if notes else {}
    document = _element(
        "PMML",
        _element("Header", _element("Application", name="purtree"), **about),
        _element(
            "DataDictionary",
            *(_field(f, listed=_is_listed(f)) for f in features),
            _field(target, listed=target.is_discrete),
        ),
        _element(
            "TreeModel",
            _element("MiningSchema", *inputs, goal),
            _outputs(listed),
            _element("Node", _element("True"), *nodes, id=0),
            modelName=f"purtree model {fingerprint(listed)}",
            functionName="classification" if target.is_discrete else "regression",
            missingValueStrategy="none",
        ),
        xmlns="http://www.dmg.org/PMML-4_4",
        version="4.4",
    )
    ET.indent(document)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ET.tostring(document, "unicode")}\n'
