"""From text to a whole rule list."""

from collections.abc import Mapping, Sequence

from toolz import concat, unique

from purtree.base import checks
from purtree.base.errors import OptionError, warn
from purtree.base.frozen import EMPTY
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Feature, Schema
from purtree.core.expected.solve import RuleSource
from purtree.core.grow.rows import CountedSource
from purtree.core.rules.checking import idle_rules, regions_of, require_whole
from purtree.core.rules.ledger import counted
from purtree.core.rules.model import to_rules
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.record import Tree
from purtree.core.tree.regions import Regions, joined_regions
from purtree.formats.tables.conform import Unread
from purtree.formats.typed.columns import with_named_categories
from purtree.formats.typed.conclusions import conclusions_of
from purtree.formats.typed.conditions import premises_of
from purtree.formats.typed.grammar import Statement, statements
from purtree.formats.typed.lines import as_read, is_printed

_NAMED = 10  # Rules that can never fire, in a warning.


def parse_rules(text: str, data: Dataset | CountedSource | RuleSource) -> RuleList:
    """The rules in a text, as a model in which the first match wins.

    It reads what `to_text` writes in any language, and what a person types. A condition fails on
    a missing value unless † follows it. `data` is a dataset, on which the rules are counted, or a
    model, for its columns alone. Conclusions that are no class of the target are actions.

    >>> import purtree as pt
    >>> text = "IF Outlook = sunny AND Humidity > 75 THEN stay home\\nOTHERWISE go"
    >>> [(r.conclusion, r.stats) for r in pt.parse_rules(text, pt.examples.weather_numeric())]
    [('stay home', (3.0, 0.0)), ('go', (2.0, 9.0))]
    """
    if not isinstance(data, Dataset | CountedSource | RuleSource):
        raise OptionError(f"parse_rules needs a dataset or a model, not {type(data).__name__}.")
    if isinstance(data, Dataset):
        return read_rules(text, data.schema, rows=data)
    if isinstance(data, CountedSource):
        return read_rules(text, data.schema)
    model = data if isinstance(data, Tree) and not data.actions else to_rules(data)
    rules = read_rules(text, model.schema, model.answer)
    known = {name: own for name, own in model.profiles.items() if name in rules.tested}
    rules = rules.vouched(profiles=known)  # By these, it refuses the batches that the model does.
    return rules if rules.action else rules.vouched(costs=model.costs)


def read_rules(
    text: str, schema: Schema, answers: Feature | None = None, rows: Dataset | None = None
) -> RuleList:
    """`answers` are those that are known already, where they are not the target's."""
    checks.instance("text", text, str, "To use a file, read it first.")
    schema = as_read(schema, text)
    found = statements(text, schema.only(schema.positions), answers or schema.target)
    exact = is_printed(text)
    schema = with_named_categories(schema, found, exact)
    features = schema.only(schema.positions)
    premises = premises_of(found, schema, exact)
    conclusions, actions = conclusions_of(found, schema, answers or schema.target, exact)
    sources = [source for source, own in enumerate(premises) for _ in own]
    made = [
        Rule(n, premise, conclusions[source], 0.0, name=found[source].name)
        for n, (source, premise) in enumerate(zip(sources, concat(premises), strict=True), 1)
    ]
    rules = RuleList(
        made,
        schema,
        EMPTY,
        "last" if found[0].is_first else "first",
        "policy" if found[0].is_first else "written",
        action=actions,
    ).vouched()
    regions = regions_of(made, features)
    joined = joined_regions(regions.values(), features)
    require_whole(Regions(joined, features))
    if joined == [{}] and rules.match == "first":
        rules = rules.vouched(match="one")
    rules = rules if rows is None else counted(rules, Unread(rows))
    _warn_of_idle(found, sources, idle_rules(rules, regions))
    return rules


def _warn_of_idle(
    found: Sequence[Statement], sources: Sequence[int], idle: Mapping[int, str]
) -> None:
    """Each rule comes from the statement at its source, which is idle if all its rules are."""
    firing = {source for position, source in enumerate(sources) if position not in idle}
    never = [p for p in unique(idle, sources.__getitem__) if sources[p] not in firing]
    for position in never[:_NAMED]:
        line = found[sources[position]].place.line
        warn(f"line {line}: rule {position + 1} can never fire: {idle[position]}.")
    if len(never) > _NAMED:
        warn(f"{len(never) - _NAMED:,} more rules can never fire.")
