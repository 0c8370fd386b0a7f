"""A compiled loop runs whatever has become of its cache, or of Numba's private names."""

import numba
import numpy as np
import pytest
from numba.core import caching

import purtree as pt
from purtree.base import kernels as _compile
from purtree.base.kernels import Kernel
from purtree.core.grow.search import scan


def double(values):
    for i in range(len(values)):
        values[i] *= 2


def run_afresh():
    compiled = _compile.Kernel(double, double).compiled()
    values = np.array([1.0, 2.5])
    compiled(values)
    assert values.tolist() == [2.0, 5.0]
    return "loaded" if compiled.jitted.stats.cache_hits else "compiled"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_done_without(cache, suffix, caplog):
    assert (run_afresh(), run_afresh()) == ("compiled", "loaded")
    [path] = cache.rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:40])
    _compile._say_once.cache_clear()
    with caplog.at_level("INFO", "purtree"):
        assert run_afresh() == "compiled"
    assert "NUMBA_CACHE_DIR" in caplog.text


def test_a_cache_that_cannot_be_read_is_done_without(cache):
    run_afresh()
    [index] = cache.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert run_afresh() == "compiled"


def test_a_full_disk_does_not_stop_the_loop(monkeypatch):
    def refuse(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(caching.Cache, "save_overload", refuse)
    assert run_afresh() == "compiled"


@pytest.mark.parametrize("is_gone", [False, True])
def test_prefetching_is_dropped_without_the_private_names(monkeypatch, is_gone):
    def gone(*_):
        raise AttributeError("make_array")

    if is_gone:
        monkeypatch.setattr(_compile, "_emit_prefetch", gone)
    fetch = numba.njit(_compile._prefetcher.__wrapped__())
    fetch(np.zeros(3), 2)
    [code] = fetch.inspect_llvm().values()
    assert ("llvm.prefetch" in code) != is_gone


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("odd", [None, "gap", "text", "third class", "entropy"])
def test_a_kernel_that_leaves_code_out_grows_the_same_tree(monkeypatch, task, odd):
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 200)).round(1)
    y = (x + z + rng.normal(size=200) > 0) + (z > 1) * int(odd == "third class")
    z = {"gap": np.where(y & (z > 0), np.nan, z), "text": np.where(z > 0, "up", "down")}.get(odd, z)
    data = pt.dataset({"x": x, "z": z, "y": y}, "y", task=task)
    options = {"criterion": "gain"} if odd == "entropy" and data.classes else {}
    used = []
    monkeypatch.setattr(Kernel, "pick", lambda own, *_, **__: used.append(own) or own.plain)
    monkeypatch.setattr(Kernel, "needs_compiling", False)
    whole = pt.cart(data, **options)
    assert scan._SCAN_PLAINLY not in used
    monkeypatch.setattr(Kernel, "needs_compiling", True)
    assert pt.cart(data, **options) == whole
    assert odd or scan._SCAN_PLAINLY in used


def test_a_first_run_learns_intervals_of_a_column_that_is_blank_at_a_node(monkeypatch):
    monkeypatch.setattr(Kernel, "needs_compiling", True)
    columns = {"x": [np.nan] * 2 + [1.5, 2.5], "z": [0, 1, 2, 2], "y": [0, 1, 9, 9]}
    data = pt.dataset(columns, "y", task="regression")
    assert pt.predict(pt.cart(data, cuts={"x": 3}, prefer=["z"]), data).tolist() == columns["y"]


def test_a_read_only_install_finds_the_cache_in_the_users_folder(tmp_path, monkeypatch):
    def loop():
        pass

    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr("purtree.base.kernels._users_cache", lambda: tmp_path)
    kernel = Kernel(loop, loop)
    assert not Kernel(loop, loop)._is_cached
    (tmp_path / "grow_0123").mkdir()
    (tmp_path / "grow_0123" / f"test_compiling.{kernel._name}-1.py311.1.nbc").touch()
    assert kernel._is_cached
