"""An edit as data, so that what is run and the Python that replays it are one thing."""

from collections.abc import Callable, Mapping

from attrs import frozen

from purtree.core.tree.record import Tree
from purtree.core.tree.splits import Cuts, Groups


@frozen
class Name:
    """An argument that the code gives by its name, such as train."""

    name: str


@frozen
class Call:
    """A function of `purtree.edit`, with its arguments after the tree."""

    function: Callable[..., Tree]
    arguments: tuple[object, ...]
    keywords: tuple[tuple[str, object], ...]

    def on(self, tree: Tree, named: Mapping[str, object]) -> Tree:
        def value(given: object) -> object:
            return named[given.name] if isinstance(given, Name) else given

        keywords = {key: value(given) for key, given in self.keywords}
        return self.function(tree, *map(value, self.arguments), **keywords)

    def __str__(self) -> str:
        keywords = (f"{key}={_source(given)}" for key, given in self.keywords)
        arguments = ", ".join(["tree", *map(_source, self.arguments), *keywords])
        return f"tree = pt.edit.{self.function.__name__}({arguments})"


def call(function: Callable[..., Tree], /, *arguments: object, **keywords: object) -> Call:
    return Call(function, arguments, tuple(keywords.items()))


def _source(given: object) -> str:
    match given:
        case Name(name):
            return name
        case Cuts(feature, cuts, missing, closed):
            side = "" if closed == "right" else f", closed={closed!r}"
            return f"pt.Cuts({feature!r}, {list(cuts)!r}, missing={missing}{side})"
        case Groups(feature, groups, missing):
            return f"pt.Groups({feature!r}, {list(map(list, groups))!r}, missing={missing})"
    return repr(given)
