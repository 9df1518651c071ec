"""Whatever a YAML file holds, it loads as written or a message gives the line."""

import random
import re
import shutil

import pytest

from warehouse.errors import UsageError
from warehouse.mining import registry
from warehouse.project.load import load_project
from warehouse.project.method_calls import Methods

ODD = ["null", "[]", "{}", "[[]]", "[null]", "1", "-1", "1e999", ".nan", "true", "2024-13-45", "<<", "=", "0x", "ü"]
ODD += ["sales", "date", "{a: b}", "{[a]: b}", '""', '"\\0"', '"\\ud800"', "&a [*a]", "*a", "!!bool x", "!a", "[" * 500]
SOURCE = "sources:\n  s:\n    path: s.csv\n"


def load(folder):
    return load_project(folder, Methods(registry.FUNCTIONS, registry.options_of))


def mutated(rng, text):
    part = rng.choice([r"\w+(?=:)", r"(?<=: )[^,{}\n]+", r"(?<=: )\S.*", r"\w+", r".*\n", r"(?s)\n.*", "."])
    found = rng.choice(list(re.finditer(part, text)))
    new = rng.choice([rng.choice(ODD), rng.choice(ODD), "", found[0] * 2, chr(rng.randrange(256))])
    return text[: found.start()] + new + text[found.end() :]


def test_mutations_of_the_demo(tmp_path, pytestconfig):
    for folder in ("etl", "marts"):
        shutil.copytree(pytestconfig.rootpath / folder, tmp_path / folder)
    messages = []
    for seed in range(40):
        rng = random.Random(seed)
        path = rng.choice(sorted(tmp_path.rglob("*.yml")))
        text = path.read_text(encoding="utf-8")
        path.write_text(mutated(rng, text), encoding="utf-8")
        try:
            load(tmp_path)
        except UsageError as error:
            messages.append(str(error))
        path.write_text(text, encoding="utf-8")
    assert len(messages) > 20
    assert [each for each in messages if not re.match(r"\S+\.yml, line \d+: ", each)] == []


def test_values_keep_their_spelling(tmp_path, write):
    columns = "{01: {type: text, fill: 0000, map: {007: 1.50, TRUE: +47, 1.10: null}}, true: text}"
    write("etl/a.yml", f"{SOURCE}    nulls: [-99.00, None, 2024-13-45]\n    skip_lines: 02\n    columns: {columns}")
    source = load(tmp_path).sources["s"]
    assert list(source.columns) == ["01", "true"]
    assert source.columns["01"].map == {"007": "1.50", "TRUE": "+47", "1.10": None}
    assert (source.columns["01"].fill, source.skip_lines) == ("0000", 2)
    assert source.nulls == ["-99.00", "None", "2024-13-45"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("timezone: Mars/Olympus", "line 5: timezone: .* is not a time zone"),
        ("description: !secret x", "line 5: the tag !secret"),
        ('description: "\\ud800"', "line 5: an escape"),
        ("<<: 3", "line 5: `<<` takes"),
        ("nulls: &a [*a]", "an alias of itself"),
        (f"nulls: [&a0 [x], {', '.join(f'&a{n + 1} [*a{n}, *a{n}]' for n in range(60))}]", "more than 100,000 values"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_refused(tmp_path, write, line, message):
    write("etl/a.yml", f"{SOURCE}    columns: {{a: text}}\n    {line}\n")
    with pytest.raises(UsageError, match=message):
        load(tmp_path)


def test_database_that_is_a_folder(tmp_path, write):
    write("warehouse.yml", "database: .")
    with pytest.raises(UsageError, match=r'line 1: "\." is a folder'):
        load(tmp_path)
