"""Steer a tree by pointing at it, in a browser. It needs the workbench extra.

A table is divided in three: rows to learn from, validation rows that are in view while you steer,
and test rows for cut-offs and the report. The page is served to this computer alone, until Ctrl+C.

examples:
  purtree open loans.csv --target repaid --event no -o model.json
  purtree open loans.csv --target repaid --hold-out opened=2024-12-31
  purtree open model.json --data train.csv --valid valid.csv --test test.csv
"""

import html
import webbrowser
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import purtree as pt
from purtree.apps.workbench.keeping import keep_first, latest
from purtree.apps.workbench.start import opening_state
from purtree.apps.workbench.state import State
from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.cli import holding, inputs, learning, models
from purtree.cli.console import LANG, OUTPUT, RAW, emit, log
from purtree.cli.fit import fitted
from purtree.cli.flags import flag, group, refuse, switch
from purtree.cli.replacing import MODEL_START, require_replaceable
from purtree.core.tree.record import require_tree

_TEST_SHARE = "0.2"
_VALID_SHARE = 0.25  # Of the rest, which is as many rows.

_HOLDING = group(
    holding.FLAGS.title,
    *(each for each in holding.FLAGS.flags if each.dest not in ("save_parts", RAW.dest)),
    flag(
        "--save-parts",
        writes=True,
        nargs=3,
        metavar=("TRAIN", "VALID", "TEST"),
        help="write the three parts as CSV files",
    ),
    RAW,
)

USUAL = (
    "--example --target --ignore --event --max-leaves --hold-out --data --valid --test "
    "--output --lang"
)
FLAGS = (
    *inputs.table_flags("a table with --target, or a saved tree with --data"),
    flag("--data", reads=True, metavar="FILE", help="a saved tree's training rows"),
    flag("--test", reads=True, metavar="FILE", help="rows for its cut-offs and its report"),
    *learning.learning_flags("auto, or with --prune cart"),
    _HOLDING,
    flag("--port", type=int, default=8866, help="the first port to try (8866)"),
    switch("--no-browser", "only print the page's address"),
    OUTPUT.but(metavar="MODEL", help="on stopping, save the tree as it then stands"),
    LANG,
)


def _of_table(arguments: Namespace) -> State:
    refuse(arguments, ["data", "valid", "test"], "is for a saved tree. A table is divided in three")
    arguments.hold_out = arguments.hold_out or _TEST_SHARE
    holding.check(arguments)
    table, _, rest, test = holding.divided(arguments)
    train, valid = pt.evaluation.train_test_split(rest, _VALID_SHARE, seed=arguments.seed or 0)
    log.info("Of those, %s are for validation.", holding.size_text(valid))
    tree = fitted(arguments, train)
    if arguments.save_parts:
        holding.save(table, (train, valid, test), arguments)
    return opening_state(train, valid, tree, test, arguments.lang)


def _of_model(arguments: Namespace) -> State:
    tree = require_tree(models.learned_model(arguments), "open")
    pruning = [each for each in learning.PRUNING if each.dest != "valid"]
    unused = [*models.learning_options(arguments), *pruning, *_HOLDING.flags]
    refuse(arguments, unused, "is for a table")
    if not arguments.data:
        raise OptionError("Give the tree's training rows as --data.")
    train = inputs.labelled(arguments.data, tree.schema, arguments, reader=tree)
    valid, test = (
        path and inputs.labelled(path, tree.schema, arguments, second=True, reader=tree)
        for path in (arguments.valid, arguments.test)
    )
    return opening_state(train, valid, tree, test, arguments.lang)


def _browse(address: str, folder: Path) -> None:
    """By way of a private file, since other users can read the token in a command line."""
    page = folder / "open.html"
    page.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(address)}">')
    Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


def run(arguments: Namespace) -> None:
    for module in ("anywidget", "voila"):
        checks.optional(module, "workbench", "purtree open")
    from purtree.apps.workbench.hosting import serve

    if not 0 < arguments.port < 1 << 16:
        raise OptionError(f"--port takes a number from 1 to 65535, not {arguments.port}.")
    if arguments.output == "-":
        raise OptionError("open prints an address on standard output, so -o needs a file's name.")
    if arguments.output:
        require_replaceable(arguments.output, MODEL_START)
    state = _of_table(arguments) if inputs.wants_table(arguments) else _of_model(arguments)
    with TemporaryDirectory(prefix="purtree-") as name:
        folder = Path(name)

        def announce(address: str) -> None:
            log.info("The workbench is at this address, until you press Ctrl+C:")
            emit(f"{address}\n")
            if not arguments.no_browser:
                _browse(address, folder)

        keep_first(state, folder)
        serve(folder, arguments.port, announce)
        if arguments.output:
            pt.save(latest(folder).tree, arguments.output)
            log.info("Saved the tree as %s.", arguments.output)
