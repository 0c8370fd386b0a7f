"""The conditions of whole rules. A condition is one range, so a rule with x != 0 becomes two."""

from collections.abc import Sequence
from itertools import product
from math import prod

from purtree.base.errors import note
from purtree.core.data.schema import Schema
from purtree.core.tree.algebra import intersect
from purtree.core.tree.conditions import Condition
from purtree.formats.typed.conditions import conditions_of
from purtree.formats.typed.grammar import Statement

MAX_ADDED = 5_000  # Rules, in one text.
Premise = tuple[Condition, ...]
_Choices = Sequence[Condition]


def _require_few(count: int, statement: Statement) -> None:
    if count > MAX_ADDED:
        statement.place.refuse(
            f"!=, in and not in on numbers make a rule for each range, and here they pass the "
            f"limit of {MAX_ADDED:,} more rules. Use ranges, or read the column as categorical."
        )


def premises_of(found: Sequence[Statement], schema: Schema, exact: bool) -> list[list[Premise]]:
    """For each statement, the disjoint premises that it stands for.

    A repeated clause gives one object, which lets it be tested and written once.
    """
    clauses = {id(clause): clause for statement in found for clause in statement.clauses}
    meanings = {key: conditions_of(clause, schema, exact) for key, clause in clauses.items()}
    joints: dict[tuple[int, int], _Choices] = {}

    def by_column(statement: Statement) -> list[_Choices]:
        parts = [meanings[id(clause)] for clause in statement.clauses]
        whole: dict[str, _Choices] = {}
        for part in parts:
            name = part[0].feature
            if (earlier := whole.setdefault(name, part)) is not part:
                if (key := (id(earlier), id(part))) not in joints:
                    _require_few((len(earlier) - 1) * (len(part) - 1), statement)
                    joints[key] = [c for a in earlier for b in part if (c := intersect(a, b))]
                if not joints[key]:  # The rule can never fire, which its reader is told later.
                    return [choices[:1] for choices in parts]
                whole[name] = joints[key]
        return list(whole.values())

    choices, added = list(map(by_column, found)), 0
    for statement, own in zip(found, choices, strict=True):
        added += prod(map(len, own)) - 1
        _require_few(added, statement)
    premises = [list(product(*own)) for own in choices]
    if added:
        line = next(s.place.line for s, own in zip(found, premises, strict=True) if own[1:])
        note(
            f"line {line}: !=, in and not in on numbers make a rule for each range, so the list "
            f"has {len(found) + added:,} rules for the {len(found):,} written."
        )
    return premises
