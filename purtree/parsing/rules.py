"""From text to a whole rule list."""

from collections.abc import Mapping, Sequence
from itertools import islice

from attrs import evolve
from pyrsistent import pmap

from purtree import _checks
from purtree.data.dataset import Dataset
from purtree.data.schema import Feature, Schema
from purtree.engines.dataset import EngineDataset
from purtree.errors import ModelError, OptionError, warn
from purtree.models import RuleSource, labelled_schema, to_rules
from purtree.parsing.conclusions import conclusions_of
from purtree.parsing.conditions import condition_of
from purtree.parsing.grammar import Statement, statements
from purtree.rules.checking import idle_rules, regions_of, require_whole
from purtree.rules.counting import counted
from purtree.rules.records import Rule, RuleList
from purtree.rules.regions import Regions, joined_regions
from purtree.tree.conditions import Condition, intersect
from purtree.tree.record import Tree

MAX_CHARACTERS = 64 << 20
_NAMED = 10  # Rules that can never fire, in a warning.


def parse_rules(text: str, data: Dataset | EngineDataset | RuleSource) -> RuleList:
    """The rules in a text, as a model in which the first match wins.

    It reads what `to_text` writes in any language, and what a person types. A condition fails on
    a missing value unless † follows it. `data` is a dataset, on which the rules are counted, or a
    model, for its columns alone. Conclusions that are no class of the target are actions.

    >>> import purtree as pt
    >>> text = "IF Outlook = sunny AND Humidity > 75 THEN stay home\\nOTHERWISE go"
    >>> [(r.conclusion, r.stats) for r in pt.parse_rules(text, pt.examples.weather_numeric())]
    [('stay home', (3.0, 0.0)), ('go', (2.0, 9.0))]
    """
    if not isinstance(data, Dataset | EngineDataset | RuleSource):
        raise OptionError(f"parse_rules needs a dataset or a model, not {type(data).__name__}.")
    if isinstance(data, Dataset):
        return read_rules(text, data.schema, rows=data)
    if isinstance(data, EngineDataset):
        return read_rules(text, data.schema)
    model = data if isinstance(data, Tree) else to_rules(data)
    rules = read_rules(text, labelled_schema(model), model.schema.target)
    return rules if rules.outcome else rules._sound(costs=model.costs)


def read_rules(
    text: str, schema: Schema, answers: Feature | None = None, rows: Dataset | None = None
) -> RuleList:
    """`answers` are those that are known already, where they are not the target's."""
    _checks.instance("text", text, str, "To use a file, read it first.")
    if len(text) > MAX_CHARACTERS:
        raise ModelError(f"The rules are longer than the limit of {MAX_CHARACTERS:,} characters.")
    features = {feature.name: feature for feature in schema.features}
    found = statements(text, features, answers or schema.target)
    premises, (conclusions, actions) = _premises(found, schema), conclusions_of(found, schema)
    made = [
        Rule(n, *parts, 0.0) for n, parts in enumerate(zip(premises, conclusions, strict=True), 1)
    ]
    rules = RuleList(
        made,
        evolve(schema, target=actions or schema.target),
        pmap(),
        "last" if found[0].is_first else "first",
        "policy" if found[0].is_first else "written",
        outcome=schema.target if actions else None,
    )._sound()
    regions = regions_of(made, features)
    joined = joined_regions(regions.values(), features)
    require_whole(Regions(joined, features))
    if joined == [{}] and rules.match == "first":
        rules = rules._sound(match="one")
    rules = rules if rows is None else counted(rules, rows)
    _warn_of_idle(found, idle_rules(rules, regions))
    return rules


def _premises(found: Sequence[Statement], schema: Schema) -> list[tuple[Condition, ...]]:
    """A repeated clause gives one object, which lets it be tested and written once."""
    clauses = {id(clause): clause for statement in found for clause in statement.clauses}
    meanings = {key: condition_of(clause, schema) for key, clause in clauses.items()}
    joints: dict[tuple[int, int], Condition | None] = {}

    def premise(statement: Statement) -> tuple[Condition, ...]:
        parts = [meanings[id(clause)] for clause in statement.clauses]
        whole: dict[str, Condition] = {}
        for part in parts:
            if (earlier := whole.setdefault(part.feature, part)) is not part:
                if (key := (id(earlier), id(part))) not in joints:
                    joints[key] = intersect(earlier, part)
                if (joint := joints[key]) is None:
                    return tuple(parts)
                whole[part.feature] = joint
        return tuple(whole.values())

    return list(map(premise, found))


def _warn_of_idle(found: Sequence[Statement], idle: Mapping[int, str]) -> None:
    for position, reason in islice(idle.items(), _NAMED):
        warn(f"line {found[position].place.line}: rule {position + 1} can never fire: {reason}.")
    if len(idle) > _NAMED:
        warn(f"{len(idle) - _NAMED:,} more rules can never fire.")
