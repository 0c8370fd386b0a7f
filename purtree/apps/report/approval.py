"""What a committee is told of a model besides its rules, as blocks of a document."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from purtree.apps.judge.rated import event_text
from purtree.apps.judge.segments import Segment, Segments
from purtree.base.blocks import Block, Grid, Heading
from purtree.base.phrases import amount, percent, shown
from purtree.base.values import Value, as_text, ratio
from purtree.core.constraints.base import Demand
from purtree.core.constraints.kinds import constraints_of
from purtree.core.data.schema import event_code
from purtree.core.rules.extract import rule_numbers
from purtree.core.rules.fingerprint import fingerprint
from purtree.core.rules.model import has_classes, to_rules
from purtree.core.rules.plain import as_flag, grouped
from purtree.core.rules.records import RuleList
from purtree.core.rules.text import conclusion_writer
from purtree.core.tree.conditions import Condition, predicate
from purtree.core.tree.phrases import path_text, weights_note
from purtree.core.tree.policy import last_change
from purtree.core.tree.record import Step, Tree

_NAMED = 8  # Rules in a sentence.


def _numbers(found: Sequence[Segment]) -> str:
    numbers = ", ".join(f"#{s.rule.number}" for s in found[:_NAMED])
    return f"{numbers}, …" if found[_NAMED:] else numbers


def rate_answer(found: Segments, say: Mapping[str, str]) -> list[str]:
    """What the segments that the model puts above the average hold, if it puts any there."""
    rows, events = sum(s.rows for s in found), sum(s.events for s in found)
    rates = [s.rate if math.isnan(s.predicted) else s.predicted for s in found]
    mean = sum(rate * s.share for rate, s in zip(rates, found, strict=True) if s.rows)
    top = [s for rate, s in zip(rates, found, strict=True) if rate > mean * (1 + 1e-9) and s.rows]
    size, caught = sum(s.rows for s in top), sum(s.events for s in top)
    sentence = say["answer rates"].format(
        rules=_numbers(top),
        share=percent(size / rows),
        captured=percent(ratio(caught, events)),
        event=event_text(found.rules),
        rate=percent(ratio(caught, size)),
        rest=percent(ratio(events - caught, rows - size)),
    )
    return [sentence] if top and events else []


def mean_answer(found: Segments, say: Mapping[str, str]) -> list[str]:
    """Where rows that did not choose the rules bear out the model's means, and where not."""
    judged = [s for s in found if s.low is not None and not math.isnan(s.predicted)]
    if found.basis != "other rows" or len(judged) < 2:
        return []
    missed = [s for s in judged if not cast(float, s.low) <= s.predicted <= cast(float, s.high)]
    sentence = say["means missed" if missed else "means held"]
    return [sentence.format(n=len(judged), missed=len(missed), rules=_numbers(missed))]


def _demand_text(demand: Demand, tree: Tree, say: Mapping[str, str]) -> str:
    schema, event = tree.schema, ""
    if tree.classes and demand.key.startswith("monotone"):
        event = shown(tree.classes[event_code(schema, "monotone")])
    return say.get(demand.key, f"{demand.key} {{name}} {{n}}").format(
        name=shown(demand.column),
        n=grouped(as_text(demand.amount)),
        target=shown(schema.target.heading),
        event=event,
    )


def constraint_blocks(model: Tree | RuleList, say: Mapping[str, str]) -> list[Block]:
    heading = Heading(say["constraints"])
    if not isinstance(model, Tree):
        return [heading, say["list constraints"]]
    if not (constraints := constraints_of(model)):
        return [heading, say["no constraints"]]
    status = {True: say["met"], False: say["unmet"], None: say["unchecked"]}
    rows = [
        [status[demand.met], _demand_text(demand, model, say)]
        for constraint in constraints
        for demand in constraint.demands(model)
    ]
    if not rows:
        return [heading, say["idle constraints"]]
    limits = model.constraints
    is_shared = model.fractional and (model.layout.rows % 1).any()
    notes = {
        "directions known": limits.monotone,
        "rates not actions": limits.monotone and model.actions,
        "sizes shared": is_shared and (limits.min_share or limits.min_events),
    }
    table = Grid([say["status"], say["constraint"]], rows, "<<")
    return [heading, table, *(say[key] for key, applies in notes.items() if applies)]


def payoff_text(
    classes: Sequence[Value], gains: Sequence[float], column: object, say: Mapping[str, str]
) -> str:
    """What a taken row of each class gains, or each unit of its amount in a `column`."""
    each = (
        say["payoff of"].format(gain=as_text(gain), label=shown(label))
        for label, gain in zip(classes, gains, strict=False)
    )
    form = say["payoffs by amount" if column else "payoffs by row"]
    return form.format(gains=say["comma"].join(each), name=shown(column))


def _cut_off_terms(
    tree: Tree, step: Step, later: Sequence[Step], say: Mapping[str, str]
) -> Iterator[str]:
    """What a cut-off was chosen by."""
    for name, value in step.settings:
        if name == "payoffs" and isinstance(value, tuple):
            yield payoff_text(tree.classes, value, dict(step.settings).get("amount"), say)
        elif form := say.get(f"cut_off {name}"):
            yield form.format(f"{amount(100 * value, 4)}%" if isinstance(value, float) else "")
    if last_change(later):
        yield say["edited after cut_off"]


def title_blocks(rules: RuleList, say: Mapping[str, str]) -> list[Block]:
    """The exact rules have the columns' names, and the rest of a report their titles."""
    columns = [*rules.tested.values(), rules.schema.target]
    rows = [[shown(column.name), shown(column.title)] for column in columns if column.title]
    return [Grid([say["column"], say["column title"]], rows, "<<")] if rows else []


def cited_nodes(tree: Tree, say: Mapping[str, str]) -> list[Block]:
    """The rows at each node that an edit names, unless a later edit has replaced that node."""
    standing: dict[tuple[int, ...], bool] = {}
    for step in tree.history:
        path = dict(step.settings).get("path")
        if f"edit {step.name}" in say and isinstance(path, tuple):
            if step.name in ("prune_at", "split_at"):
                standing |= {own: False for own in standing if own[: len(path)] == path}
            standing[path] = True
    paths = set(map(tuple, tree.layout.paths)) if standing else set()

    def phrase(condition: Condition) -> str:
        feature = tree.tested[condition.feature]
        return predicate(as_flag(condition, feature), feature, say, shown(feature.heading))

    def described(path: tuple[int, ...]) -> str:
        if not standing[path] or path not in paths:
            return say["node gone"]
        return f" {say['and']} ".join(map(phrase, tree.site(path).conditions)) or say["all rows"]

    rows = [[path_text(path), described(path)] for path in sorted(standing)]
    return [Grid([say["node"], say["conditions"]], rows, "<<")] if rows else []


def _routing(settings: Mapping[str, object], place: str, say: Mapping[str, str]) -> list[str]:
    way = say.get(f"way {settings['to']}", say["way branch"]).format(settings["to"])
    form = say["edit route_missing" if "path" in settings else "routed everywhere"]
    uncounted = [say["routed uncounted"]] if settings.get("uncounted") else []
    return [form.format(path=place, to=way), *uncounted]


def _edits(tree: Tree, say: Mapping[str, str]) -> Iterator[str]:
    layout, target = tree.layout, tree.schema.target
    for index, number in rule_numbers(tree).items():
        if index in layout.overrides:
            write = shown if tree.classes else conclusion_writer(tree.rule_list)
            own = write(target.decode(layout.own_labels[index]))
            given = shown(target.decode(layout.labels[index]))
            yield say["overridden"].format(n=number, given=given, own=own)
    for position, step in enumerate(tree.history, 1):
        if form := say.get(f"edit {step.name}"):
            settings = dict(step.settings)
            path = settings.get("path")
            place = path_text(path if isinstance(path, tuple) else ())
            sentences = [form.format(path=place, to=shown(settings.get("to")))]
            if step.name == "route_missing":
                sentences = _routing(settings, place, say)
            if step.name == "cut_off":
                sentences += _cut_off_terms(tree, step, tree.history[position:], say)
            yield say["space"].join(sentences)
            if settings.get("other_rows"):
                yield say["other rows"].format(path=place)


def override_blocks(model: Tree | RuleList, say: Mapping[str, str]) -> list[Block]:
    has_actions = to_rules(model).concludes == "action"
    heading = Heading(say["actions and edits" if has_actions else "overrides"])
    if isinstance(model, Tree):
        return [
            heading,
            *(list(_edits(model, say)) or [say["no edits"]]),
            *cited_nodes(model, say),
        ]
    return [heading, say["by hand" if model.origin == "written" else "list edits"]]


def cost_blocks(rules: RuleList, say: Mapping[str, str]) -> list[Block]:
    if not has_classes(rules):
        return []
    rows = [[shown(a), shown(b), amount(cost, 4)] for (a, b), cost in rules.costs.items()]
    table = Grid([say["actual"], say["predicted"], say["price"]], sorted(rows), "<<>")
    prices: list[Block] = [table, say["other costs"]] if rows else []
    prices += weights_note(rules.schema.classes, rules.class_weight, "weighted", say)
    return [Heading(say["costs"]), *(prices or [say["equal costs"]])]


def signature_blocks(rules: RuleList, say: Mapping[str, str]) -> list[Block]:
    blank = "_" * 14
    rows = [[say[role], blank, blank] for role in ("prepared by", "approved by")]
    table = Grid(["", say["signature"], say["date"]], rows, "<<<")
    return [Heading(say["sign off"]), say["hash"].format(hash=fingerprint(rules)), table]
