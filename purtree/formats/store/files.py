"""Saving and loading a tree or a rule list, as versioned JSON in which nothing is ever run."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from purtree.base.checks import short
from purtree.base.errors import ModelError, PurtreeError
from purtree.base.files import FilePath, read_bytes, write_atomically
from purtree.core.rules.model import Model
from purtree.core.rules.records import RuleList
from purtree.core.tree.record import require_tree
from purtree.formats.store.converting import json_converter, structured
from purtree.formats.store.shapes import RuleListFile, TreeFile
from purtree.formats.store.upgrade import upgraded

MAX_BYTES = 256 << 20
_FORMATS: Mapping[str, type[TreeFile | RuleListFile]] = {
    kind.FORMAT: kind for kind in (TreeFile, RuleListFile)
}
_LISTS = ("history", "features", "nodes", "rules")  # Each of their items gets a line.


def model_text(tree: Model) -> str:
    """What `save` writes."""
    file = (
        RuleListFile.of(tree.rule_list)
        if isinstance(tree, RuleList)
        else TreeFile.of(require_tree(tree, "save"))
    )
    plain = json_converter().unstructure(file)
    head = {key: value for key, value in plain.items() if key not in _LISTS}
    lists = {key: iter(plain[key]) for key in _LISTS if key in plain}
    document = {"format": file.FORMAT, "version": file.VERSION, **head, **lists}
    return json_lines(document)


def save(tree: Model, path: FilePath) -> None:
    """Write a tree or a rule list as JSON in one step, so a failure leaves an old file whole.

    >>> import tempfile, purtree as pt
    >>> tree = pt.from_counts([(6, 0), (1, 3)])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pt.save(tree, f"{folder}/tree.json")
    ...     pt.load(f"{folder}/tree.json") == tree
    True
    """
    content = model_text(tree).encode(errors="backslashreplace")
    if len(content) > MAX_BYTES:
        raise ModelError(f"The model would pass the limit of {MAX_BYTES >> 20} MiB. Prune it.")
    write_atomically(path, content)


def load(path: FilePath) -> Model:
    """Read the tree or rule list that `save` wrote. A damaged file raises a ModelError.

    >>> import tempfile, purtree as pt
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pt.save(pt.id3(pt.examples.weather()), f"{folder}/tree.json")
    ...     pt.load(f"{folder}/tree.json")
    Tree(target='Play', 5 leaves, depth 2)
    """
    document = _parsed(path)
    name, version = document.pop("format", None), document.pop("version", None)
    if name not in list(_FORMATS):
        raise ModelError(f'{path} is not a model file: it lacks "format": "{TreeFile.FORMAT}".')
    kind = _FORMATS[name]
    if type(version) is not int or not 1 <= version <= kind.VERSION:
        raise ModelError(
            f"{path} has format version {short(version)}, and this purtree reads versions 1 to "
            f"{kind.VERSION}. A newer purtree may read it."
        )
    try:
        file = structured(document, kind) if version == kind.VERSION else upgraded(document, kind)
        return file.model()
    except (PurtreeError, RecursionError) as cause:
        raise ModelError(f"{path} is a damaged model file: {cause}") from cause


def _parsed(path: FilePath) -> dict[str, Any]:
    content = read_bytes(path, ModelError, MAX_BYTES)
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as cause:
        fault = "it is not UTF-8 text" if isinstance(cause, UnicodeError) else cause
        raise ModelError(f"{path} is not a model file, or is damaged: {fault}.") from cause
    return document if isinstance(document, dict) else {}


def json_lines(document: Mapping[str, object]) -> str:
    """JSON with a line for each key, and for each item of an iterator."""
    dump = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def written(value: object) -> str:
        if not isinstance(value, Iterator):
            return dump(value)
        return "[" + ",".join(f"\n  {dump(item)}" for item in value) + "\n ]"

    return "{\n" + ",\n".join(f' "{k}": {written(v)}' for k, v in document.items()) + "\n}\n"
