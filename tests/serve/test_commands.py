"""What all commands have in common."""

import shutil
import subprocess
import sys

import pytest

SWALLOWERS = {
    "import": "import swallowing",
    "finalizer": "type('Dropped', (), {'__del__': lambda self: signal.raise_signal(signal.SIGINT)})()",
}


@pytest.mark.parametrize("place", SWALLOWERS)
def test_ctrl_c_is_not_lost(write, place):
    write("swallowing.py", "import signal\ntry: signal.raise_signal(signal.SIGINT)\nexcept BaseException: pass")
    script = f"""
        import signal, time
        from warehouse.cli import app, program

        @app.command()
        def wait():
            {SWALLOWERS[place]}
            time.sleep(30)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        program()
    """
    done = subprocess.run([sys.executable, write("main.py", script), "wait"], capture_output=True, check=False)
    assert (done.returncode, done.stderr.strip()) == (130, b"")


def test_ctrl_c_stops_a_query_that_another_thread_works_on(write, tmp_path):
    script = """
        import os, signal, threading
        from warehouse.cli import program, rows

        def emit(*arguments, original=rows.emit):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            original(*arguments)

        rows.emit = emit
        signal.signal(signal.SIGINT, signal.default_int_handler)
        program()
    """
    query = "set threads = 16; select sum(range) from range(1_000_000_000_000)"
    command = [sys.executable, write("main.py", script), "sql", query]
    done = subprocess.run(command, capture_output=True, check=False, cwd=tmp_path, timeout=60)
    assert (done.returncode, done.stderr.strip()) == (130, b"")


def test_a_query_imports_only_what_it_needs(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "warehouse", "sql", "select 1", "--format", "json"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path).stderr.splitlines()
    modules = {line.rpartition(" ")[2] for line in lines}
    assert "duckdb" in modules
    assert not modules & {"numpy", "pyarrow", "jinja2", "sqlglot", "warehouse.mining.patterns"}


@pytest.mark.parametrize("command", ["sql", "shell", "cube", "export", "report"])
def test_readers_say_the_same_before_the_first_run(cli, tmp_path, command):
    done = cli(command, *([] if command == "report" else ["from core.sales"]))
    assert (done.status, done.err.partition(" yet. ")[0]) == (2, f"Nothing is published in {tmp_path}")
    assert not list(tmp_path.iterdir())


def test_a_query_that_cannot_run_says_what_to_do(cli, demo):
    for query, advice in [("from nowhere", "meta.catalog"), ("create table t (a int)", "marts/MART/NAME.sql")]:
        done = cli("sql", query, "--project", demo)
        assert (done.status, advice in done.err) == (2, True)


@pytest.mark.parametrize("flag", ["--output", "--plot"])
def test_a_bad_file_name_is_refused_before_any_mining(cli, flag):
    assert cli("mine", "rules", "no_such_table", flag, "rules.xlsx").err.startswith(f"{flag}: the name should end in")


def test_status_says_when_it_leaves_rows_out(cli, write):
    write("a.csv", "n\n" + "x\n" * 25)
    write("etl/a.yml", "sources: {a: {path: a.csv, columns: {n: integer}}}\nfacts: {a: {from: a}}")
    assert cli("run").status == 1
    assert "and 5 more" in cli("status").out


def test_reading_and_serving_do_not_import_pandas(demo, tmp_path):
    shutil.copytree(demo, tmp_path / "demo")
    script = """if True:
        import sys
        from warehouse.cli import main

        for command in sys.argv[1:]:
            assert main(command.split("|")) == 0, command
            assert "pandas" not in sys.modules, command
    """
    commands = [
        "mine|itemsets|data/sales_2024-01.csv|--basket|Basket ID|--item|Product ID|--min-support|0.1",
        "cube|sales|--by|region|--pivot|year",
        "sql|from core.dim_store",
        "export|exported|--select|core.dim_store",
        "report",
    ]
    done = subprocess.run(
        [sys.executable, "-c", script, *commands], cwd=tmp_path / "demo", capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
