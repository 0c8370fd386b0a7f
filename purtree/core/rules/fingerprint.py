"""A hash that tells whether a page, a query and a program came from the same rules."""

import hashlib
import json
from collections.abc import Callable

from toolz import dissoc, valfilter

from purtree.core.data.schema import Feature
from purtree.core.rules.model import class_shares, has_shares
from purtree.core.rules.records import RuleList, per_condition
from purtree.core.tree.algebra import union
from purtree.core.tree.conditions import Condition, Interval, OneOf, comparisons


def fingerprint(rules: RuleList) -> str:
    """Half a SHA-256 of what decides outputs: the rules, their rates, the event and the reading."""

    def spelled(condition: Condition, feature: Feature) -> str:
        if isinstance(condition, Interval):  # The commonest, so it is spared JSON.
            bounds = [sign + float(bound).hex() for sign, bound in comparisons(condition)]
            return f"{condition.feature!a}{''.join(bounds)} {bool(condition.missing)}"
        if isinstance(condition, OneOf):
            condition = union([condition], feature)
        return json.dumps(condition_json(condition, float))

    spell = per_condition(rules, spelled)
    columns = [[f.name, f.kind, f.categories] for f in (*rules.tested.values(), rules.answer)]
    shares = class_shares(rules, "A hash").round(12).tolist() if has_shares(rules) else None
    body = "\n".join(
        f"{rule.number} {' '.join(sorted(map(spell, rule.conditions)))} {rule.conclusion!a}"
        for rule in rules
    )
    # A file's cells have no width, so that of the training numbers is left out.
    readings = {name: dissoc(dict(own), "widened") for name, own in rules.readings.items()}
    further = {
        "event": rules.schema.event,
        "reading": valfilter(bool, readings) or None,
        "outcome": rules.schema.classes if rules.action and shares else None,
        "names": [rule.name for rule in rules] if rules.is_named else None,
    }
    given = [[key, value] for key, value in further.items() if value is not None]
    head = json.dumps([rules.match, columns, shares, *given])
    return hashlib.sha256(f"{head}\n{body}".encode()).hexdigest()[:32]


def condition_json(condition: Condition, bound: Callable[[float], object]) -> dict[str, object]:
    record: dict[str, object] = {"feature": condition.feature}
    if isinstance(condition, OneOf):
        record["in"] = condition.values
    elif isinstance(condition, Interval):
        record["range"] = {sign: bound(end) for sign, end in comparisons(condition)}
    return {**record, "missing": condition.missing}
