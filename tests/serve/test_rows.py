"""Printing and saving rows, and `warehouse shell`."""

import csv
import json

import duckdb
import pytest


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_a_saved_csv_holds_no_formula(cli, tmp_path):
    risky, safe = ["=1+1", "+A1", "-1+2", "@SUM(1)", "\tx", "\rx", " =1", "＝1"], ["-5", "+1.5", "a=b", "é"]
    values = ", ".join(f"'{text}'" for text in risky + safe)
    query = f"""select unnest([{values}]) as "=name", -1 as n, '=x'::enum('=x') as n"""
    assert cli("sql", query, "--output", "out.csv").status == 0
    header, *rows = read_csv(tmp_path / "out.csv")
    assert header == ["'=name", "n", "n_1"]
    assert rows == [[text, "-1", "'=x"] for text in [f"'{text}" for text in risky] + safe]


def test_printed_csv_is_exact(cli):
    assert cli("sql", "select '=1+1' as a", "--format", "csv").out == "a\n=1+1\n"


@pytest.mark.parametrize("name", ["out.csv", "out.json", "out.parquet"])
def test_a_failed_write_leaves_the_file(cli, write, name):
    path = write(name, "earlier")
    failing = "select case when range < 9000 then range else error('broken') end from range(10000)"
    assert "broken" in cli("sql", failing, "--output", name).err
    assert (path.read_text(), list(path.parent.iterdir())) == ("earlier", [path])


def test_saving_keeps_permissions_and_every_digit(cli, write):
    path = write("out.parquet", "earlier")
    path.chmod(0o640)
    cli("sql", f"select sum({2**62 + 1}) as total, [total] as totals from range(3)", "--output", path)
    assert duckdb.sql(f"from '{path}'").fetchall() == [(3 * 2**62 + 3, [3 * 2**62 + 3])]
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("name", "fault"), [("out.xlsx", "should end in"), ("no/out.csv", "no folder")])
def test_bad_output(cli, name, fault):
    done = cli("sql", "select 1", "--output", name)
    assert (done.status, fault in done.err) == (2, True)


def test_json_of_odd_values(cli):
    query = """select 1 as a, 2 as a, 3 as _row, 0.1::float as f, ['-inf'::double] as i, 'NaN' as t, null as n,
        {x: date '2024-01-02'} as s, 12345678901234567890123::hugeint as h"""
    [row] = json.loads(cli("sql", query, "--format", "json").out, parse_constant=pytest.fail)
    assert list(row) == ["a", "a_1", "_row", "f", "i", "t", "n", "s", "h"]
    assert list(row.values()) == [
        1,
        2,
        3,
        0.1,
        ["-Infinity"],
        "NaN",
        None,
        {"x": "2024-01-02"},
        12345678901234567890123,
    ]
    assert cli("sql", "select 1 where false", "--format", "json").json() == []


def test_statements_that_are_no_select(cli):
    plan = cli("sql", "explain select 1").out
    assert "Projection" in plan and "\\n" not in plan
    assert cli("sql", "set threads = 1").out == ""
    assert cli("sql", "describe select 1 as a", "--format", "json").json()[0]["column_name"] == "a"
    assert cli("sql", "/* nothing */").status == 2


def test_the_shell_is_read_only_and_has_the_projects_settings(shop, write, cli):
    assert "warehouse run" in cli("shell").err
    write("warehouse.yml", "{timezone: Europe/Oslo, threads: 3}")
    shop.run()
    query = "select count(*) as n, current_setting('timezone') as zone, current_setting('threads') as t from core.sales"
    assert cli("shell", "--", "-json", query).json() == [{"n": 3, "zone": "Europe/Oslo", "t": 3}]
    refused = cli("shell", "delete from core.fact_sales")
    assert (refused.status, "read-only" in refused.err) == (1, True)
