"""What is said of a model as it was written, once, and not again for each value that is tried."""

from purtree.base.errors import ModelError, warn
from purtree.core.expected.distributions import sampler
from purtree.core.expected.model import Fork, Model, at_line
from purtree.core.expected.resolve import Resolved, distinct_nodes, resolve


def reviewed(model: Model) -> Resolved:
    resolved = resolve(model)
    if model._vouched:
        return resolved
    for test in model.tests:
        for result, chance in resolved.beliefs.shares(test.name, {}).items():
            if not chance:
                raise ModelError(
                    f"{model._at('tests', test.name)}The result {result!r} of the test "
                    f"{test.name!r} cannot occur: its probability is 0."
                )
    forks = (node for node in distinct_nodes(model.root) if isinstance(node, Fork))
    waits = (b for fork in forks for b in fork.branches if b.years != 0 and b.yearly == 0)
    if branch := next(waits, None):
        warn(
            f"{at_line(branch._line)}The branch {branch.name!r} has years without yearly. It pays "
            'nothing in them, and only delays what follows. If that is meant, give yearly "0".'
        )
    for name, _ in model.uncertain:
        sampler(model, name, resolved)
    return resolved
