"""A compiled loop runs whatever has become of its cache, or of Numba's private names."""

import sys

import numba
import numpy as np
import pytest
from numba.core import caching

from purtree.base import kernels as _compile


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
def test_a_damaged_cache_is_made_again(cache, suffix):
    assert run_afresh() == "compiled"
    [path] = cache.rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:40])
    assert run_afresh() == "compiled"
    assert run_afresh() == "loaded"


def test_a_cache_that_can_be_neither_read_nor_emptied_is_done_without(cache):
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


def test_the_cache_is_read_without_the_private_names(monkeypatch):
    run_afresh()
    monkeypatch.delattr(sys.modules["numba.core.runtime"], "rtsys")
    assert run_afresh() == "loaded"
    assert "load_overload" not in vars(_compile.Kernel(double, double).compiled().jitted._cache)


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
