"""The unit tests of a project's SQL, in tests/*.yml."""

from typing import Any

from pydantic import Field

from warehouse.project.declaration import Declaration, Described
from warehouse.project.files import ProjectFiles

Rows = list[dict[str, Any]] | str


class UnitTest(Described):
    """A test of one transform or mart table. Rows are a list of `{column: value}`, or the path of a CSV file."""

    table: str = Field(description="The transform or the mart's table to test, such as `finance.performance`.")
    given: dict[str, Rows] = Field({}, description="The rows of each table that it reads. Other columns are NULL.")
    expect: Rows = Field(description="The rows that it should give, in any order. Other columns are not compared.")
    vars: dict[str, Any] = Field({}, description="Variables to set for this test.")


class TestsFile(Declaration):
    """The sections of a YAML file in tests/."""

    tests: dict[str, Any] = Field({}, description="Unit tests, by name.")


def read_unit_tests(files: ProjectFiles) -> dict[str, UnitTest]:
    tests: dict[str, UnitTest] = {}
    for top in map(files.yaml, files.within("tests", ".yml", ".yaml")):
        for name in TestsFile.parse(top.node, top).tests:
            origin = top / "tests" / name
            if name in tests:
                raise origin.error(f'"{name}" is declared already, in {tests[name].origin}.')
            tests[name] = UnitTest.parse(origin.node, origin)
    return tests
