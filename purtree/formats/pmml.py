"""Rules as PMML 4.4: a tree of depth one, whose first matching node answers."""

import math
import re
import xml.etree.ElementTree as ET
from collections.abc import Iterable, Mapping, Sequence

from attrs import evolve
from toolz import concat, unique

from purtree.base.checks import short, unused
from purtree.base.errors import ModelError, OptionError
from purtree.base.phrases import NOT_XML
from purtree.base.remedies import remedy
from purtree.base.values import Value, as_datetime, as_text
from purtree.core.data.schema import Feature
from purtree.core.data.spellings import Form, without_zeros
from purtree.core.expected.solve import RuleSource
from purtree.core.rules.fingerprint import fingerprint
from purtree.core.rules.model import class_shares, gives_rates, to_rules
from purtree.core.rules.records import RuleList, per_condition
from purtree.core.tree.conditions import Condition, Interval, comparisons
from purtree.core.tree.stats import counts_of
from purtree.formats.stored_values import (
    as_prepared,
    export_notes,
    has_codes,
    is_text,
    stored,
)

_TYPES = {bool: "boolean", int: "integer", float: "double", str: "string"}
_OPERATORS = {">": "greaterThan", ">=": "greaterOrEqual", "<": "lessThan", "<=": "lessOrEqual"}
_CONTROLS = "".join(map(chr, range(33)))
_MISSING = ["?", "NA", "N/A", "n/a", "NULL", "null", "None", r"\N"]
_PLAIN = re.compile(r"[\w.+<>=/-]+")  # Evaluators differ on other text inside an array.


def _text(value: object) -> str:
    if NOT_XML.search(text := as_text(value)):
        raise ModelError(f"PMML cannot hold the name or value {short(text)}.")
    return text


def _element(tag: str, *children: ET.Element, **attributes: object) -> ET.Element:
    element = ET.Element(tag, {key: _text(value) for key, value in attributes.items()})
    element.extend(children)
    return element


def _holding(tag: str, value: object, **attributes: object) -> ET.Element:
    element = _element(tag, **attributes)
    element.text = _text(value)
    return element


def _compound(operator: str, parts: Sequence[ET.Element]) -> ET.Element:
    if len(parts) == 1:
        return parts[0]
    return _element("CompoundPredicate", *parts, booleanOperator=operator)


def _simple(field: str, operator: str, **value: object) -> ET.Element:
    return _element("SimplePredicate", field=field, operator=operator, **value)


def _keys(cell: str, form: Form, *, has_codes: bool) -> list[str]:
    """What evaluators make of a cell, which differ in the blanks that they trim."""
    texts = [cell.strip(blanks) for blanks in (" ", _CONTROLS, None)] if form.trims else [cell]
    texts = [text.lower() if form.folds else text for text in texts]
    return [without_zeros(text) if form.cuts_zeros and has_codes else text for text in texts]


def _apply(function: str, *arguments: ET.Element | str) -> ET.Element:
    parts = (
        _holding("Constant", own, dataType="string") if isinstance(own, str) else own
        for own in arguments
    )
    return _element("Apply", *parts, function=function)


def _compared(feature: Feature, name: str) -> ET.Element:
    """A field with a column's text in the form in which its spellings are compared."""
    spellings = feature.spellings
    is_coded = has_codes(feature)

    def formed(form: Form) -> ET.Element:
        text = _element("FieldRef", field=feature.name)
        text = _apply("trimBlanks", text) if form.trims else text
        text = _apply("lowercase", text) if form.folds else text
        is_cut = form.cuts_zeros and is_coded
        return _apply("replace", text, r"\.0+$|(\..*[^0])0+$", "$1") if is_cut else text

    text = formed(spellings.usual)
    if apart := list(filter(spellings.is_apart, spellings.cells)):
        keys = unique(concat(_keys(cell, spellings.usual, has_codes=is_coded) for cell in apart))
        is_apart = _apply("isIn", formed(spellings.usual), *keys)
        text = _apply("if", is_apart, formed(spellings.strict), text)
    is_there = _apply("isNotMissing", _element("FieldRef", field=feature.name))
    text = _apply("if", is_there, text)
    return _element("DerivedField", text, name=name, optype="categorical", dataType="string")


def _among(field: str, values: Sequence[Value], *, is_negated: bool) -> list[ET.Element]:
    """Predicates, of which one holds for a known value that is among these, or that is not."""
    if len(values) > 1 and all(isinstance(v, str) and _PLAIN.fullmatch(v) for v in values):
        array = _holding("Array", " ".join(map(str, values)), n=len(values), type="string")
        operator = "isNotIn" if is_negated else "isIn"
        return [_element("SimpleSetPredicate", array, field=field, booleanOperator=operator)]
    if not is_negated:
        return [_simple(field, "equal", value=value) for value in values]
    others = [_simple(field, "notEqual", value=value) for value in values]
    return [_compound("and", others or [_simple(field, "isNotMissing")])]


def _predicate(condition: Condition, feature: Feature, field: str) -> ET.Element:
    def bound(number: float) -> object:
        if feature.kind == "timestamp":
            return as_datetime(number).isoformat()
        return feature.decode(number) if feature.is_temporal else number

    null, cells, also, but_not = stored(condition, feature)
    options = [_simple(field, "equal", value=bound(point)) for point in also]
    if _is_string(feature):
        form_of = feature.spellings.form_of
        is_coded = has_codes(feature)
        keys = unique(concat(_keys(cell, form_of(cell), has_codes=is_coded) for cell in cells))
        options = _among(field, list(keys), is_negated=condition.missing)
    elif feature.is_discrete:
        codes = [feature.decode(feature.read(cell)) for cell in cells]
        options = _among(field, codes, is_negated=condition.missing)
    elif isinstance(condition, Interval):
        bounds = [
            _simple(field, _OPERATORS[s], value=bound(end)) for s, end in comparisons(condition)
        ]
        bounds += [_simple(field, "notEqual", value=bound(point)) for point in but_not]
        options.insert(0, _compound("and", bounds or [_simple(field, "isNotMissing")]))
    options = [_simple(field, "isMissing"), *options] if null else options
    return _compound("or", options or [_element("False")])


def _is_string(feature: Feature) -> bool:
    return is_text(feature) or _data_type(feature) == "string"


def _data_type(feature: Feature) -> str:
    """An integer has 32 bits in PMML's evaluators, and a double is exact to 53."""
    if not feature.is_discrete:
        return {"date": "date", "timestamp": "dateTime", "time": "time"}.get(feature.kind, "double")
    largest = max((abs(c) for c in feature.categories if type(c) is int), default=0)
    if largest >= 1 << 31:
        return "double" if largest < 1 << 53 else "string"
    return _TYPES[type(feature.categories[0]) if feature.categories else str]


def _field(feature: Feature, kind: str, values: Iterable[ET.Element]) -> ET.Element:
    optype = "categorical" if feature.is_discrete else "continuous"
    return _element("DataField", *values, name=feature.name, optype=optype, dataType=kind)


def _input(feature: Feature) -> ET.Element:
    """No categories are listed, since an unknown one is told from a missing value."""
    if _is_string(feature):
        return _field(feature, "string", ())
    words = [old for old, new in feature.replaced.items() if isinstance(old, str) and new != new]
    words += [] if feature.complete else _MISSING
    absent = (_element("Value", value=word, property="missing") for word in unique(words) if word)
    numbers = evolve(feature, kind="numeric", categories=()) if feature.is_discrete else feature
    return _field(numbers, _data_type(numbers), absent)


def _require_plain(features: Iterable[Feature]) -> None:
    if looks := [f"{f.name!r} as {f.notation.sample!r}" for f in features if f.notation.sample]:
        raise OptionError(
            f"Training had {', '.join(looks)}, which PMML cannot read. If the evaluator gets plain "
            f"numbers, and times in UTC, say so with {remedy('raw', False)}."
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
    rows = (_element("row", _holding("input", n), _holding("output", v)) for n, v in values.items())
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


def to_pmml(rules: RuleSource, *, raw: bool = True) -> str:
    """A PMML document with one node for each rule. Unknown categories count as missing.

    Its outputs are predicted_TARGET, the rule's number as node_id, probability_CLASS and any name.
    `raw` is as for `to_sql`.

    >>> import purtree as pt
    >>> print(pt.export.to_pmml(pt.id3(pt.examples.weather())))
    <?xml ...<TreeModel ...field="Outlook"...</PMML>
    """
    listed = to_rules(rules)
    target = listed.answer
    features = {name: f if raw else as_prepared(f) for name, f in listed.tested.items()}
    if raw:
        _require_plain(features.values())
    taken = [*features, target.name]
    derived = {
        name: unused(f"{name} as compared", taken) for name, f in features.items() if _is_string(f)
    }
    predicate = per_condition(
        listed, lambda c, _: _predicate(c, features[c.feature], derived.get(c.feature, c.feature))
    )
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
    inputs = [_element("MiningField", name=name) for name in features]
    forms = [_compared(features[name], own) for name, own in derived.items()]
    goal = _element("MiningField", name=target.name, usageType="target")
    notes = export_notes(features.values())
    if zoned := [repr(feature.name) for feature in features.values() if feature.notation.zoned]:
        notes.append(f"PMML's times have no zone, so first convert to UTC: {', '.join(zoned)}.")
    about = {"description": " ".join(notes)} if notes else {}
    document = _element(
        "PMML",
        _element("Header", _element("Application", name="purtree"), **about),
        _element(
            "DataDictionary",
            *map(_input, features.values()),
            _field(
                target, _data_type(target), (_element("Value", value=c) for c in target.categories)
            ),
        ),
        _element(
            "TreeModel",
            _element("MiningSchema", *inputs, goal),
            _outputs(listed),
            *([_element("LocalTransformations", *forms)] if forms else []),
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
