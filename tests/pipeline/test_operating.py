import json
import os
import random
import resource
import subprocess
import sys
import time
from contextlib import contextmanager

import duckdb
import pytest

from warehouse import BusyError, UsageError

KILLS = 100 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 4
RUN = [sys.executable, "-m", "warehouse", "run"]


@contextmanager
def other_process(code):
    """Runs some Python, and keeps its process alive meanwhile."""
    script = f"{code}\nprint('ready', flush=True)\ninput()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            yield process
        finally:
            process.kill()


def connection_to(shop, options=""):
    return f"import duckdb; db = duckdb.connect({str(shop.wh.database)!r}{options})"


def leftovers(shop):
    return {path.name for path in shop.folder.glob("warehouse.duckdb.*")} - {
        "warehouse.duckdb.lock",
        "warehouse.duckdb.log",
        "warehouse.duckdb.versions",
    }


def test_readers_do_not_block_a_run(shop):
    shop.run()
    snapshot = shop.wh.sql("select count(*) from core.sales")
    shop.sales("_2", "3,a,2024-01-07,30")
    with other_process(connection_to(shop, ", read_only=True")):
        shop.run()
    assert (snapshot.fetchall(), len(shop.amounts())) == ([(2,)], 3)


def test_a_writer_is_named_and_what_it_wrote_survives_its_death(shop, cli):
    shop.run()
    with other_process(f"{connection_to(shop)}; db.execute('create table mine as select 42')") as writer:
        assert cli("run").status == 3
        shop.sales("_2", "3,a,2024-01-07,30")
        outcome = cli("run", "--wait", "0.3")
        assert outcome.status == 3
        assert f"PID {writer.pid}" in outcome.err
    assert leftovers(shop) == {"warehouse.duckdb.wal"}
    shop.run()
    assert (shop.rows("from mine"), len(shop.amounts()), leftovers(shop)) == ([(42,)], 3, set())
    assert shop.rows("select tags['storage_version'] from duckdb_databases() where path not null") == [("v1.0.0+",)]


def test_a_second_run_is_turned_away(shop):
    code = f"""
from pathlib import Path
from warehouse.engine import publish, session
held = publish.publishing(Path({str(shop.wh.database)!r}), session.Session(), 0)
held.__enter__()"""
    with other_process(code) as first, pytest.raises(BusyError, match=rf"Another run \(PID {first.pid}\)"):
        shop.run()
    assert shop.run().published


def test_a_users_table_is_never_overwritten(shop):
    with duckdb.connect(shop.wh.database, config={"storage_compatibility_version": "v1.0.0"}) as db:
        db.execute("create schema m; create table m.x as select 42")
    shop.write("marts/m/x.sql", "select 1")
    with pytest.raises(UsageError, match=r"has a m\.x that no run built"):
        shop.run()
    assert shop.rows("from m.x") == [(42,)]


def test_the_file_keeps_its_permissions(shop):
    shop.run()
    shop.wh.database.chmod(0o600)
    shop.run(full_refresh=True)
    assert shop.wh.database.stat().st_mode & 0o777 == 0o600


def test_a_killed_run_leaves_the_old_file_or_the_new(shop):
    shop.write("marts/m/total.sql", "select count(*) from core.sales")
    shop.run()
    rng = random.Random(1)
    for round in range(KILLS):
        before = len(shop.amounts())
        shop.sales(f"_x{round}", *(f"{round * 10_000 + n},a,2024-02-01,1" for n in range(10, 2010)))
        with subprocess.Popen(RUN, cwd=shop.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            while not leftovers(shop) and process.poll() is None:  # until it is past its imports
                time.sleep(0.002)
            time.sleep(rng.uniform(0, 0.4))
            process.kill()
        assert shop.rows("from m.total") == [(len(shop.amounts()),)]
        assert len(shop.amounts()) in (before, before + 2000)
        shop.run()
        assert (shop.rows("from m.total"), leftovers(shop)) == ([(before + 2000,)], set())


@pytest.mark.parametrize("room", [-100_000, 100_000])
def test_running_out_of_room_leaves_the_old_file(shop, room):
    shop.run()
    shop.write("marts/m/big.sql", "select md5(range::text) from range(200000)")
    limit = shop.wh.database.stat().st_size + room
    done = subprocess.run(
        RUN,
        cwd=shop.folder,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        check=False,
    )
    assert (done.returncode, "too large" in done.stderr, "Traceback" in done.stderr) == (1, True, False), done.stderr
    assert (len(shop.amounts()), leftovers(shop)) == (2, set())
    assert shop.run().published


def test_commands_log_and_status(shop, cli):
    shop.write(
        "warehouse.yml",
        """
        after_publish: echo "$WAREHOUSE_STATUS" >> heard
        on_failure: echo "$WAREHOUSE_ERROR" >> heard
        """,
    )
    assert cli("run", "--format", "json").json()["status"] == "published"
    assert cli("run").out == "Nothing is new, so nothing was changed.\n"
    shop.sales("_2", "3,a,2024-01-07,$(lots)")
    failed = cli("run", "--format", "json")
    assert (failed.status, json.loads(failed.out)["rejects"][0]["value"]) == (1, "$(lots)")
    published, error = (shop.folder / "heard").read_text().splitlines()[:2]
    assert (published, "$(lots)" in error) == ("published", True)

    status = cli("status", "--format", "json").json()
    assert [run["status"] for run in status["runs"]] == ["published", "unchanged", "failed"]
    assert status["facts"] == [{"fact": "core.fact_sales", "rows": 2, "latest": "2024-01-06"}]
    assert "$(lots)" in cli("status").out


def test_after_publish_finds_its_run_in_the_log(shop, cli):
    shop.write("warehouse.yml", "after_publish: cp warehouse.duckdb.log heard; exit 7")
    assert cli("run").status == 1
    assert json.loads((shop.folder / "heard").read_text())["status"] == "published"
    assert [run["error"] for run in shop.wh.status()["runs"]] == [
        "The file was published, but after_publish exited with 7. The next run calls it again."
    ]


def test_closing_lets_a_writer_in(shop):
    shop.run()
    with shop.wh:
        assert len(shop.amounts()) == 2
    with duckdb.connect(shop.wh.database) as db:
        db.execute("create table mine as select 42")
    assert shop.rows("from mine") == [(42,)]


def test_a_file_from_a_later_release_is_left_alone(shop):
    shop.run()
    with duckdb.connect(shop.wh.database) as db:
        db.execute("update meta.format set version = 99")
    with pytest.raises(UsageError, match="format 99"):
        shop.run()
