import shlex
from pathlib import Path

import pytest

from purtree.cli import main

INPUTS = Path(__file__).parent / "inputs"


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds the input files."""
    for path in INPUTS.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    monkeypatch.chdir(tmp_path)

    def call(line, status=0):
        found, (out, err) = main(shlex.split(line)), capsys.readouterr()
        assert found == status, err
        return out, err

    return call
