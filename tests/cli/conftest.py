import shlex
from pathlib import Path

import pytest

import purtree as pt
from purtree.cli import main

EXAMPLES = Path(pt.examples.__file__).parent


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds the example files and model.json."""
    for path in (*EXAMPLES.glob("*.csv"), EXAMPLES / "factory.yaml"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    monkeypatch.chdir(tmp_path)
    pt.save(pt.id3(pt.dataset("weather.csv", "Play", ignore=["No"])), "model.json")

    def call(line, status=0):
        found, (out, err) = main(shlex.split(line)), capsys.readouterr()
        assert found == status, err
        return out, err

    return call
