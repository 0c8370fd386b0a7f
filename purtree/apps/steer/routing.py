"""Sending missing values another way, in a tree that is otherwise kept."""

from typing import Literal, TypeAlias

from attrs import evolve

from purtree.apps.steer.edits import training_rows
from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.core.constraints.kinds import require_kept, warn_of_unmet
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Feature, event_code
from purtree.core.tree.counting import observed
from purtree.core.tree.nodes import Node, Split, with_children
from purtree.core.tree.record import PathLike, Step, Tree, require_tree
from purtree.core.tree.site import Site
from purtree.core.tree.splits import Groups, has_missing_branch
from purtree.core.tree.stats import Moments, are_alike, merge
from purtree.core.tree.traversal import fold

Way: TypeAlias = int | Literal["riskiest", "safest"]


def _ranked_branch(site: Site, way: str, code: int | None) -> int:
    """The branch with the highest rate or mean, or the lowest. In a tie they stay as they are."""
    sign = 1 if way == "riskiest" else -1
    assert isinstance(site.node, Split)
    own = site.node.test.missing

    def rank(branch: int) -> tuple[bool, float, bool]:
        child = site.children[branch]
        risk = child.stats.mean if isinstance(child.stats, Moments) else child.rates[code or 0]
        return child.stats.weight > 0, sign * risk, branch == own

    return max(range(len(site.children)), key=rank)


def _rerouted(node: Split, feature: Feature, branch: int) -> Node:
    """Known values go as before. A branch that only missing values took is dropped."""
    test, children = node.test, node.children
    if branch == test.missing:
        return node
    if has_missing_branch(test, feature):
        if len(children) == 2:
            return children[0]
        children = children[:-1]
    if isinstance(test, Groups):
        groups = list(test.groups)
        groups[test.missing or 0] += tuple(c for c in feature.categories if c not in test.branches)
        test = evolve(test, groups=groups[: len(children)])
    return Split(evolve(test, missing=branch), node.stats, children)


def _summed(node: Node, children: tuple[Node, ...]) -> Node:
    """A node without the rows of any branch that was dropped below it."""
    total = merge([child.stats for child in children]) if children else node.stats
    node = with_children(node, children)
    return node if are_alike(total, node.stats, 1e-4) else evolve(node, stats=total)


def _without_idle_tests(tree: Tree) -> Node:
    """A test of whether a value is missing divides nothing where no missing value comes now."""
    layout = tree.layout

    def combine(index: int, children: tuple[Node, ...]) -> Node:
        places = zip(layout.children[index], children, strict=True)
        reachable = [child for place, child in places if place in layout.regions]
        return reachable[0] if len(reachable) == 1 else with_children(layout.nodes[index], children)

    return fold(combine, 0, layout.children.__getitem__)


def _branches(tree: Tree, way: Way, path: PathLike | None) -> dict[int, int]:
    """The new branch for missing values, by the number of each split."""
    if path is None:
        sites = [Site(tree, index) for index, below in enumerate(tree.layout.children) if below]
    elif not (sites := [tree.site(path)])[0].children:
        raise OptionError(f"The node at {sites[0].name} is a leaf, so it has no branches.")
    if way in ("riskiest", "safest"):
        code = event_code(tree.schema, "route_missing") if tree.classes else None
        return {site.index: _ranked_branch(site, str(way), code) for site in sites}
    if isinstance(way, str) or path is None:
        raise OptionError(
            f'Missing values go the "riskiest" or "safest" way, or at one node to a branch with a '
            f"number. {checks.short(way)} is neither."
        )
    [site] = sites
    if checks.integer("The branch", way) not in range(len(site.children)):
        raise OptionError(f"Node {site.name} has the branches 0 to {len(site.children) - 1}.")
    return {site.index: int(way)}


def route_missing(
    tree: Tree, way: Way, *, path: PathLike | None = None, data: Dataset | None = None
) -> Tree:
    """The tree in which missing values go another way, with the splits and actions below kept.

    "riskiest" is the branch with the highest rate of the event, or the highest mean, and "safest"
    the one with the lowest. That is at every split, unless a `path` names one; then `way` may also
    be a branch's number. Unknown categories go with missing values.

    Given the training `data`, the tree is counted again. Without it the nodes keep their counts and
    answers, and a branch that only missing values took cannot be given up. A test of whether a
    value is missing is dropped if no missing value can reach it any more.

    >>> import purtree as pt
    >>> data = pt.dataset({"age": [30, 40, 50, 80], "ill": [0, 0, 0, 1]}, "ill")
    >>> tree = pt.cart(data)
    >>> tree.root.test.missing, pt.edit.route_missing(tree, "riskiest").root.test.missing
    (0, 1)
    """
    branches = _branches(require_tree(tree, "route_missing"), way, path)
    layout = tree.layout

    def combine(index: int, children: tuple[Node, ...]) -> Node:
        node = with_children(layout.nodes[index], children)
        if index not in branches or not isinstance(node, Split):
            return node
        feature = tree.schema.feature(node.feature)
        is_dropped = has_missing_branch(node.test, feature) and branches[index] != node.test.missing
        if is_dropped and data is None:
            raise OptionError(
                f"Missing values have a branch of their own at {Site(tree, index).name}. To count "
                f"its rows in another, give the training rows as {remedy('data')}."
            )
        return _rerouted(node, feature, branches[index])

    root = fold(combine, 0, layout.children.__getitem__)
    if root is tree.root:
        return tree
    if data is not None:
        rerouted = evolve(tree, root=fold(_summed, root))
        counted = observed(rerouted, training_rows(tree, data, tree.tested).data)
        root = _without_idle_tests(counted)
    settings: dict[str, object] = {"to": way if isinstance(way, str) else int(way)}
    if path is not None:
        settings["path"] = tuple(map(int, tree.site(path).path))
    if data is None:
        settings["uncounted"] = True
    elif not are_alike(root.stats, tree.root.stats, 1e-3):
        settings["other_rows"] = True
    edited = tree.changed(root, Step("route_missing", tuple(settings.items())))
    warn_of_unmet(tree, require_kept(edited, "route_missing"), "route_missing")
    return edited
