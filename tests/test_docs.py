"""Runs every example in the manual, inside a copy of the demo."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from warehouse import Warehouse
from warehouse.cli import app
from warehouse.mining.registry import FAMILIES
from warehouse.scaffold.demo import NEXT_STEPS
from warehouse.scaffold.schema import FILES, json_schema

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_commands(script, cli):
    """Plain `warehouse` commands run in this process, which is much quicker. Others get a shell."""
    lines = [line for line in script.replace("\\\n", " ").splitlines() if line.strip() and line[0] != "#"]
    if all(line.startswith("warehouse ") and not re.search(r" [|>] [^\"']*$|\*|\$", line) for line in lines):
        for line in lines:
            outcome = cli(*shlex.split(line, comments=True)[1:])
            assert outcome.status == 0, f"{line}\n{outcome.err}"
    else:
        environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            env=environment,
            capture_output=True,
            text=True,
            input="",
            check=False,
        )
        assert done.returncode == 0, f"{script}\n{done.stderr}"


@pytest.fixture
def in_demo(demo, tmp_path, cli):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_examples_run(page, in_demo, cli):
    variables = {}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "sh":
            run_commands(code, cli)
        elif language == "python":
            exec(code, variables)
        elif language == "sql":
            Warehouse().sql(code).fetchall()


def test_the_demos_suggestions_run(in_demo, cli):
    run_commands("\n".join(NEXT_STEPS), cli)


def test_yaml_fits_the_json_schemas():
    validators = {kind: jsonschema.Draft202012Validator(json_schema(kind)) for kind in FILES}
    texts = [code for page in PAGES for language, code in BLOCK.findall(page.read_text()) if language == "yaml"]
    texts += [path.read_text() for folder in ("etl", "marts", "examples") for path in (ROOT / folder).rglob("*.yml")]
    for text in texts:
        settings = YAML(typ="safe").load(re.sub(r"\d{4}-\d\d-\d\d", r"x\g<0>", text))
        errors = [jsonschema.exceptions.best_match(each.iter_errors(settings)) for each in validators.values()]
        assert None in errors, f"{text}\n{[error.message for error in errors]}"
    assert not validators["mart"].is_valid({"models": {"m": {"method": "kmeans", "from": "t", "colums": ["a"]}}})
    assert not validators["etl"].is_valid({"facts": {"f": {"from": "s", "measures": {"x": "summ"}}}})


def test_the_reference_is_current():
    generated = runpy.run_path(str(ROOT / "docs/generate_reference.py"))["reference"]()
    assert (ROOT / "docs/reference.md").read_text() == generated, "run: python docs/generate_reference.py"


def test_every_command_and_method_has_an_example():
    text = "".join(page.read_text() for page in PAGES if page.name != "reference.md")
    commands = [command.callback.__name__ for command in app.registered_commands]
    wanted = [f"warehouse {name}" for name in commands] + [f"warehouse mine {name}" for name in FAMILIES]
    assert [each for each in wanted if each not in text] == []


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"]\((?!http)([^)#]+)", page.read_text())]
    assert [link for page, link in links if not (page.parent / link).exists()] == []
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
