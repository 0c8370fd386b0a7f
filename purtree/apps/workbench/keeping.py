"""A state in a private folder: its rows are written once, and its versions after each edit."""

import pickle
from pathlib import Path

from attrs import evolve

from purtree.apps.workbench.state import State, begun

_FIRST = "first.pickle"
_EDITS = "edits.pickle"


def keep_first(state: State, folder: Path) -> None:
    (folder / _FIRST).write_bytes(pickle.dumps(evolve(state, found=None)))


def keep_edits(state: State, folder: Path) -> None:
    draft = folder / "draft"
    draft.write_bytes(pickle.dumps((state.versions, state.current, state.terms)))
    draft.replace(folder / _EDITS)


def latest(folder: Path) -> State:
    state: State = pickle.loads((folder / _FIRST).read_bytes())
    if (folder / _EDITS).exists():
        versions, current, terms = pickle.loads((folder / _EDITS).read_bytes())
        state = evolve(state, versions=versions, current=current, terms=terms)
    return begun(state)
