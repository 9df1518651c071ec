import re

import pytest

from warehouse.mining import registry


@pytest.mark.parametrize("name", registry.FAMILIES)
def test_help_shows_the_few_options_that_matter_first(cli, name):
    options = registry.method(name).options
    assert options.main_options
    assert set(options.main_options) <= options.model_fields.keys()
    sections = dict(re.findall(r"^(\w[\w ]+):\n((?:  .*\n)+)", cli("mine", name, "--help").out, re.MULTILINE))
    assert list(sections) == ["Arguments", "Main options", "More options", "Output", "Reading a file", "Spark"]
    assert 1 <= len(re.findall(r"^  --", sections["Main options"], re.MULTILINE)) <= 8


def test_verbose_logs_each_statement_with_its_time(cli):
    arguments = ["mine", "itemsets", "select 1 as basket, 'tea' as item", "--format", "json"]
    loud, quiet = cli(*arguments, "-v"), cli(*arguments)
    assert loud.json() == quiet.json()
    assert re.search(r"^-- \d+\.\d{3} s\ncreate ", loud.err, re.MULTILINE)
    assert "create " not in quiet.err
    assert re.search(r"^-- \d+\.\d{3} s\nselect 42;", cli("sql", "select 42", "-v").err, re.MULTILINE)
