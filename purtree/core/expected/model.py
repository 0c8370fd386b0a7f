"""The records of a decision model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal, TypeAlias, TypedDict, get_args

from attrs import evolve, field, frozen
from pyrsistent import pmap

from purtree.base import checks
from purtree.base.errors import ModelError, OptionError
from purtree.core.expected.arithmetic import Expression, Number, canonical
from purtree.core.expected.utility import GivenUtility, as_utility
from purtree.core.tree.traversal import Deep

REST = "rest"
Goal: TypeAlias = Literal["max", "min"]
Criterion: TypeAlias = Literal["expected", "maximin", "maximax"]
Amount: TypeAlias = Expression | Mapping[str, Expression]  # One figure, or one for each payoff.
Flows: TypeAlias = Amount | Sequence[Amount]  # The same each year, or one for each year.


def _amount(given: Amount) -> Amount:
    return (
        pmap({str(name): v for name, v in given.items()}) if isinstance(given, Mapping) else given
    )


def _flows(given: Flows) -> Flows:
    if isinstance(given, Sequence) and not isinstance(given, str):
        return tuple(map(_amount, given))
    return _amount(given)


@frozen
class Outcome:
    """The end of a path, with any final amount."""

    value: Amount = field(default=0, converter=_amount, eq=canonical)
    children: ClassVar[tuple["ModelNode", ...]] = ()


_END = Outcome()


@frozen
class Branch:
    """An option of a decision or a result of a chance, what it pays, and what comes next.

    `amount` is paid at once, then `yearly` at the end of each of the next `years` years; whatever
    follows happens after those. Costs are negative. Each may be an expression of the model's
    parameters, and so may `probability`, which can also be "rest". `yearly` may list each year's
    amount. Where the model has several payoffs, an amount is a dict of them.
    """

    name: str = field(converter=str)
    then: "ModelNode" = _END
    probability: Expression | None = field(default=None, kw_only=True, eq=canonical)
    amount: Amount = field(default=0, kw_only=True, converter=_amount, eq=canonical)
    yearly: Flows = field(default=0, kw_only=True, converter=_flows, eq=canonical)
    years: Expression = field(default=0, kw_only=True, eq=canonical)
    _line: int = field(default=0, kw_only=True, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.then, Outcome | Fork):
            raise ModelError(
                f"The branch {self.name!r} must lead to a Decision, a Chance or an Outcome, not "
                f"{checks.short(self.then)}. A payoff is given as amount=."
            )


def _branches(branches: Iterable[Branch]) -> tuple[Branch, ...]:
    return tuple(branches)


@frozen(eq=False, repr=False)
class Fork(Deep):
    name: str = field(converter=str)
    branches: tuple[Branch, ...] = field(converter=_branches)

    def __attrs_post_init__(self) -> None:
        if not all(isinstance(branch, Branch) for branch in self.branches):
            raise ModelError(f"The branches of {self.name!r} must be Branch records.")

    def __repr__(self) -> str:
        names = checks.short([branch.name for branch in self.branches])
        return f"{type(self).__name__}({self.name!r}, {names})"

    @property
    def children(self) -> tuple["ModelNode", ...]:
        return tuple([branch.then for branch in self.branches])

    def shell(self) -> tuple[Any, ...]:
        return self.name, tuple(evolve(branch, then=_END) for branch in self.branches)

    @classmethod
    def assemble(cls, shell: tuple[Any, ...], children: tuple[Any, ...]) -> "Fork":
        return cls(shell[0], [evolve(b, then=c) for b, c in zip(shell[1], children, strict=True)])


class Decision(Fork):
    """A choice among branches."""

    __slots__ = ()


class Chance(Fork):
    """An uncertainty. Chance nodes with one name are one event, with the same probabilities."""

    __slots__ = ()


ModelNode: TypeAlias = Fork | Outcome


Pairs: TypeAlias = tuple[tuple[str, Expression], ...]


def _pairs(
    parameters: Mapping[str, Expression] | Iterable[tuple[str, Expression]],
) -> Pairs:
    try:
        return tuple((str(name), value) for name, value in dict(parameters).items())
    except (TypeError, ValueError):
        raise OptionError(
            f"Expected a dict of names and values, not {checks.short(parameters)}."
        ) from None


def _by_name(pairs: tuple[tuple[str, object], ...]) -> object:
    return tuple((name, canonical(value)) for name, value in pairs)


def _table(rows: Mapping[str, Mapping[str, Expression]]) -> tuple[tuple[str, Pairs], ...]:
    if not isinstance(rows, Mapping | tuple):
        raise OptionError("A likelihood must be {outcome: {result: probability}}.")
    return tuple((str(truth), _pairs(row)) for truth, row in dict(rows).items())


@frozen
class Test:
    """A test of an uncertainty: for each of its outcomes, the probability of each result.

    The chance nodes with the test's name have no probabilities. Bayes' rule gives them.
    """

    __test__ = False  # For pytest, in the files that import it.

    name: str = field(converter=str)
    of: str = field(converter=str)
    likelihood: tuple[tuple[str, Pairs], ...] = field(converter=_table, eq=_by_name)


class Settings(TypedDict, total=False):
    """Keywords with which every analysis can override the fields of a Model."""

    parameters: Mapping[str, Expression]
    goal: Goal
    criterion: Criterion
    discount: Expression
    risk_tolerance: Expression | None
    utility: GivenUtility
    payoffs: Mapping[str, Expression]
    uncertain: Mapping[str, str]


def _tests(tests: Iterable[Test]) -> tuple[Test, ...]:
    return tuple(checks.instance("Each of tests", test, Test) for test in tests)


def at_line(line: int) -> str:
    return f"line {line}: " if line else ""


@frozen
class Model:
    """A tree of decisions and chances, its parameters, and what the decision maker wants.

    Attributes:
        parameters: Named numbers or expressions, given as a dict.
        goal: "max" if amounts are gains, "min" if they are costs.
        criterion: "expected", "maximin" (the best worst case) or "maximax" (the best best case).
            The last two need no probabilities.
        discount: The yearly rate at which later amounts lose value, such as 0.1.
        risk_tolerance: R in the utility 1 - exp(-gain/R). Values are then certainty equivalents.
        utility: Or any rising function of a path's total gain, or a table {gain: utility}.
        tests: Tests, whose results revise the probabilities of what they test.
        payoffs: The weight of each, where amounts are of several kinds, such as cost and health.
        uncertain: For `simulate`, parameters' distributions, such as {"p": "beta(7, 3)"}.
    """

    root: ModelNode
    parameters: tuple[tuple[str, Expression], ...] = field(
        default=(), converter=_pairs, eq=_by_name
    )
    name: str = field(default="", kw_only=True)
    goal: Goal = field(default="max", kw_only=True)
    criterion: Criterion = field(default="expected", kw_only=True)
    discount: Expression = field(default=0, kw_only=True, eq=canonical)
    risk_tolerance: Expression | None = field(default=None, kw_only=True, eq=canonical)
    utility: Callable[[float], float] | None = field(
        default=None, kw_only=True, converter=as_utility
    )
    tests: tuple[Test, ...] = field(default=(), kw_only=True, converter=_tests)
    payoffs: Pairs = field(default=(), kw_only=True, converter=_pairs, eq=_by_name)
    uncertain: Pairs = field(default=(), kw_only=True, converter=_pairs)
    _lines: Mapping[tuple[str, ...], int] = field(
        default=pmap(), kw_only=True, eq=False, repr=False
    )
    # Its warnings have been given.
    _is_reviewed: bool = field(default=False, init=False, eq=False, repr=False)

    def _reviewed(self) -> "Model":
        """A copy whose warnings have been given. `evolve` drops the mark."""
        made = evolve(self)
        object.__setattr__(made, "_is_reviewed", True)
        return made

    def _at(self, *keys: str) -> str:
        """The start of a message about what stands under some keys of the model's file."""
        return at_line(self._lines.get(keys, 0))

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.root, Fork | Outcome):
            raise ModelError(
                f"Expected a Model, a Decision or a Chance, not {checks.short(self.root)}."
            )
        checks.one_of("goal", self.goal, get_args(Goal))
        checks.one_of("criterion", self.criterion, get_args(Criterion))
        attitudes = (
            self.criterion != "expected",
            self.risk_tolerance is not None,
            self.utility is not None,
        )
        if sum(attitudes) > 1:
            raise OptionError("Give only one of criterion, risk_tolerance and utility.")
        checks.function("utility", self.utility, of="a gain")


def sign_of(model: Model) -> int:
    """The factor that makes the model's amounts gains."""
    return 1 if model.goal == "max" else -1


def has_utility(model: Model) -> bool:
    return model.utility is not None or model.risk_tolerance is not None


def configured(model: Model | ModelNode, settings: Mapping[str, Any]) -> Model:
    """The model under the caller's settings. A parameter that is set is no longer uncertain."""
    base = model if isinstance(model, Model) else Model(model)
    for name in settings:
        if name not in Settings.__annotations__:
            raise OptionError(
                f"There is no setting {name!r}. {checks.suggest(name, Settings.__annotations__)}"
            )
    parameters = dict(base.parameters)
    fixed = dict(_pairs(settings.get("parameters", ())))
    for name in fixed:
        if name not in parameters:
            raise OptionError(
                f"The model has no parameter {name!r}. {checks.suggest(name, parameters)}"
            )
    neutral: dict[str, Any] = {"criterion": "expected", "risk_tolerance": None, "utility": None}
    changes = {
        "uncertain": [pair for pair in base.uncertain if pair[0] not in fixed],
        **(neutral if neutral.keys() & settings.keys() else {}),
        **settings,
        "parameters": parameters | fixed,
    }
    return evolve(base, **changes) if settings else base


def weighted(model: Model, weights: Mapping[str, Number]) -> Model:
    """The model of plain expected values in which only these payoffs count."""
    payoffs = {name: weights.get(name, 0) for name, _ in model.payoffs}
    return configured(model, {"payoffs": payoffs, "criterion": "expected", "goal": "max"})
