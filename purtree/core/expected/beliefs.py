"""The probabilities of chances: as they are given, and revised by Bayes' rule."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeAlias, cast

from attrs import frozen

from purtree.base.checks import listing, suggest
from purtree.base.errors import ModelError
from purtree.core.expected.arithmetic import (
    Expression,
    Number,
    anywhere,
    divide,
    evaluate,
    extreme,
    greatest,
    tidy,
)
from purtree.core.expected.model import REST, Chance, Model, Test, at_line

_SUM_TOLERANCE = 1e-9  # Lets three thirds written as floats pass.
Shares: TypeAlias = Mapping[str, Number]
Known: TypeAlias = Mapping[str, str]  # The result of each chance on the path so far.


def shares_of(written: Iterable[tuple[str, Expression | None]], parameters: Shares) -> Shares:
    """Probabilities that sum to 1, those written as "rest" sharing what the others leave."""
    texts = dict(written)
    given = {}
    for name, text in texts.items():
        if text is None:
            raise ModelError(f"the branch {name!r} needs a probability")
        if text != REST:
            given[name] = share = evaluate(text, parameters)
            if anywhere(share < 0):
                raise ModelError(
                    f"the probability of {name!r} is negative: {extreme(share, min):g}"
                )
    total = tidy(sum(given.values()))
    others = len(texts) - len(given)
    is_whole = not anywhere(total != 1)
    if not is_whole:
        if anywhere(total - 1 > _SUM_TOLERANCE):
            raise ModelError(f"the probabilities sum to {extreme(total, max):.10g}, not 1")
        if not others and anywhere(1 - total > _SUM_TOLERANCE):
            raise ModelError(f"the probabilities sum to {extreme(total, min):.10g}, not 1")
    if others and anywhere(total < 1):
        rest = divide(greatest(1 - total, 0), others)
        return {name: given.get(name, rest) for name in texts}
    return {n: given.get(n, 0) if is_whole else divide(given.get(n, 0), total) for n in texts}


def posterior(prior: Shares, joint: Shares) -> Shares:
    """Bayes' rule. After a result that cannot happen, nothing matters, and the prior stays."""
    total = tidy(sum(joint.values()))
    never = (total == 0) * 1  # A number, not a branch, since it may hold in only some draws.
    return {truth: divide(joint[truth] + never * p, total + never) for truth, p in prior.items()}


@frozen(eq=False)
class Beliefs:
    """Each uncertainty's prior, and for each test what it is of and its likelihoods."""

    priors: dict[str, Shares]
    tests: Mapping[str, tuple[str, Mapping[str, Shares]]]

    @cached_property
    def linked(self) -> set[str]:
        """The chances whose probabilities depend on what is known."""
        return {*self.tests, *(of for of, _ in self.tests.values())}

    def covers(self, name: str) -> bool:
        return name in self.priors or name in self.tests

    def joint(self, test: str, known: Known) -> dict[str, Shares]:
        """For each result of a test, the probability of it together with each outcome."""
        of, likelihood = self.tests[test]
        belief = self.shares(of, known)
        results = next(iter(likelihood.values()))
        return {r: {t: tidy(p * likelihood[t][r]) for t, p in belief.items()} for r in results}

    def shares(self, name: str, known: Known) -> Shares:
        """The probability of each result of a chance. Tests are independent, given the truth."""
        if name in self.tests:
            return {r: tidy(sum(row.values())) for r, row in self.joint(name, known).items()}
        belief = self.priors[name]
        if name not in self.linked:
            return belief
        if name in known:
            return {truth: int(truth == known[name]) for truth in belief}
        for test, (of, likelihood) in self.tests.items():
            if of == name and test in known:
                joint = {truth: p * likelihood[truth][known[test]] for truth, p in belief.items()}
                belief = posterior(belief, joint)
        return belief


def _likelihood(model: Model, test: Test, prior: Shares, parameters: Shares) -> dict[str, Shares]:
    rows = dict(test.likelihood)
    table = {}
    if rows.keys() != prior.keys():
        raise ModelError(
            f"{model._at('tests', test.name)}The test {test.name!r} needs a likelihood for each "
            f"outcome of {test.of!r}, which are {listing(prior)}, and has {listing(rows)}."
        )
    results = dict.fromkeys((result for row in rows.values() for result, _ in row), 0)
    for truth, row in rows.items():
        try:
            table[truth] = {**results, **shares_of(row, parameters)}
        except ModelError as cause:
            place = model._at("tests", test.name, truth)
            raise ModelError(
                f"{place}In the test {test.name!r}, given {truth!r}, {cause}."
            ) from None
    return cast(dict[str, Shares], table)


def beliefs_of(
    model: Model, chances: Mapping[str, Chance], parameters: Shares, priors: Mapping[str, Shares]
) -> Beliefs:
    """`chances` has a node for each name. Other priors are added as their nodes are met."""
    found = dict(priors)
    tests = {}
    for test in model.tests:
        names = chances.keys() - {t.name for t in model.tests}
        place = model._at("tests", test.name)
        if test.name in tests or test.of not in names:
            fault = (
                "is given twice."
                if test.name in tests
                else f"is of {test.of!r}, which is no chance node."
            )
            raise ModelError(
                f"{place}The test {test.name!r} {fault} {suggest(test.of, sorted(names))}"
            )
        branches = chances[test.of].branches
        try:
            found.setdefault(
                test.of, shares_of(((b.name, b.probability) for b in branches), parameters)
            )
        except ModelError as cause:
            raise ModelError(
                f"{at_line(branches[0]._line if branches else 0)}At {test.of!r}: {cause}."
            ) from None
        tests[test.name] = test.of, _likelihood(model, test, found[test.of], parameters)
    return Beliefs(found, tests)
