import pytest

from warehouse import Warehouse
from warehouse.project.documents import read_yaml


class Drafted:
    """A project that `init` wrote, and that has run once with no edits."""

    def __init__(self, directory, outcome):
        self.directory, self.out, self.err = directory, outcome.out, outcome.err
        self.text = (directory / "etl/star.yml").read_text(encoding="utf-8")
        etl = read_yaml(directory / "etl/star.yml", "star.yml").node
        self.sources, self.dimensions, self.facts = (etl.get(each, {}) for each in ("sources", "dimensions", "facts"))
        mart = directory / "marts/starter/mart.yml"
        self.models = read_yaml(mart, "mart.yml").node["models"] if mart.exists() else {}
        self.run()

    def run(self):
        Warehouse(self.directory).run()

    def edit(self, old, new):
        assert old in self.text
        self.text = self.text.replace(old, new)
        (self.directory / "etl/star.yml").write_text(self.text, encoding="utf-8")
        return self

    def rows(self, query):
        return Warehouse(self.directory).sql(query).fetchall()

    def one(self, query):
        (row,) = self.rows(query)
        return row if len(row) > 1 else row[0]


@pytest.fixture
def init(cli, tmp_path):
    def init(*arguments):
        outcome = cli("init", "project", "--from", *arguments)
        assert outcome.status == 0, outcome.err
        return Drafted(tmp_path / "project", outcome)

    return init
