"""What the package shows, loads and needs."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

from support import surface
from support.manual import ROOT

import purtree as pt


def test_the_public_signatures_are_the_listed_ones():
    listed = (ROOT / "tests" / "contract" / "signatures.txt").read_text(encoding="utf-8")
    assert list(surface.lines()) == listed.splitlines()


def test_the_reference_has_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    for module in surface.MODULES:
        for name, value in surface.public(module).items():
            assert f"`{name}`" in page if isinstance(value, type) else f"`{name}(" in page
            assert isinstance(value, type) or name + surface.signature(value) in page


def test_every_public_function_has_an_example():
    """The examples themselves run as doctests."""
    bare = [
        f"{module.__name__}.{name}"
        for module in surface.MODULES
        for name, value in surface.public(module).items()
        if not isinstance(value, type) and ">>>" not in (value.__doc__ or "")
    ]
    assert bare == []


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
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(copy / "py.typed"))
    path = {"PYTHONPATH": str(copy.parent), "PYTHONSAFEPATH": "1"}
    code = "import purtree.base.kernels as k, purtree.cli as c; k._PATIENCE = 0; c.main()"
    command = [sys.executable, "-c", code, "fit", "-", "-t", "y", "-a", "cart"]
    rows = "".join(f"{i},{'ab'[i > 30]}\n" for i in range(60))
    given = {"input": f"x,y\n{rows}", "env": os.environ | nowhere | path, "encoding": "utf-8"}
    done = subprocess.run(command, capture_output=True, check=True, **given)
    assert "Compiling" in done.stderr
    assert "IF x > 30.5 THEN y = b" in done.stdout


def test_a_report_is_the_first_thing_that_a_process_makes(tmp_path):
    path = tmp_path / "model.json"
    pt.save(pt.cart(pt.dataset({"x": [1, 2, 3, 4], "y": list("aabb")}, "y", event="b")), path)
    code = "import sys, purtree as pt; print(pt.export.to_html(pt.load(sys.argv[1]))[:15])"
    printed = subprocess.check_output([sys.executable, "-c", code, path], encoding="utf-8")
    assert printed == "<!DOCTYPE html>\n"


def test_the_help_loads_no_command():
    code = "import sys, purtree.cli as c; c.main(['--help']); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8")
    assert not {"numpy", "attrs", "purtree.cli.fit"} & set(printed.splitlines()[-1].split())


def test_a_record_prints_in_a_process_that_only_unpickled_it():
    tree = pt.id3(pt.examples.weather())
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    command = [sys.executable, "-Xutf8", "-c", code]
    printed = subprocess.check_output(command, input=pickle.dumps(tree))
    assert printed.decode().splitlines() == f"{tree}\n".splitlines()


def test_every_name_is_listed_and_no_other_is_made_up():
    assert set(pt.__all__) <= set(dir(pt))
    assert all(hasattr(pt, name) for name in pt.__all__)
    assert not hasattr(pt, "grow")


def test_pruning_and_printing_rules_load_only_the_core():
    code = (
        "import sys, purtree as pt; tree = pt.from_counts([(6, 1), (0, 5)]); "
        "print(pt.to_rules(pt.prune.pessimistic()(tree)), *sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-Xutf8", "-c", code], encoding="utf-8")
    ours = [name.split(".") for name in printed.split() if name.startswith("purtree.")]
    assert {name[1] for name in ours} == {"base", "core", "opening", "prune"}
    assert not [name for name in ours if "expected" in name or "grow" in name]
    assert len(ours) < 90
