"""Running the examples of a Markdown page.

A `python` or `sh` block is run unless marked `not-run`, and a `text` block after it is what it
prints, with ... for anything. `file=NAME` saves a block. `needs=` names Spark or a reference file.
`status=N` is the exit status of a block's last command, and with 2 its error is shown too.
"""

import contextlib
import importlib.util
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from support import need, shared

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.M | re.S)


def _provide(what):
    if what == "spark":
        need(shutil.which("java") and importlib.util.find_spec("pyspark"), "Java or PySpark")
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    else:
        shutil.copy(shared("reference", what), what)


def _commands(code, last_status):
    """They run without a shell, since they must work in any."""
    lines = code.splitlines()
    printed = []
    for line, status in zip(lines, [0] * (len(lines) - 1) + [last_status], strict=True):
        command = [sys.executable, "-m", *shlex.split(line)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
        assert done.returncode == status, done.stderr
        printed += [done.stdout, done.stderr if status == 2 else ""]
    return "".join(printed)


def examples(page):
    """Run a page in the current folder, giving what each example should print and what it did."""
    names = {}
    for block in _BLOCK.finditer(page.read_text(encoding="utf-8")):
        language, mark, code, expected = block.groups()
        key, _, value = mark.partition("=")
        if key == "needs":
            _provide(value)
        if key == "file":
            Path(value).write_text(code, encoding="utf-8")
        elif language == "sh" and key != "not-run":
            yield expected, _commands(code, int(value) if key == "status" else 0)
        elif language == "python" and key != "not-run":
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(code, names)
            yield expected, printed.getvalue()
