"""The table of Bayes' rule at each place where a test is taken."""

from collections.abc import Iterator, Mapping

from attrs import frozen

from purtree.core.expected.beliefs import Known, Shares
from purtree.core.expected.resolve import resolve
from purtree.core.expected.solve import Solution


@frozen
class Revision:
    """The beliefs about `of` before a test, after the results `given`, and its `joint` table."""

    test: str
    of: str
    given: tuple[tuple[str, str], ...]
    prior: Shares
    likelihood: Mapping[str, Shares]
    joint: Mapping[str, Shares]


def revisions(solution: Solution) -> Iterator[Revision]:
    """One for each test and each state of the knowledge that bears on it."""
    if not solution.model.tests:
        return
    nodes = solution.nodes
    beliefs = resolve(solution.model).beliefs
    seen = set()
    facts: list[Known] = [{}]
    for node in nodes[1:]:
        above = nodes[node.parent]
        is_news = above.kind == "chance" and above.name in beliefs.linked
        facts.append(
            {**facts[node.parent], above.name: node.branch} if is_news else facts[node.parent]
        )
    for node, known in zip(nodes, facts, strict=True):
        if node.kind == "chance" and node.name in beliefs.tests and not node.settled:
            of, likelihood = beliefs.tests[node.name]
            given = tuple((n, r) for n, r in known.items() if beliefs.tests.get(n, (n,))[0] == of)
            if (key := (node.name, frozenset(given))) not in seen:
                seen.add(key)
                joint = beliefs.joint(node.name, known)
                yield Revision(node.name, of, given, beliefs.shares(of, known), likelihood, joint)
