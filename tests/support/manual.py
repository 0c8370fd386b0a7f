"""Running the examples of a Markdown page.

A `python` or `sh` block is run unless marked `not-run`, and a `text` block after it is what it
prints, with ... for anything. `file=NAME` saves a block. `needs=` names Spark or a reference file.
"""

import contextlib
import importlib.util
import io
import os
import re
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


def _shell(code):
    need(shutil.which("bash"), "bash")
    script = f'purtree() {{ "{sys.executable}" -m purtree "$@"; }}\n{code}'
    done = subprocess.run(["bash", "-ec", script], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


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
            yield expected, _shell(code)
        elif language == "python" and key != "not-run":
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(code, names)
            yield expected, printed.getvalue()
