"""Opening the decision files of release 0.1, which saved a wait as `years` without `yearly`.

Typed by hand, that is most often a yearly sum under the wrong key, and is refused. Both kinds of
file may say version 2, so a saved one is known by being the very text that `save` writes.
"""

from attrs import evolve

from purtree.base.errors import warn
from purtree.core.expected.model import Branch, Fork, Model, ModelNode, at_line
from purtree.core.expected.resolve import distinct_nodes
from purtree.core.expected.solve import first_bare_wait, is_bare_wait
from purtree.formats.decisions.save import is_as_saved


def upgraded(model: Model, text: str) -> Model:
    """The model of a file, with a `yearly` of "0" for each wait if `save` wrote the text."""
    wait = first_bare_wait(model)
    if wait is None or not is_as_saved(text.replace("\r\n", "\n"), model):
        return model
    warn(
        f"{at_line(wait._line)}The branch {wait.name!r} has years without yearly. It pays nothing "
        "in them, and only delays what follows. If that is meant, save the model again."
    )
    done: dict[int, ModelNode] = {}

    def mended(branch: Branch) -> Branch:
        yearly = "0" if is_bare_wait(branch) else branch.yearly
        return evolve(branch, then=done.get(id(branch.then), branch.then), yearly=yearly)

    for node in distinct_nodes(model.root):
        if isinstance(node, Fork):
            done[id(node)] = evolve(node, branches=map(mended, node.branches))
    return evolve(model, root=done[id(model.root)])
