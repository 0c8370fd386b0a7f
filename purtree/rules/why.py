"""Why a row got its answer."""

from collections.abc import Mapping

from attrs import frozen

from purtree._display import Tabled
from purtree._frozen import FrozenDict
from purtree.data.build import open_table
from purtree.data.conform import encode_rows
from purtree.data.schema import find_name
from purtree.data.values import Answer, plain
from purtree.errors import DataError
from purtree.rules.match import fired
from purtree.rules.records import Rule, RuleList
from purtree.tree.conditions import Condition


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
        [row] if isinstance(row, Mapping) and not row else row, options, rules._tested, rules.schema
    )
    if table.n_rows != 1:
        raise DataError(f"why explains one row, and got {table.n_rows}.")
    _, columns = encode_rows(table, rules.schema, rules._tested, {})
    rule = rules[int(fired(rules, 1, columns)[0])]
    checks = []
    for condition in rule.conditions:
        name = condition.feature
        value = rules._tested[name].decode(columns[name][0])
        given = plain(table.cells(find_name(name, table.names) or name)[0])
        checks.append(Check(condition, given if value is None else value, value is None))
    return Reason(rule, tuple(checks), rules)
