import time

import pytest

from warehouse import UsageError, Warehouse

SETTINGS = """
vars: {folder: data, factor: 1}
after_publish: echo "${WAREHOUSE_TARGET}:$(basename "$WAREHOUSE_DATABASE")" >> published.txt
targets:
  dev: {vars: {folder: sample}, threads: "${THREADS:-1}"}
  prod: {database: "${PROD_FOLDER}/shop.duckdb", vars: {factor: 10}}
"""


@pytest.fixture
def project(write):
    write("warehouse.yml", SETTINGS)
    write("etl/s.yml", "sources: {s: {path: '${folder}/*.csv', columns: {n: integer}}}\nfacts: {f: {from: s}}")
    write("marts/m/total.sql", "select sum(n) * {{ var('factor') }} as total from core.f")
    write("marts/m/mart.yml", "file: m.duckdb")
    write("data/a.csv", "n\n1\n2\n")
    write("sample/a.csv", "n\n1\n")


def total(cli, *flags):
    return cli("sql", "select total::int as total from m.total", "--format=json", *flags).json()[0]["total"]


def test_targets_share_nothing(project, cli, tmp_path, monkeypatch):
    assert cli("run", "--target", "dev").status == 0  # prod's variable need not be set
    assert "Nothing is published" in cli("sql", "from m.total").err
    assert "line 5: the environment has no PROD_FOLDER" in cli("run", "--target", "prod").err
    monkeypatch.setenv("PROD_FOLDER", str(tmp_path))
    assert cli("run", "--target", "prod").status == cli("run").status == 0
    assert [total(cli, "--target=dev"), total(cli, "--target=prod"), total(cli)] == [1, 30, 3]
    assert (tmp_path / "published.txt").read_text().split() == [
        "dev:warehouse.dev.duckdb",
        "prod:shop.duckdb",
        ":warehouse.duckdb",
    ]
    assert {path.name for path in tmp_path.glob("m*.duckdb")} == {"m.dev.duckdb", "m.prod.duckdb", "m.duckdb"}
    assert [len(cli("status", "--format=json", *flags).json()["runs"]) for flags in ([], ["--target=dev"])] == [1, 1]
    monkeypatch.setenv("WAREHOUSE_TARGET", "dev")
    assert total(cli) == 1
    assert Warehouse(tmp_path, target="prod").sql("select total::int from m.total").fetchall() == [(30,)]
    assert cli("mine", "sample", "core.f", "--size=5", "--target=prod", "--format=json").json()[1]


def test_a_run_with_nothing_new_notices_the_environment(project, cli, monkeypatch):
    time.sleep(0.05)  # so that the files' times count as settled
    assert cli("run").status == 0
    assert "Nothing is new" in cli("run").out
    monkeypatch.setenv("folder", "sample")
    assert cli("run").status == 0
    assert total(cli) == 1


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ("{prod: {}}", 'no target "dev"'),
        ("{dev: {database: a.duckdb}, prod: {database: ./a.duckdb}}", "the same database"),
        ("{dev: {}, prod: {databse: a}}", 'Did you mean "database"'),
        ("{dev: {threads: many}}", "line 1: threads"),
        ("{dev: {}, ../x: {}}", "names of files"),
        ("{dev: 3}", "name: value"),
    ],
)
def test_mistakes(write, tmp_path, targets, message):
    write("warehouse.yml", f"targets: {targets}")
    with pytest.raises(UsageError, match=message):
        Warehouse(tmp_path, target="dev")


def test_a_failure_is_logged_for_its_own_target_alone(project, cli, write, tmp_path):
    assert cli("run", "--target", "dve").status == 2
    write("warehouse.yml", SETTINGS + "threads: many\nkeep_versions: -1")
    assert cli("run", "--target", "dev").status == 2
    assert [path.name for path in tmp_path.glob("*.log")] == ["warehouse.dev.duckdb.log"]
