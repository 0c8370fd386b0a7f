"""Showing the widget without a notebook. Voilà serves it, from a folder of the user's own.

Voilà starts a new process each time that the page is loaded, so the state is kept in that folder.
"""

import json
import os
import secrets
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from voila.app import Voila

# Voilà's own page links to fonts on the network, which the browser is hereby told not to fetch.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'none'"
_CELL = """from pathlib import Path
from purtree.apps.workbench.keeping import latest
from purtree.apps.workbench.widget import Workbench
Workbench(latest(Path.cwd()), Path.cwd())
"""


def _write_notebook(folder: Path) -> Path:
    """With a kernel of its own, since the user's usual one may be another Python."""
    kernel = {"name": "purtree", "display_name": "purtree", "language": "python"}
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (folder / "kernels" / "purtree").mkdir(parents=True)
    (folder / "kernels" / "purtree" / "kernel.json").write_text(json.dumps(kernel | {"argv": argv}))
    cell: dict[str, object] = {"cell_type": "code", "source": _CELL, "metadata": {}}
    cells = [cell | {"outputs": [], "execution_count": None}]
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}}
    path = folder / "purtree.ipynb"
    path.write_text(json.dumps(notebook | {"cells": cells}))
    return path


def serve(folder: Path, port: int, announce: Callable[[str], None]) -> None:
    """Serve the state in a folder on loopback until interrupted, and `announce` the address."""
    token = secrets.token_urlsafe(24)
    others = os.environ.get("JUPYTER_PATH", "")
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [str(folder), others]))
    host = Voila()
    host.initialize(
        [
            str(_write_notebook(folder)),
            "--Voila.ip=127.0.0.1",
            f"--Voila.port={port}",
            f"--Voila.token={token}",
            "--Voila.log_level=ERROR",
            "--Voila.open_browser=True",
            f"--Voila.connection_dir_root={folder}",
            f"--KernelManager.transport={'ipc' if os.name == 'posix' else 'tcp'}",
        ]
    )
    host.tornado_settings = {
        "headers": {"Content-Security-Policy": _POLICY},
        "ws_ping_timeout": 30_000,
    }
    host.launch_browser = lambda: announce(f"http://127.0.0.1:{host.port}/?token={token}")
    if sys.platform != "win32":  # Closing the terminal stops it as Ctrl+C does.
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    host.start()
