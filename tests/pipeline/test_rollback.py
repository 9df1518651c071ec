import duckdb
import pytest

from warehouse import UsageError


def kept(shop):
    return [(version["run"], version["version"]) for version in shop.wh.status()["versions"]]


@pytest.fixture
def four_runs(shop):
    shop.run()
    for id in (3, 4, 5):
        shop.sales(f"_{id}", f"{id},a,2024-01-07,{id}")
        shop.run()
    return shop


def test_a_kept_version_is_a_link_to_the_file_that_was_published(shop):
    shop.run()
    inode = shop.wh.database.stat().st_ino
    shop.run(full_refresh=True)
    assert (shop.folder / "warehouse.duckdb.versions/run-1.duckdb").stat().st_ino == inode
    shop.write("warehouse.yml", "keep_versions: 0")
    shop.run(full_refresh=True)
    assert kept(shop) == [(3, "published")]


def test_rollback_goes_back_a_run_at_a_time_and_can_be_undone(four_runs, cli):
    shop = four_runs
    assert kept(shop) == [(2, "kept"), (3, "kept"), (4, "published")]
    outcome = cli("rollback")
    assert "Run 3 is published again" in outcome.out
    assert "The next run would load data/sales_5.csv." in outcome.err
    assert (shop.wh.rollback().restored_run_id, len(shop.amounts())) == (2, 3)
    with pytest.raises(UsageError, match=r"No earlier version is kept\. Choose with --to from: 3, 4"):
        shop.wh.rollback()
    assert (cli("rollback", "--to", "4").status, len(shop.amounts())) == (0, 5)
    assert [(run["run"], run["status"]) for run in shop.wh.status()["runs"]][-2:] == [
        (2, "rolled back"),
        (4, "rolled back"),
    ]
    assert cli("rollback", "--to", "1").status == 2


def test_the_next_run_has_a_new_number_and_keeps_its_own_ancestor(four_runs):
    four_runs.wh.rollback(2)
    assert four_runs.run().run_id == 5
    assert kept(four_runs) == [(2, "kept"), (4, "kept"), (5, "published")]
    assert len(four_runs.amounts()) == 5


@pytest.mark.parametrize("only_there", ["rows", "table"])
def test_a_version_that_alone_holds_data_is_never_removed(four_runs, only_there):
    shop = four_runs
    if only_there == "rows":
        shop.archive("sales_5.csv")
    else:
        with duckdb.connect(shop.wh.database) as db:
            db.execute("create table notes as select 1")
    assert "Only run 4 has" in shop.wh.rollback().notes[0]
    for _ in range(3):
        shop.run(full_refresh=True)
    assert (4, "pinned") in kept(shop)
    shop.wh.rollback(4)
    assert len(shop.amounts()) == 5


@pytest.mark.parametrize("damage", [None, b"not a database"])
def test_a_deleted_or_damaged_warehouse_can_be_brought_back(four_runs, damage):
    four_runs.wh.database.unlink()
    if damage:
        four_runs.wh.database.write_bytes(damage)
    assert four_runs.wh.rollback().restored_run_id == 3
    assert (four_runs.run().run_id, len(four_runs.amounts())) == (5, 5)


def test_marts_own_files_and_after_publish_follow(shop):
    shop.write("marts/m/sold.sql", "select id from core.sales")
    shop.write("marts/m/mart.yml", "file: m.duckdb")
    shop.write("warehouse.yml", 'after_publish: echo "$WAREHOUSE_STATUS" >> heard')
    shop.run()
    shop.sales("_2", "3,a,2024-01-07,30")
    shop.run()
    shop.wh.rollback()
    with duckdb.connect(shop.folder / "m.duckdb", read_only=True) as mart:
        assert mart.sql("select count(*) from sold").fetchall() == [(2,)]
    assert (shop.folder / "heard").read_text().splitlines() == ["published", "published", "rolled back"]


def test_a_version_is_pinned_when_its_files_go_after_the_rollback(four_runs):
    four_runs.wh.rollback()
    four_runs.archive("sales_5.csv")
    for _ in range(3):
        four_runs.run(full_refresh=True)
    assert kept(four_runs) == [(4, "pinned"), (5, "kept"), (6, "kept"), (7, "published")]


def test_a_rollback_says_what_a_deleted_warehouse_took_with_it(four_runs):
    four_runs.archive("sales_5.csv")
    four_runs.wh.database.unlink()
    assert "Run 4 was published, but is not kept. 1 row came from" in four_runs.wh.rollback().notes[0]
