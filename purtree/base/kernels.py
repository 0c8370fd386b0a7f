"""Running a kernel without a compiler on small inputs, and through Numba on large ones.

Importing Numba takes about half a second and compiling takes several, so neither happens until
enough work has been asked for to repay it.
"""

import logging
import os
import sys
import threading
import zlib
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

# Work is counted in the steps of an array operation, of which about 25 million take a second.
_PATIENCE = 100_000_000
_PATIENCE_IF_CACHED = 3_000_000
_CALL = 3_000  # What a function of array operations costs, however small the arrays.
_INTERPRETED = 50  # What a step costs in a Python loop.

_log = logging.getLogger("purtree")
_lock = threading.Lock()
_pending_helpers: list[Callable[..., Any]] = []
_spent = 0


def expect(steps: int) -> None:
    """Count work that is yet to come, so that any compiling is done before it and not during it."""
    global _spent
    _spent += steps


def helper(function: F) -> F:
    """Mark a function that kernels call."""
    _pending_helpers.append(function)
    return function


def where(condition: Any, yes: Any, no: Any) -> Any:
    """`np.where` for a helper that serves both forms of a kernel: numbers stay numbers."""
    if isinstance(condition, np.ndarray):
        return np.where(condition, yes, no)
    return yes if condition else no


AHEAD = 48  # How many steps before a lookup its prefetch is made.


def prefetch(array: object, index: int) -> None:
    """Once compiled, ask the processor to start loading `array[index]`. It changes no result."""


class Kernel(Generic[F]):
    """A loop over arrays, and a function that does the same work by whole-array operations."""

    def __init__(self, loop: F, by_arrays: F, variant: str = "") -> None:
        """Each `variant` of one loop is compiled and cached by itself."""
        self._variant = variant
        self.plain = loop
        self.by_arrays = by_arrays
        self._compiled: F | None = None

    def pick(self, steps: int, *, only_loop: bool = False) -> F:
        """The best way to run about this many steps. All give the same results."""
        global _spent
        if self._compiled is not None:
            return self._compiled
        _spent += steps * _INTERPRETED if only_loop else steps + _CALL
        if _spent > _PATIENCE or (_spent > _PATIENCE_IF_CACHED and self._is_cached):
            return self.compiled()
        return self.plain if only_loop else self.by_arrays

    @cached_property
    def _name(self) -> str:
        """Numba's cache watches only a kernel's own file, so this tells of its helpers' too."""
        folder = Path(self.plain.__code__.co_filename).parent
        return f"{self.plain.__name__}{self._variant}_{_checksum(folder):x}"

    @cached_property
    def _is_cached(self) -> bool:
        """Found without importing Numba. A read-only install uses the cache of the user."""
        pattern = f"*.{self._name}-*.nbc"
        if named := os.environ.get("NUMBA_CACHE_DIR"):
            return any(Path(named).glob(f"*/{pattern}"))
        own = Path(self.plain.__code__.co_filename).with_name("__pycache__")
        return any(own.glob(pattern)) or any(_users_cache().glob(f"{own.parent.name}_*/{pattern}"))

    @property
    def needs_compiling(self) -> bool:
        return self._compiled is None and not self._is_cached

    def compiled(self) -> F:
        with _lock:
            if self._compiled is None:
                self._compiled = cast(F, _Compiled(self.plain, self._name))
            return self._compiled


def _users_cache() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA", ""), "numba", "Cache")
    if sys.platform == "darwin":
        return Path(os.path.expanduser("~/Library/Caches/numba"))
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "numba")


@cache
def _checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(map(Path.read_bytes, sorted(folder.glob("*.py")))))


class _Compiled:
    """A loop compiled by Numba. After any fault in the cache on disk, it does without one."""

    def __init__(self, loop: Callable[..., Any], name: str) -> None:
        _register_helpers()
        loop.__qualname__ = name
        self._loop = loop
        try:
            self.jitted = _jit(loop, cached=True)
        except (RuntimeError, OSError):  # Neither the install nor the user's folder is writable.
            self._do_without_cache()
            return
        if not any(Path(self.jitted.stats.cache_path).glob(f"*.{name}-*.nbc")):
            _say_once("Compiling the fast loops. This happens once and takes a few seconds.")

    def __call__(self, *arguments: object) -> object:
        """Numba reads and writes its cache before the loop starts, so a second try is safe."""
        try:
            return self.jitted(*arguments)
        except MemoryError:
            raise
        except Exception:  # Unpickling a damaged file can raise anything.
            self._do_without_cache()
        return self.jitted(*arguments)

    def _do_without_cache(self) -> None:
        _say_once(
            "Compiling the fast loops, whose cache cannot be used. To keep them, set "
            "NUMBA_CACHE_DIR to an empty folder."
        )
        self.jitted = _jit(self._loop, cached=False)


def _jit(loop: Callable[..., Any], *, cached: bool) -> Any:
    import numba

    return numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, cache=cached)(loop)


def _register_helpers() -> None:
    from numba.extending import register_jitable

    _register_primitives()
    while _pending_helpers:
        register_jitable(error_model="numpy", no_cfunc_wrapper=True)(_pending_helpers.pop())


@cache
def _register_primitives() -> None:
    from numba.extending import overload

    overload(where)(lambda condition, yes, no: lambda condition, yes, no: yes if condition else no)
    overload(prefetch, strict=False)(lambda array, index: _prefetcher())


@cache
def _prefetcher() -> Callable[[Any, Any], None]:
    """Prefetching saves a fifth of the time on millions of rows, but needs Numba's private names.

    So it is tried first, and does nothing if they are gone.
    """
    from numba import types
    from numba.extending import intrinsic

    hint = intrinsic(lambda _, array, index: (types.none(array, index), _emit_prefetch))

    def fetch(array: Any, index: Any) -> None:
        hint(array, index)

    try:
        _jit(fetch, cached=False)(np.zeros(1), 0)
    except Exception:
        return lambda array, index: None
    return fetch


def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    from llvmlite import ir
    from numba import types
    from numba.core.cgutils import get_or_insert_function, unpack_tuple

    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    offset = builder.mul(index, unpack_tuple(builder, array.strides)[0])
    pointer = ir.IntType(8).as_pointer()
    word = ir.IntType(32)
    address = builder.gep(builder.bitcast(array.data, pointer), [offset])
    kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
    hint = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(hint, [address, word(0), word(3), word(1)])  # To read, to keep, as data.
    return context.get_dummy_value()


@cache
def _say_once(message: str) -> None:
    _log.info(message)


def available_threads() -> int:
    """The cores that this process may use, up to 8 or the limit set for Numba or OpenMP."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get("NUMBA_NUM_THREADS") or os.environ.get("OMP_NUM_THREADS") or ""
    return max(1, min(cores or 1, int(limit) if limit.isdecimal() else 8))
