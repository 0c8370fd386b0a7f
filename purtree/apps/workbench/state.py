"""All that a workbench knows: its rows, every version of its tree, and what is being looked at."""

from collections.abc import Iterator
from typing import Any

from attrs import evolve, frozen

from purtree.apps.judge.scores import Score
from purtree.apps.judge.scoring import score
from purtree.apps.judge.seen import mark_seen
from purtree.apps.steer.candidate_table import RankedSplits
from purtree.apps.steer.candidates import candidates
from purtree.apps.workbench.calls import Call, Name, call
from purtree.base import kernels
from purtree.base.choices import Lang
from purtree.base.errors import PurtreeError
from purtree.base.values import Value
from purtree.core.data.dataset import Dataset
from purtree.core.tree.nodes import Split
from purtree.core.tree.record import Tree
from purtree.core.tree.site import Site

_FEW_LEAVES = 6  # They fit side by side.
_CLICKS = 200  # In a usual job.


@frozen(eq=False)
class Rows:
    """`seen` are the `valid` rows again, with any categories that training lacks."""

    train: Dataset
    valid: Dataset | None
    test: Dataset | None
    seen: Dataset | None

    @property
    def judging(self) -> tuple[str, Dataset]:
        """The rows for cut-offs and the report, with their name."""
        if self.test is not None:
            return "test", self.test
        return ("train", self.train) if self.valid is None else ("valid", self.valid)


@frozen
class Version:
    """A tree, the `calls` that made it of the version numbered `parent`, and its scores."""

    tree: Tree
    parent: int | None
    calls: tuple[Call, ...]
    training: Score
    validation: Score | None


@frozen
class Terms:
    """How cut-offs are ordered and priced. `payoffs` has one for each class, or none."""

    highest_first: bool = False
    payoffs: tuple[float, ...] = ()
    amount: str | None = None


@frozen(eq=False)
class State:
    """`found` are the candidates at `node`, and `event` is the class whose rate is drawn."""

    rows: Rows
    lang: Lang
    versions: tuple[Version, ...]
    event: Value | None
    direction: str
    is_whole: bool = False  # A large tree is otherwise drawn only around the chosen node.
    current: int = 0
    tab: str = "steer"
    node: str = "root"
    column: str = ""
    found: RankedSplits | None = None
    terms: Terms = Terms()
    message: str = ""
    is_refused: bool = False

    @property
    def tree(self) -> Tree:
        return self.versions[self.current].tree

    @property
    def site(self) -> Site:
        return self.tree.site(self.node)

    @property
    def next(self) -> int | None:
        """The latest version that was made of this one."""
        made = [n for n, version in enumerate(self.versions) if version.parent == self.current]
        return max(made, default=None)

    @property
    def money(self) -> dict[str, Any]:
        """The terms as keywords of `cutoffs`, `totals` and the report."""
        payoffs = dict(zip(self.tree.classes, self.terms.payoffs, strict=False))
        given = {"payoffs": payoffs, "amount": self.terms.amount}
        return {key: value for key, value in given.items() if value}

    @property
    def code(self) -> str:
        calls = [own for version in list(self._lineage())[::-1] for own in version.calls]
        return "\n".join(["import purtree as pt", "", "tree = start", *map(str, calls), ""])

    def _lineage(self) -> Iterator[Version]:
        number: int | None = self.current
        while number is not None:
            yield self.versions[number]
            number = self.versions[number].parent


def _version(rows: Rows, tree: Tree, parent: int | None, calls: tuple[Call, ...]) -> Version:
    validation = None if rows.valid is None else score(tree, rows.valid)
    return Version(tree, parent, calls, score(tree), validation)


def first_state(rows: Rows, tree: Tree, lang: Lang) -> State:
    """Without an event, the rate of the rarest class is drawn."""
    event = tree.event
    if event is None and tree.classes:
        event = tree.classes[tree.root.counts.index(min(tree.root.counts))]
    direction = "down" if tree.n_leaves <= _FEW_LEAVES else "right"
    return begun(State(rows, lang, (_version(rows, tree, None, ()),), event, direction))


def begun(state: State) -> State:
    """At the root. If the table is large enough to need compiled loops, they are made now."""
    kernels.expect(_CLICKS * state.rows.train.values.size)
    return focused(state, "root")


def focused(state: State, node: str, resamples: int = 0) -> State:
    """With this node chosen, or the nearest above it that the tree has."""
    site = state.tree.site()
    for branch in node.split("."):
        if not branch.isdecimal() or int(branch) >= len(site.children):
            break
        site = site.children[int(branch)]
    try:
        found = candidates(state.tree, site.path, state.rows.train, state.rows.valid, resamples)
    except PurtreeError as error:  # Such a node can still be pruned or named.
        found = None
        state = evolve(state, message=str(error))
    return _with_column(evolve(state, node=site.name, found=found))


def _with_column(state: State) -> State:
    """With the column that the chosen node tests, or else its best."""
    node = state.site.node
    if isinstance(node, Split):
        return evolve(state, column=node.feature)
    if state.found:
        return evolve(state, column=state.found[0].feature)
    return evolve(state, column=state.column or state.rows.train.features[0])


def edited(state: State, edit: Call) -> State:
    """With a new version, unless the edit changes nothing. The first records what was in view."""
    rows, tree = state.rows, state.tree
    calls: tuple[Call, ...] = (edit,)
    if state.current == 0 and rows.valid is not None:
        calls = (call(mark_seen, Name("valid")), edit)
        tree = mark_seen(tree, rows.seen)
    tree = edit.on(tree, {"train": rows.train, "valid": rows.valid, "test": rows.test})
    if tree == state.tree:
        return state
    versions = (*state.versions, _version(rows, tree, state.current, calls))
    # No edit at a node changes the rows that reach it, so its candidates stand.
    found = state.found and evolve(state.found, tree=tree)
    return _with_column(evolve(state, versions=versions, current=len(state.versions), found=found))
