"""A run cannot corrupt the warehouse, fail unseen, or leak what the warehouse keeps private."""

import json
import os
import shlex
import signal
import struct
import subprocess
import sys
import time

import pytest

from warehouse import BusyError, DataError, UsageError, WarehouseError
from warehouse.engine import publish
from warehouse.engine.session import Session

RUN = [sys.executable, "-m", "warehouse", "run"]
ALARM = 'on_failure: printf %s "$WAREHOUSE_ERROR" > alarm\n'
NOBODY = 65534


def last_logged(folder):
    return json.loads((folder / "warehouse.duckdb.log").read_text().splitlines()[-1])


def assert_reported(folder, text):
    assert text in last_logged(folder)["errors"][0]
    assert text in (folder / "alarm").read_text()
    assert not list(folder.glob("*.building*"))


@pytest.fixture
def service(shop):
    """The shop's folder, and a way to run a command there that is bound by permissions and has no home."""
    shop.write("warehouse.yml", ALARM)
    without_root_powers = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    environment = os.environ | {"HOME": "/dev/null/home", "NUMBA_CACHE_LOCATOR_CLASSES": "UserWideCacheLocator"}
    environment.pop("XDG_CACHE_HOME", None)

    def run(command=RUN):
        command = [*without_root_powers, *command]
        return subprocess.run(command, cwd=shop.folder, env=environment, capture_output=True, text=True, check=False)

    return shop.folder, run


def test_deleting_the_lock_file_lets_no_second_run_in(shop):
    with publish.publishing(shop.wh.database, Session(), 0):
        (shop.folder / "warehouse.duckdb.lock").unlink()
        with pytest.raises(BusyError, match=rf"PID {os.getpid()}"):
            shop.run()
    assert shop.run().published


def test_a_lock_file_that_cannot_be_written_still_locks(service):
    folder, run = service
    with publish.publishing(folder / "warehouse.duckdb", Session(), 0):
        (folder / "warehouse.duckdb.lock").chmod(0o444)
        assert run().returncode == 3
    assert run().returncode == 0
    (folder / "data/sales_1.csv").touch()
    (folder / "warehouse.duckdb.lock").unlink()
    (folder / "warehouse.duckdb.lock").touch(0)
    assert "Cannot lock" in run().stderr


def test_only_a_draft_that_this_run_finished_is_published(shop):
    shop.run()
    before = shop.wh.database.read_bytes()
    with publish.publishing(shop.wh.database, Session(), 0) as publisher:
        publisher.start_draft()
        with pytest.raises(DataError, match="nothing was published"):
            publisher.publish()
        publisher.finish_draft()
        publisher.draft.write_bytes(b"half a copy")
        with pytest.raises(DataError, match="nothing was published"):
            publisher.publish()
    assert shop.wh.database.read_bytes() == before


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_signal_is_a_failure_like_any_other(shop, number, status):
    shop.write("warehouse.yml", ALARM)
    shop.write("marts/m/slow.sql", "select sum(hash(range)) from range(20000000000), core.dim_date")
    listening = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(RUN, cwd=shop.folder, stderr=subprocess.PIPE, text=True, preexec_fn=listening) as process:
        next(line for line in process.stderr if line.startswith("core.dim_date"))
        time.sleep(0.2)
        process.send_signal(number)
        assert (process.wait(30), process.stderr.read().strip()) == (status, f"The run was stopped by {number.name}.")
    assert_reported(shop.folder, f"stopped by {number.name}")


def test_an_unexpected_exception_is_reported(shop, monkeypatch):
    shop.write("warehouse.yml", ALARM)
    monkeypatch.setattr("warehouse.star.calendar.years_spanned", lambda *_: 1 / 0)
    with pytest.raises(WarehouseError, match="failed unexpectedly: ZeroDivisionError"):
        shop.run()
    assert_reported(shop.folder, "ZeroDivisionError")


@pytest.mark.parametrize("mistake", ["threads: many", "timezone: [", "treads: 2"])
def test_broken_settings_are_reported(shop, cli, mistake):
    shop.write("warehouse.yml", f"{mistake}\n{ALARM}")
    assert cli("run").status == 2
    assert_reported(shop.folder, "warehouse.yml, line")


@pytest.mark.parametrize("name", ["data", "etl", "marts/m"])
def test_an_unreadable_folder_is_not_taken_for_an_empty_one(service, name):
    folder, run = service
    (folder / "marts/m").mkdir(parents=True)
    (folder / "marts/m/x.sql").write_text("select 1")
    assert run().returncode == 0
    (folder / name).chmod(0)
    done = run()
    (folder / name).chmod(0o755)
    assert (done.returncode > 0, "Traceback" in done.stderr) == (True, False)
    assert_reported(folder, name)


def test_compiled_methods_need_no_home(service):
    _, run = service
    query = "select i // 3 as b, i % 4 as i from range(30) t(i)"
    done = run(
        [*RUN[:-1], "mine", "itemsets", query, "--basket=b", "--item=i", "--algorithm=fpgrowth", "--format=json"]
    )
    assert done.returncode == 0, done.stderr
    assert len(json.loads(done.stdout)) == 4 + 6 + 4


def test_a_log_that_cannot_be_written_is_reported(shop):
    shop.write("warehouse.yml", ALARM)
    (shop.folder / "warehouse.duckdb.log").mkdir()
    for _ in range(3):  # with something new, and with nothing
        with pytest.raises(DataError, match=r"run log .* cannot be written"):
            shop.run()
        assert "cannot be written" in (shop.folder / "alarm").read_text()
        (shop.folder / "alarm").unlink()
    assert len(shop.amounts()) == 2


def test_a_failed_after_publish_is_called_until_it_succeeds(shop, cli):
    shop.write("warehouse.yml", 'after_publish: test -e up && echo "$WAREHOUSE_STATUS" >> heard')
    assert [cli("run").status for _ in range(2)] == [1, 1]
    shop.write("up", "")
    assert [cli("run").status for _ in range(2)] == [0, 0]
    assert (shop.folder / "heard").read_text() == "published\n"


def test_a_run_during_after_publish_does_not_call_it_again(shop):
    shop.write("warehouse.yml", f"after_publish: echo called >> heard && {shlex.join(RUN)}")
    shop.run()
    assert (shop.folder / "heard").read_text() == "called\n"


def test_the_log_and_kept_versions_are_as_private_as_the_warehouse(shop):
    shop.run()
    shop.run(full_refresh=True)
    shop.wh.database.chmod(0o600)
    assert shop.run().status == "unchanged"
    others = [shop.folder / "warehouse.duckdb.log", *shop.folder.glob("*.versions/*")]
    assert [path.stat().st_mode & 0o777 for path in others] == [0o600, 0o600]
    assert others[1].parent.stat().st_mode & 0o007 == 0


def test_publishing_keeps_an_access_control_list(shop):
    shop.run()
    entries = [(1, 6, -1), (2, 4, NOBODY), (4, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]  # as `setfacl -m u:nobody:r`
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(shop.wh.database, "system.posix_acl_access", acl)
    except OSError:
        pytest.skip("this file system has no ACLs")
    shop.run(full_refresh=True)
    for name in ("warehouse.duckdb", "warehouse.duckdb.log"):
        assert os.getxattr(shop.folder / name, "system.posix_acl_access") == acl


def test_a_failed_model_is_named_with_its_file(shop):
    shop.write("marts/m/mart.yml", "models:\n  groups: {method: kmeans, from: core.sales, columns: amount, k: 5}")
    with pytest.raises((DataError, UsageError), match=r"m\.groups.*marts/m/mart\.yml, line 2"):
        shop.run()


@pytest.mark.parametrize(
    ("check", "file"),
    [
        ("{from: core.sales, range: {amount: {max: 25}}}", "sales_2"),
        ("{sql: 'select id, amount from core.sales where amount < 15'}", "sales_1"),
        ("{from: core.fact_sales, range: {amount: {max: 25}}}", "sales_2"),
        ("{from: core.dim_product, accepted_values: {category: [Fruit, Bakery]}}", "products_2024-02-01"),
    ],
)
def test_a_failed_check_names_the_file_of_its_rows(shop, check, file):
    shop.sales("_2", "3,a,2024-01-07,30")
    shop.products("_2024-02-01", "c,Cod,Fish")
    shop.declare(more=f"checks: {{mine: {check}}}")
    with pytest.raises(DataError, match=rf"From data/{file}\.csv\.$"):
        shop.run()


def test_a_check_needs_no_star(wh, write):
    write("s.csv", "id\n1\n")
    write(
        "etl/e.yml", "sources: {s: {path: s.csv, columns: {id: integer}}}\nchecks: {c: {from: staging.s, not_null: id}}"
    )
    assert [check.status for check in wh.run().checks] == ["passed"]


def test_time_zones_need_no_system_database_and_no_exact_spelling(shop):
    shop.write("warehouse.yml", "timezone: europe/oslo")
    shop.write("marts/m/today.sql", "select current_date as day, now() as moment")
    for command in (RUN, [*RUN[:-1], "sql", "from m.today"]):
        done = subprocess.run(
            command, cwd=shop.folder, env=os.environ | {"PYTHONTZPATH": ""}, capture_output=True, check=False
        )
        assert done.returncode == 0, done.stderr
