"""The process of the command line, which both `purtree` and `python -m purtree` start."""

import gc
import sys

_INTERRUPTED = 130  # The status that a shell gives.
_COLLECT_AFTER = 100_000  # New objects. Python's own threshold is 700, or from 3.13 on 2,000.
_LARGE_BLOCK = 30_000_000  # Bytes, just below the 32 MiB up to which glibc adapts.


def _collect_seldom() -> None:
    """A large tree is many records without cycles, which the collector would scan repeatedly."""
    gc.freeze()
    gc.set_threshold(_COLLECT_AFTER)


def _keep_freed_memory() -> None:
    """Once it has freed a large block, glibc reuses smaller ones and does not map each afresh."""
    bytes(_LARGE_BLOCK)  # Its pages are never touched.


def run() -> int:
    """Tune a process that is the command's own, and run it. Other programs call `cli.main`."""
    try:
        from purtree.cli import main

        _collect_seldom()
        _keep_freed_memory()
        return main()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return _INTERRUPTED


if __name__ == "__main__":
    raise SystemExit(run())
