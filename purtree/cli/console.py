"""Where results, notes, warnings and progress go."""

import glob
import io
import logging
import os
import shutil
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from purtree.apps.judge.dealing import Progress
from purtree.apps.report.charts.chart import to_chart
from purtree.base.blocks import written
from purtree.base.choices import Lang
from purtree.base.display import json_text
from purtree.base.errors import OptionError, PurtreeWarning
from purtree.base.files import write_atomically
from purtree.base.languages import language_choices
from purtree.base.words import words
from purtree.cli.flags import Flag, flag, given, switch
from purtree.cli.replacing import require_replaceable
from purtree.cli.streams import note
from purtree.formats.csv import to_csv

log = logging.getLogger("purtree")

_PICTURES = ("png", "svg", "pdf")
_UNWRITTEN = (".xlsx", ".xls", ".ods", ".parquet", ".pdf", ".png", ".docx")
_SUFFIXES = {
    ".txt": "text",
    ".md": "markdown",
    ".json": "json",
    ".csv": "csv",
    ".tex": "latex",
    ".html": "html",
    ".htm": "html",
    ".svg": "svg",
    ".sql": "sql",
    ".py": "python",
}

OUTPUT = flag("-o", "--output", writes=True, metavar="FILE", help="write to a file")
CHART = flag("--chart", writes=True, metavar="FILE")
LANG = flag("--lang", default="en", help=language_choices())
RAW = switch("--raw", "put no ' before text that looks like a formula")


def document_flags(*formats: str) -> tuple[Flag, ...]:
    """The flags of a command that writes a document, by default in the first format."""
    chosen = flag("--format", choices=formats, help=f"by default from -o, else {formats[0]}")
    return OUTPUT, chosen, LANG


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage() not in self.said:
            self.said.add(record.getMessage())
            note(record.getMessage())


@contextmanager
def attached(*, quiet: bool) -> Iterator[None]:
    """Show each distinct note and warning once, without Python's decoration."""
    handler = _Notes()
    level = log.level

    def show(message: object, *_: object, **__: object) -> None:
        log.warning("warning: %s", message)

    log.addHandler(handler)
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        with warnings.catch_warnings(action="always", category=PurtreeWarning):
            warnings.showwarning = show
            yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@contextmanager
def progress(task: str) -> Iterator[Progress]:
    """On a terminal, a bar once a task has taken a second; in a log, nothing."""
    if not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        yield None
        return
    from tqdm import tqdm

    shape = "{desc}: {percentage:3.0f}% |{bar:20}| {elapsed}"
    with tqdm(desc=task, total=1, delay=1, leave=False, bar_format=shape) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance


def check_files(arguments: Namespace) -> None:
    """Refuse, before the work is done, a file that cannot be written or that is also read."""
    flags: dict[str, Flag] = {each.dest: each for each in arguments.flags}
    output = arguments.output
    suffix = Path(output or "").suffix.lower()
    if suffix in _UNWRITTEN and suffix not in flags["output"].binary:
        raise OptionError(f"Cannot write {output}: results are text. For a table, use .csv.")
    if "format" in flags and (formats := flags["format"].settings.get("choices")):
        arguments.format = arguments.format or _SUFFIXES.get(suffix, formats[0])
        if arguments.format not in formats:
            raise OptionError(f"This writes {', '.join(formats)}. Name the --format of {output}.")
    if chart := arguments.chart:
        chart_format(chart)
    sources = given(arguments, [each for each in flags.values() if each.reads])
    writers: dict[str, str] = {}
    for name, path in _destinations(arguments):
        place = os.path.normcase(os.path.realpath(path))
        if place in writers:
            raise OptionError(f"{writers[place]} and {name} both name {path}.")
        writers[place] = name
        _check_destination(path, sources.values())


def _destinations(arguments: Namespace) -> Iterator[tuple[str, str]]:
    """Each file to be written, after the name of its flag."""
    for each in arguments.flags:
        if each.writes and (value := each.value(arguments)) not in (None, "-"):
            paths = value if isinstance(value, list) else [value]
            yield from ((each.names[0], path) for path in paths)


def _check_destination(path: str, sources: Iterable[str]) -> None:
    if os.path.isdir(path) or not os.path.isdir(Path(path).parent):
        fault = "it is a folder" if os.path.isdir(path) else "its folder does not exist"
        raise OptionError(f"Cannot write {path}: {fault}.")
    for source in sources if os.path.isfile(path) else ():
        for each in [0] if source == "-" else [source, *glob.glob(source, recursive=True)]:
            with suppress(OSError):
                if os.path.samestat(os.stat(path), os.stat(each)):
                    raise OptionError(
                        f"{path} is also an input, and would be lost. Name another file."
                    )


def encoded(result: str, path: str | None) -> bytes:
    # Excel takes a CSV file without a byte-order mark for one in the local code page.
    marked = str(path).lower().endswith(".csv") and not result.isascii()
    text = result if result.endswith("\n") or not result else f"{result}\n"
    return text.encode("utf-8-sig" if marked else "utf-8", "backslashreplace")


def emit(result: str | bytes, path: str | None = None, *, is_data: bool = False) -> None:
    """Write a result, text as UTF-8, to standard output or in one step to a file."""
    result = encoded(result, path) if isinstance(result, str) else result
    if path in (None, "-"):
        if sys.stdout is None:
            raise OSError(0, "standard output is closed")
        if not hasattr(sys.stdout, "buffer"):  # As in a notebook.
            sys.stdout.write(result.decode("utf-8", "replace"))
            return
        sys.stdout.flush()
        left = memoryview(result)
        while left:
            left = left[sys.stdout.buffer.write(left) :]
        sys.stdout.buffer.flush()
        return
    require_replaceable(str(path), result, is_data=is_data)
    write_atomically(str(path), result)
    log.info("Wrote %s.", path)


def chart_format(path: str) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _PICTURES:
        raise OptionError(f"--chart takes a file that ends in .{', .'.join(_PICTURES)}: {path}.")
    return suffix


def emit_chart(result: object, path: str, lang: Lang, rows: object = None) -> None:
    buffer = io.BytesIO()
    to_chart(result, lang=lang, rows=rows).savefig(buffer, format=chart_format(path), dpi=150)
    emit(buffer.getvalue(), path)


def on_terminal(arguments: Namespace, *, even_with_output: bool = False) -> bool:
    """Whether a person will read the result as it is printed."""
    printed = even_with_output or arguments.output in (None, "-")
    return bool(printed and sys.stdout and sys.stdout.isatty())


def room(arguments: Namespace, *, even_with_output: bool = False) -> int | None:
    """The width of the terminal, if the result goes to one."""
    seen = on_terminal(arguments, even_with_output=even_with_output)
    return max(shutil.get_terminal_size().columns, 30) if seen else None


def emit_result(result: Any, arguments: Namespace) -> None:
    """Write one of the library's results in the --format that was asked for."""
    if arguments.format == "json":
        text = json_text(result)
    elif arguments.format == "csv":
        text = to_csv(result, lang=arguments.lang)
    else:
        text = written(result.blocks(words(arguments.lang)), arguments.format, room(arguments))
    emit(text, arguments.output)
