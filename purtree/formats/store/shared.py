"""What the files of trees and of rule lists share: the JSON envelope, columns, costs and counts."""

import json
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, TypeVar, get_args

from attrs import asdict, evolve, fields_dict

from purtree.base.checks import one_of, short
from purtree.base.encodings import decode
from purtree.base.errors import ModelError, PurtreeError
from purtree.base.files import FilePath, read_bytes, write_atomically
from purtree.base.frozen import FrozenDict
from purtree.base.limits import MAX_CLASSES
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature, Kind, Schema, with_event
from purtree.core.data.training import Profile, Sampling, Weighting
from purtree.core.tree.costs import Costs, checked_costs
from purtree.core.tree.stats import Moments, Stats, missing_of, noted, unit_of
from purtree.formats.tables.options import Reading

MAX_BYTES = 256 << 20
M = TypeVar("M")
_FACTS = ("complete", "whole")  # Of a column in training.


def json_lines(document: Mapping[str, object]) -> str:
    """JSON with a line for each key, and for each item of an iterator."""
    dump = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def written(value: object) -> str:
        if not isinstance(value, Iterator):
            return dump(value)
        return "[" + ",".join(f"\n  {dump(item)}" for item in value) + "\n ]"

    return "{\n" + ",\n".join(f' "{k}": {written(v)}' for k, v in document.items()) + "\n}\n"


def write_document(path: FilePath, document: Mapping[str, object]) -> None:
    content = json_lines(document).encode(errors="backslashreplace")
    if len(content) > MAX_BYTES:
        raise ModelError(f"The model would pass the limit of {MAX_BYTES >> 20} MiB. Prune it.")
    write_atomically(path, content)


def read_document(
    path: FilePath, formats: Mapping[str, tuple[int, Callable[[dict[str, Any]], M]]]
) -> M:
    """`formats` has the newest version and the reader of each."""
    content = read_bytes(path, ModelError, MAX_BYTES)
    try:
        document = json.loads(decode(content, "utf-8", path, ModelError))
    except (ValueError, RecursionError) as cause:
        fault = "it is not UTF-8 text" if isinstance(cause, ModelError) else cause
        raise ModelError(f"{path} is not a model file, or is damaged: {fault}.") from cause
    if not isinstance(document, dict) or document.get("format") not in list(formats):
        raise ModelError(f'{path} is not a model file: it lacks "format": "{next(iter(formats))}".')
    newest, read = formats[document["format"]]
    if document.get("version") not in range(1, newest + 1) or document["version"] is True:
        raise ModelError(
            f"{path} has format version {short(document.get('version'))}, and this purtree reads "
            f"versions 1 to {newest}. A newer purtree may read it."
        )
    try:
        return read(document)
    except (PurtreeError, RecursionError) as cause:
        raise ModelError(f"{path} is a damaged model file: {cause}") from cause


def feature_json(feature: Feature) -> dict[str, Any]:
    categories = {"categories": feature.categories} if feature.is_discrete else {}
    notation = asdict(feature.notation, filter=lambda _, value: bool(value))
    written = {"notation": notation} if notation else {}
    facts = {fact: True for fact in _FACTS if getattr(feature, fact)}
    return {"name": feature.name, "kind": feature.kind, **categories, **written, **facts}


def stats_json(stats: Stats) -> dict[str, Any]:
    if isinstance(stats, Moments):
        return {"weight": stats.weight, "mean": stats.mean, "variance": stats.variance}
    return {"counts": stats}


def notes_json(stats: Stats | None) -> dict[str, object]:
    notes = {"unit": unit_of(stats), "missing_rows": missing_of(stats)}
    return {key: note for key, note in notes.items() if note}


def read_notes(record: dict[str, Any], stats: Stats) -> Stats:
    unit = read_number(record["unit"]) if "unit" in record else None
    given = entry({"missing_rows": {}, **record}, "missing_rows", dict)
    missing = {name: read_number(count) for name, count in given.items()}
    if min([1 if unit is None else unit, *missing.values()]) <= 0:
        raise ModelError("a unit, and a count of missing rows, must be above 0.")
    return noted(stats, unit, missing)


def features_json(schema: Schema) -> Iterator[dict[str, Any]]:
    """The columns of a model file, with their profiles."""
    for feature in schema.features:
        profile = schema._profiles.get(feature.name)
        yield feature_json(feature) | ({"profile": asdict(profile)} if profile else {})


def training_json(schema: Schema) -> dict[str, Any]:
    sampling = asdict(schema.sampling, filter=lambda _, value: bool(value))
    return {"sampling": sampling} if sampling else {}


def _sampling(record: dict[str, Any]) -> Sampling:
    only_keys(record, fields_dict(Sampling))
    given = {key: entry(record, key, bool if key == "binding" else str) for key in record}
    one_of("weighting", given.get("weighting"), (None, *get_args(Weighting)))
    return Sampling(**given)


def _profile(record: dict[str, Any], feature: Feature) -> Profile:
    only_keys(record, fields_dict(Profile))
    marks, counts = read_numbers(record, "marks"), read_numbers(record, "counts")
    is_sound = len(counts) == len(marks) + 2 < 256 and min(counts) >= 0 and sum(counts) > 0
    is_known = not feature.is_discrete or all(m in range(len(feature.categories)) for m in marks)
    if not (is_sound and is_known and list(marks) == sorted(set(marks))):
        raise ModelError(f"the profile of {feature.name!r} does not suit it.")
    return Profile(marks, counts)


def costs_json(costs: Costs, schema: Schema) -> list[list[object]]:
    ordered = sorted(costs.items(), key=lambda item: [schema.target.codes[c] for c in item[0]])
    return [[*pair, cost] for pair, cost in ordered]


def entry(record: Any, key: str, *kinds: type) -> Any:
    if not isinstance(record, dict) or key not in record:
        raise ModelError(f'"{key}" is absent from {short(record)}.')
    if type(record[key]) not in kinds:
        raise ModelError(f'"{key}" cannot be {short(record[key])}.')
    return record[key]


def only_keys(record: dict[str, Any], keys: Collection[str]) -> None:
    for key in record:
        if key not in keys:
            raise ModelError(f"{short(key)} is not a known key.")


def read_number(value: Any) -> float:
    if type(value) not in (int, float) or not abs(value) <= 1.7976931348623157e308:
        raise ModelError(f"{short(value)} is not a finite number.")
    return float(value)


def read_numbers(record: Any, key: str) -> tuple[float, ...]:
    return tuple(map(read_number, entry(record, key, list)))


def read_feature(record: Any) -> Feature:
    name, kind = entry(record, "name", str), entry(record, "kind", str)
    if kind not in get_args(Kind):
        raise ModelError(f"{short(kind)} is no kind of column.")
    notation = (
        read_notation(entry(record, "notation", dict)) if "notation" in record else Notation()
    )
    facts = {fact: entry(record, fact, bool) for fact in _FACTS if fact in record}
    feature = Feature(name, kind, notation=notation, **facts)
    if not feature.is_discrete:
        return feature
    values = tuple(entry(record, "categories", list))
    types = set(map(type, values))
    sound = len(types) <= 1 and types <= {str, int, float, bool} and len(set(values)) == len(values)
    if not sound or (types == {float} and not all(map(math.isfinite, values))):
        raise ModelError(f"the categories of {name!r} must be distinct and of one type.")
    return evolve(feature, categories=values)


def _pairs(record: dict[str, Any], key: str) -> Any:
    pairs = entry({key: [], **record}, key, list)
    if not all(type(pair) is list and list(map(type, pair)) == [str, str] for pair in pairs):
        raise ModelError(f"each entry of {key} must be [cell, replacement].")
    return tuple(map(tuple, pairs))


def read_notation(record: dict[str, Any]) -> Notation:
    only_keys(record, fields_dict(Notation))
    words = entry({"missing_values": [], **record}, "missing_values", list)
    pairs = {key: _pairs(record, key) for key in ("recode", "labels")}
    unit = entry(record, "unit", str) if "unit" in record else None
    facts: Any = {key: entry(record, key, bool) for key in ("zoned", "trimmed") if key in record}
    options = {key: value for key, value in record.items() if key not in (*pairs, *facts, "unit")}
    checked = Reading(**options | {"missing_values": words})
    return checked.over(evolve(Notation(unit=unit, **facts), **pairs), "")


def read_stats(record: Any) -> Stats:
    if isinstance(record, dict) and "mean" in record:
        keys = ("weight", "mean", "variance")
        return Moments(*(read_number(entry(record, key, int, float)) for key in keys))
    return read_numbers(record, "counts")


def read_schema(document: dict[str, Any], key: str) -> Schema:
    """The features and the event, with the target that stands under this key."""
    target = read_feature(entry(document, key, dict))
    records = entry(document, "features", list)
    features = list(map(read_feature, records))
    profiles = {
        feature.name: _profile(entry(record, "profile", dict), feature)
        for feature, record in zip(features, records, strict=True)
        if "profile" in record
    }
    sampling = _sampling(entry({"sampling": {}, **document}, "sampling", dict))
    schema = Schema(features, target, sampling=sampling, profiles=FrozenDict(profiles))
    if len(schema.positions) != len(schema.features):
        raise ModelError("two features have one name.")
    if target.kind != "numeric" and not 0 < len(target.categories) <= MAX_CLASSES:
        raise ModelError(f"the target must be numeric or have 1 to {MAX_CLASSES} classes.")
    return with_event(schema, document.get("event"))


def read_costs(document: dict[str, Any], target: Feature) -> Costs:
    costs = entry(document, "costs", list)
    if not all(
        type(c) is list and len(c) == 3 and not {list, dict} & set(map(type, c)) for c in costs
    ):
        raise ModelError("each cost must be [actual, predicted, cost].")
    return checked_costs(target, {(actual, predicted): cost for actual, predicted, cost in costs})


def read_class_weight(document: dict[str, Any], target: Feature) -> tuple[float, ...] | None:
    if entry(document, "class_weight", list, type(None)) is None:
        return None
    factors = read_numbers(document, "class_weight")
    if len(factors) != len(target.categories) or min(factors, default=-1) < 0:
        raise ModelError("class_weight needs a weight of at least 0 for each class.")
    return factors
