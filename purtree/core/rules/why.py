"""Why a row got its answer."""

from collections.abc import Mapping

from attrs import frozen

from purtree.base.checks import find_name
from purtree.base.display import Tabled
from purtree.base.errors import DataError
from purtree.base.frozen import FrozenDict
from purtree.base.values import Answer, plain
from purtree.core.rules.match import fired
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.conditions import Condition
from purtree.formats.tables.build import open_table
from purtree.formats.tables.conform import encode_rows


@frozen
class Check:
    """A condition and the row's value that met it, perhaps by being missing or unknown."""

    condition: Condition
    value: Answer
    missing: bool


@frozen
class Reason(Tabled):
    """The rule that fired and the values that it tested. The rule holds the evidence."""

    rule: Rule
    checks: tuple[Check, ...]
    rules: RuleList

    @property
    def conclusion(self) -> Answer:
        return self.rule.conclusion

    @property
    def values(self) -> Mapping[str, Answer]:
        return FrozenDict({check.condition.feature: check.value for check in self.checks})


def reason_for(rules: RuleList, row: object, options: Mapping[str, object]) -> Reason:
    table = open_table(
        [row] if isinstance(row, Mapping) and not row else row, options, rules.tested, rules.schema
    )
    if table.n_rows != 1:
        raise DataError(f"why explains one row, and got {table.n_rows}.")
    _, columns = encode_rows(table, rules.schema, rules.tested, {})
    rule = rules[int(fired(rules, 1, columns)[0])]
    checks = []
    for condition in rule.conditions:
        name = condition.feature
        value = rules.tested[name].decode(columns[name][0])
        given = plain(table.cells(find_name(name, table.names) or name)[0])
        checks.append(Check(condition, given if value is None else value, value is None))
    return Reason(rule, tuple(checks), rules)
