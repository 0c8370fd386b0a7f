"""The widget: it holds the latest state, and passes messages between that and the page."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

from purtree.apps.workbench.actions import act
from purtree.apps.workbench.keeping import keep_edits
from purtree.apps.workbench.state import State
from purtree.apps.workbench.view import FILES, framing, page, page_words, picture
from purtree.base.errors import PurtreeError
from purtree.core.tree.record import Tree


class Workbench(anywidget.AnyWidget):  # type: ignore[misc]
    """A tree that can be steered by pointing at it. `purtree.workbench` makes one."""

    _esm = Path(__file__).with_name("page.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("page.css").read_text(encoding="utf-8")

    words = traitlets.Dict().tag(sync=True)
    picture = traitlets.Unicode().tag(sync=True)
    page = traitlets.Dict().tag(sync=True)
    is_alone = traitlets.Bool().tag(sync=True)

    def __init__(self, state: State, folder: Path | None = None) -> None:
        """A `folder` keeps the versions, for a host that forgets on reloading."""
        super().__init__(words=page_words(state.lang), picture=picture(state), page=page(state))
        self.is_alone = folder is not None
        self.state = state
        self._folder = folder
        self.on_msg(lambda _, action, __: self._answer(action))

    @property
    def tree(self) -> Tree:
        """The tree as it now stands."""
        return self.state.tree

    @property
    def versions(self) -> tuple[Tree, ...]:
        """Every tree so far, the first one first."""
        return tuple(version.tree for version in self.state.versions)

    @property
    def code(self) -> str:
        """Python that makes `tree` again from train, valid and start; a cut-off needs any test."""
        return self.state.code

    def _answer(self, action: dict[str, Any]) -> None:
        """The page waits for a reply, so it gets one even after a fault."""
        reply: dict[str, object] = {"message": self.words["fault"], "isRefused": True}
        try:
            if name := action.pop("file", None):
                text = FILES[name](self.state, **action)
                reply = {"message": "", "isRefused": False, "name": name, "text": text}
            else:
                self._show(act(self.state, **action))
                reply = {"message": self.state.message, "isRefused": self.state.is_refused}
        except PurtreeError as error:
            reply["message"] = str(error)
        finally:
            self.send(reply)

    def _show(self, state: State) -> None:
        is_new = state.tree is not self.tree
        drawn = page(state)
        with self.hold_sync():
            if framing(state) != framing(self.state):
                self.picture = picture(state)
            self.page = drawn
        self.state = state
        if is_new and self._folder:
            keep_edits(state, self._folder)
