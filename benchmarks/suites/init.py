"""Drafting a project against loading it, each as a whole process."""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.data import WORK, write_complete_journey
from benchmarks.runner import Case

FOLDER = WORK / "init"
EXPORTS = FOLDER / "exports"


def write_exports():
    write_complete_journey(EXPORTS)


def warehouse(*arguments):
    subprocess.run([Path(sys.executable).with_name("warehouse"), *arguments], check=True, capture_output=True)


def draft(project):
    warehouse("init", project, "--from", EXPORTS)
    return (project / "etl" / "star.yml").read_text(encoding="utf-8")


def init(clock):
    shutil.rmtree(FOLDER / "drafted", ignore_errors=True)
    with clock:
        return draft(FOLDER / "drafted")


def load(clock):
    """The drafted star alone: mining the starter mart is no part of the load."""
    project = FOLDER / "loaded"
    shutil.rmtree(project, ignore_errors=True)
    declared = draft(project)
    shutil.rmtree(project / "marts")
    with clock:
        warehouse("run", "--project", project)
    return declared


CASES = [
    Case("init on Complete Journey", init, {"its load": load}, target="0.33× (3 loads)", prepare=write_exports),
]
