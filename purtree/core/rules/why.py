"""Why a row got its answer."""

from collections.abc import Mapping

from attrs import frozen

from purtree.base.choices import TextStyle
from purtree.base.display import Say, Tabled
from purtree.base.frozen import FrozenDict
from purtree.base.tables import Table
from purtree.base.values import Answer
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.conditions import Condition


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

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        from purtree.core.rules.text import reason_table

        return reason_table(self, say)

    def as_json(self) -> object:
        rule = {"number": self.rule.number, "conclusion": self.conclusion}
        return {"rule": rule, "checks": self.checks, "rules": repr(self.rules)}
