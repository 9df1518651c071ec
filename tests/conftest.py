import fcntl
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings

from warehouse import Warehouse
from warehouse.cli import main
from warehouse.scaffold.demo import write_demo

settings.register_profile(
    "quick",
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=500)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session")
def datasets():
    """The folder of public data sets. Tests that need it skip without it."""
    folder = os.environ.get("WAREHOUSE_DATASETS")
    if not folder:
        pytest.skip("WAREHOUSE_DATASETS is not set")
    return Path(folder)


@pytest.fixture
def wh(tmp_path):
    """A warehouse in an empty folder: enough to mine files, queries and Arrow tables."""
    return Warehouse(tmp_path)


@pytest.fixture(scope="session")
def demo(tmp_path_factory, worker_id):
    """The folder of a built demo project, shared by all tests. Copy it before changing it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "demo"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "warehouse.duckdb").exists():
            write_demo(folder)
            Warehouse(folder).run()
    return folder


@pytest.fixture
def write(tmp_path):
    """Writes dedented text to a file under the test's folder."""

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs the command line in this process, in the test's folder."""
    monkeypatch.chdir(tmp_path)

    def cli(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(each) for each in arguments])
        return Outcome(stopped.value.code or 0, *capfd.readouterr())

    return cli


@pytest.fixture(scope="session")
def shell():
    """Runs a script in the official DuckDB shell, and gives the rows of its one query."""

    def shell(script, database=None):
        command = [Path(sys.executable).with_name("duckdb"), "-json", "-bail"]
        command += ["-readonly", database] if database else []
        done = subprocess.run(command, input=script, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "[]")

    return shell
