"""What the package shows, loads and needs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import surface
from manual import ROOT
from support import run

import purtree as pt


def test_the_public_signatures_are_the_listed_ones():
    listed = (ROOT / "tests" / "signatures.txt").read_text(encoding="utf-8")
    assert list(surface.lines()) == listed.splitlines()


def test_the_reference_has_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    for module in surface.MODULES:
        for name, value in surface.public(module).items():
            assert f"`{name}`" in page if isinstance(value, type) else f"`{name}(" in page
            assert isinstance(value, type) or name + surface.signature(value) in page


def test_an_example_loads_nothing_heavy_or_optional():
    code = "import sys, purtree.cli as c; c.main(['fit', '--example', 'loan']); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8")
    heavy = "duckdb matplotlib numba openpyxl pandas polars pyarrow pyspark scipy sklearn sqlglot"
    assert set(printed.splitlines()[-1].split()) & {"numpy", *heavy.split()} == {"numpy"}


def test_an_install_where_nothing_can_be_cached(tmp_path):
    """Files stand where the cache folders would go, which stops even root from writing."""
    copy = tmp_path / "site" / "purtree"
    shutil.copytree(Path(pt.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for folder, _, _ in list(os.walk(copy)):
        Path(folder, "__pycache__").touch()
    rows = "".join(f"{i},{'ab'[i > 30_000]}\n" for i in range(60_000))
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(copy / "py.typed"))
    path = {"PYTHONPATH": str(copy.parent), "PYTHONSAFEPATH": "1"}
    done = run("fit", "-", "-t", "y", "-a", "cart", stdin=f"x,y\n{rows}", **nowhere, **path)
    assert "Compiling" in done.stderr
    assert "IF x > 30000.5 THEN y = b" in done.stdout
