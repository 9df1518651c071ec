"""Which load wins, what a file is, and what undoing a load reaches. Each stop's advice is followed."""

import datetime as dt
import os
import re
import shutil

import pytest

from warehouse import DataError, UsageError
from warehouse.pipeline.loads import reading

# What reads the source `s`, and the query that gives the value which has won for key 1.
READERS = {
    "fact": ("facts: {f: {from: s, grain: id}}", "select v from core.f where id = 1"),
    "fact with omit": ("facts: {f: {from: s, grain: id, omit: at}}", "select v from core.f where id = 1"),
    "dimension": ("dimensions: {d: {from: s, key: id, attributes: v}}", "select v from core.dim_d where id = 1"),
    "history": (
        "dimensions: {d: {from: s, key: id, attributes: v, history: true}}",
        "select v from core.dim_d where id = 1 and is_current",
    ),
    "transform": ("facts: {f: {from: t}}", "select v from core.f where id = 1"),
}


class Exports:
    def __init__(self, wh, write, reader):
        self.wh, self.write, self.reader, self.data = wh, write, reader, wh.directory / "data"
        self.declare()

    def declare(self, settings="", path="data/*.csv"):
        settings += ", key: id" * (self.reader == "transform") + ", overlap: keep"
        source = f"{{path: '{path}', columns: {{id: integer, v: text, at: date}}, {settings.lstrip(', ')}}}"
        self.write("etl/e.yml", f"sources: {{s: {source}}}\n{READERS[self.reader][0]}")
        if self.reader == "transform":
            self.write("etl/t.sql", "from s")

    def save(self, name, value, at="2024-01-01"):
        return self.write(f"data/{name}.csv", f"id,v,at\n1,{value},{at}\n")

    def winner(self):
        self.notes = "\n".join(self.wh.run().notes)
        ((value,),) = self.wh.sql(READERS[self.reader][1]).fetchall()
        return value


@pytest.fixture(params=READERS)
def exports(request, wh, write):
    return Exports(wh, write, request.param)


@pytest.fixture
def fact(wh, write):
    return Exports(wh, write, "fact")


@pytest.mark.parametrize(
    ("earlier", "later", "names_prove_it"),
    [
        ("o_9", "o_10", True),
        ("o_2099", "o_2100", True),
        ("o 2024-03-01", "o 2024-03-01 (1)", False),
        ("o_2024-03-02", "o_2024-03-02-fixed", False),
        ("o", f"o_{dt.date.today()}", False),
        ("o_2024-03-01", "a", False),
        ("z", "a", False),
    ],
)
def test_the_later_load_wins(fact, earlier, later, names_prove_it):
    for name, value in [(earlier, "old"), (later, "new")][:: -1 if names_prove_it else 1]:
        fact.save(name, value)
        winner = fact.winner()
    assert winner == "new"
    assert f"data/{later}.csv wins over data/{earlier}.csv for 1 row" in fact.notes


@pytest.mark.parametrize("advice", ["file_order: name", "file_order: modified", "dates in their names"])
def test_an_order_that_nothing_proves_stops_the_run(exports, advice):
    exports.save("north", "n")
    os.utime(exports.save("south", "s"), (1, 1))
    with pytest.raises(DataError, match=rf'(?s)north.csv and data/south.csv disagree about id "1".*{advice}'):
        exports.wh.run()
    if ":" in advice:
        exports.declare(advice)
    else:
        (exports.data / "north.csv").rename(exports.data / "north 2024-02-01.csv")
        (exports.data / "south.csv").rename(exports.data / "south 2024-01-01.csv")
    assert exports.winner() == ("s" if advice.endswith(": name") else "n")


def test_files_that_agree_need_no_order(exports):
    exports.save("north", "same")
    exports.write("data/south.csv", "id,v,at\n1,same,2024-01-01\n2,other,2024-01-01\n")
    assert exports.winner() == "same"


def test_a_declared_column_outranks_names_and_runs(fact):
    fact.save("north", "n", at="2024-02-01")
    fact.save("south", "s", at="2024-01-01")
    with pytest.raises(DataError, match="order_by"):
        fact.wh.run()
    fact.declare("order_by: at")
    assert fact.winner() == "n"
    fact.save("z 2030-01-01", "stale", at="2023-01-01")
    assert fact.winner() == "n"
    fact.write("data/log.csv", "id,v,at\n1,newest,2024-04-01\n1,newer,2024-03-01\n")
    assert fact.winner() == "newest"
    fact.wh.unload("log.csv")
    assert fact.winner() == "n"


def test_a_dimension_is_told_which_setting_goes_with_order_by(wh, write):
    exports = Exports(wh, write, "dimension")
    exports.save("north", "n", at="2024-02-01")
    exports.save("south", "s", at="2024-01-01")
    exports.declare("key: id, order_by: at")
    with pytest.raises(UsageError, match="set `effective: at`"):
        wh.run()
    write("etl/e.yml", (wh.directory / "etl/e.yml").read_text().replace("attributes: v", "effective: at"))
    assert exports.winner() == "n"


def test_on_conflict_decides_for_a_dimension(wh, write):
    exports = Exports(wh, write, "history")
    for name, value in [("a", "x"), ("b", "y")]:
        exports.save(name, value)
    with pytest.raises(DataError, match="on_conflict"):
        wh.run()
    write("etl/e.yml", (wh.directory / "etl/e.yml").read_text().replace("key: id", "key: id, on_conflict: latest"))
    assert exports.winner() == "y"


def test_numbered_extracts_of_one_run_are_successive_and_parts_are_not(wh, write):
    write("etl/e.yml", "sources: {s: {path: s_*.csv, columns: {id: integer, v: text}}}\n"
          "dimensions: {d: {from: s, key: id, history: true, deletes: true}}")  # fmt: skip
    write("s_1.csv", "id,v\n1,a\n")
    write("s_2.csv", "id,v\n2,a\n")
    wh.run()
    assert wh.sql("select count(*) from core.dim_d where is_current and id > 0").fetchall() == [(2,)]
    write("s_9.csv", "id,v\n1,b\n2,a\n")
    write("s_10.csv", "id,v\n1,c\n")
    wh.run()
    versions = "select id, v, is_current from core.dim_d where id > 0 order by id, valid_from"
    assert wh.sql(versions).fetchall() == [(1, "a", False), (1, "b", False), (1, "c", True), (2, "a", False)]


@pytest.mark.parametrize("names", [["s_2024-01-01", "s_2024-01-02", "s_2024-01-03"], ["mon", "tue", "wed"]])
def test_a_b_a_is_three_loads_and_a_stray_copy_is_none(exports, names):
    for name, value in zip(names, "ABA", strict=True):
        exports.save(name, value)
        assert exports.winner() == value
    for copy in ("{} - Copy", "backup of {}"):
        shutil.copy(exports.data / f"{names[1]}.csv", exports.data / f"{copy.format(names[1])}.csv")
    assert exports.wh.run().status == "unchanged"


def test_a_copy_does_not_become_a_load_when_other_files_follow(fact):
    shutil.copy(fact.save("mon", "A"), fact.data / "whatever.csv")
    assert fact.winner() == "A"
    fact.save("tue", "B")
    assert [fact.winner(), fact.wh.run(full_refresh=True).published, fact.winner()] == ["B", True, "B"]


def test_a_corrected_date_takes_effect(exports):
    exports.save("s_2024-12-31", "open")
    path = exports.save("s_2024-01-01", "paid")
    assert exports.winner() == "open"
    path.rename(exports.data / "s_2025-01-01.csv")
    assert exports.winner() == "paid"
    assert exports.wh.sql("select path from meta.files order by position").fetchall()[-1] == ("data/s_2025-01-01.csv",)


def test_a_corrected_date_changes_the_column_that_holds_it(wh, write):
    write("etl/e.yml", "sources: {s: {path: s_*.csv, columns: {v: text}}}\nfacts: {s: {from: s, time: _file_date}}")
    path = write("s_2024-01-31.csv", "v\na\n")
    wh.run()
    path.rename(path.with_name("s_2024-02-29.csv"))
    wh.run()
    assert wh.sql("select date_key from core.fact_s").fetchall() == [(20240229,)]


@pytest.mark.parametrize("how", ["renamed, then corrected", "corrected beside it, then moved over it"])
def test_a_rename_is_recorded(shop, how):
    shop.declare(source="on_change: replace")
    shop.run()
    if how.startswith("renamed"):
        (shop.folder / "data/sales_1.csv").rename(shop.folder / "data/sales_2024-01.csv")
        assert [(step.name, step.reason) for step in shop.run().steps] == [
            ("staging.sales", "data/sales_2024-01.csv is renamed")
        ]
        shop.sales("_2024-01", "1,a,2024-01-05,11")
    else:
        corrected = shop.sales("_new", "1,a,2024-01-05,11")
        shop.run()
        corrected.replace(shop.folder / "data/sales_1.csv")
    shop.run()
    assert (shop.amounts(), shop.run().status) == ([(1, 11)], "unchanged")


def test_a_file_that_the_path_no_longer_matches_no_longer_counts(exports):
    exports.save("real", "real")
    exports.wh.run()
    exports.save("test", "test")
    assert exports.winner() == "test"
    exports.declare(path="data/r*.csv")
    assert exports.winner() == "real"
    assert "took out the rows of data/test.csv" in exports.notes
    exports.declare()
    assert exports.winner() == "test"


def test_a_folder_that_is_gone_is_an_error_and_an_empty_one_is_not(shop):
    shop.run()
    shop.archive()
    assert [shop.run().status for _ in range(2)] == ["unchanged"] * 2
    (shop.folder / "data").rmdir()
    with pytest.raises(DataError, match=r"its folder is gone: data\.\nMount or create it"):
        shop.run()
    (shop.folder / "data").mkdir()
    assert shop.run().status == "unchanged"


def test_unload_restores_what_a_file_held_before(exports):
    exports.declare("on_change: replace")
    for value in "ABC":
        exports.save("s", value)
        exports.wh.run()
    for value in "BA":
        exports.wh.unload("s.csv")
        assert exports.winner() == value
    exports.wh.unload("s.csv", undo=True)
    assert exports.winner() == "C"


def test_unload_takes_back_only_what_a_file_gained_and_few_contents_are_kept(shop):
    rows = [f"{id},a,2024-01-05,{id}" for id in range(1, 7)]
    for count in range(1, 7):
        shop.sales("_1", *rows[:count])
        shop.run()
    assert shop.rows('select count(*) from meta."superseded sales"') == [(4 + 5,)]
    shop.wh.unload("sales_1.csv")
    assert shop.amounts() == [(id, id) for id in range(1, 6)]
    shop.archive()
    with pytest.raises(UsageError, match="is gone or has changed"):
        shop.wh.unload("sales_1.csv", undo=True)


def test_unload_refits_a_model_only_if_it_was_fitted_on_that_load(shop):
    shop.write("marts/m/mart.yml", "models: {n: {method: normalize, from: core.sales, columns: amount}}")
    shop.sales("_bad", "9,a,2024-01-07,100000")
    shop.run()
    shop.sales("_3", "3,a,2024-01-08,30")
    shop.wh.unload("sales_bad.csv")
    shop.run()
    scaled = "select amount_scaled from m.n order by id"
    assert shop.rows(scaled) == [(0,), (1,), (2,)]
    shop.sales("_4", "4,a,2024-01-09,40")
    shop.run()
    shop.wh.unload("sales_4.csv")
    assert shop.rows(scaled) == [(0,), (1,), (2,)]


@pytest.mark.parametrize("is_first", [True, False])
def test_a_file_that_is_open_for_writing_waits(exports, is_first):
    if not is_first:
        exports.save("s_1", "old")
        exports.wh.run()
    with exports.save("s_2", "new").open("a"):
        summary = exports.wh.run()
    assert (summary.status, summary.notes) == (
        "unchanged",
        ["staging.s: data/s_2.csv is still being written, so it waits for the next run."],
    )
    assert exports.winner() == "new"


def test_a_file_that_grows_during_the_run_waits_and_the_others_load(shop, monkeypatch):
    growing, read_source = shop.sales("_2", "3,a,2024-01-07,3"), reading.read_source

    def read_while_it_grows(*arguments, **options):
        growing.write_text(growing.read_text() + "\n")
        return read_source(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(reading, "read_source", read_while_it_grows)
        assert "sales_2.csv is still being written" in "".join(shop.run().notes)
    assert len(shop.amounts()) == 2
    shop.run()
    assert len(shop.amounts()) == 3


@pytest.fixture
def tills(wh, write):
    def declare(settings="", kind="timestamp"):
        source = f"{{path: '*.csv', columns: {{at: {kind}, item: text}}, {settings}}}"
        write("etl/e.yml", f"sources: {{s: {source}}}\nfacts: {{s: {{from: s, time: at}}}}")

    def save(name, *rows):
        lines = (f"{dt.datetime(2024, 1, 1) + dt.timedelta(hours=hour)},{item}" for hour, item in rows)
        write(f"{name}.csv", "\n".join(["at,item", *lines, ""]))

    def count():
        wh.run()
        return wh.sql("select count(*) from core.s").fetchall()[0][0]

    declare()
    return declare, save, count


def hours(first, last):
    return [(hour, f"item {hour}") for hour in range(first, last + 1)]


@pytest.mark.parametrize("advice", ["replace_by: day", "key: item", "overlap: keep"])
@pytest.mark.parametrize(("second", "at_once"), [((8, 23), True), ((14, 47), False), ((12, 30), False)])
def test_exports_that_share_any_stretch_are_not_doubled(tills, advice, second, at_once):
    declare, save, count = tills
    save("monday", *hours(0, 14))
    if not at_once:
        count()
    save("later", *hours(*second))
    repeated = 15 - second[0]
    with pytest.raises(DataError, match=rf"(?s)repeats {repeated} rows? of.*{advice.split(':')[0]}"):
        count()
    declare(advice)
    assert count() == second[1] + 1 + repeated * (advice == "overlap: keep")


@pytest.mark.parametrize("order", [1, -1])
def test_an_overlap_within_a_day_shows_without_times(tills, order):
    declare, save, count = tills
    declare(kind="date")
    save("s_1", *[(0, f"order {n}") for n in range(10)][::order])
    count()
    save("s_2", *[(0, f"order {n}") for n in range(8, 18)][::order])
    with pytest.raises(DataError, match="repeats 2 rows"):
        count()


@pytest.mark.parametrize("kind", ["timestamp", "date"])
def test_two_tills_that_sell_the_same_thing_are_both_kept(tills, kind):
    declare, save, count = tills
    declare(kind=kind)
    step = kind == "timestamp"
    save("north", (0, "tea"), (1 * step, "cake"), (3 * step, "jam"), (5 * step, "pie"), (7 * step, "nut"))
    save("south", (0, "tea"), (2 * step, "bun"), (3 * step, "jam"), (4 * step, "egg"), (8 * step, "fig"))
    assert count() == 10


@pytest.mark.parametrize(("rule", "expected"), [("whole_day", 3), ("part_day", 9)])
def test_a_file_within_another_s_day_is_a_correction_or_a_part(tills, rule, expected):
    declare, save, count = tills
    declare("replace_by: day")
    save("s_1", *hours(9, 17))
    save("s_2", *hours(12, 14))
    with pytest.raises(DataError, match=f"`replace_by: {rule}`"):
        count()
    declare(f"replace_by: {rule}")
    assert count() == expected


@pytest.fixture
def priced(wh, write):
    def declare(sql, settings=""):
        write("etl/priced.sql", sql)
        write("etl/clean.sql", "select id as code, price from p")
        write(
            "etl/e.yml",
            f"""
            sources:
              p: {{path: p_*.csv, columns: {{id: integer, price: integer}}, {settings}}}
              s: {{path: s_*.csv, columns: {{id: integer, n: integer}}}}
            dimensions: {{p: {{from: p, key: id, history: true}}}}
            facts: {{s: {{from: priced}}}}
            """,
        )

    write("s_2024-01.csv", "id,n\n1,1\n2,2\n")
    write("s_2024-02.csv", "id,n\n1,3\n")
    write("p_2024-01-01.csv", "id,price\n1,10\n2,20\n")
    return declare


@pytest.mark.parametrize(
    "sql",
    [
        "select n, price from s left join staging.p using (id)",
        "select n, price from p join s on s.id = p.id and n > 0",
        "select n, price from s, p as prices where prices.id = s.id",
        "with prices as (select id as code, price from p) select n, price from s join prices on code = id",
        "select n, price from s join clean on clean.code = s.id",
    ],
)
def test_a_second_extract_of_a_lookup_never_doubles_a_fact(wh, write, priced, sql):
    priced(sql)
    write("s_2024-02.csv", "id,n\n1,3\n1,4\n")
    wh.run()
    (wh.directory / "p_2024-01-01.csv").unlink()
    write("p_2024-02-01.csv", "id,price\n1,11\n2,20\n")
    with pytest.raises(DataError, match=r'"1" is in both p_2024-01-01.csv and p_2024-02-01.csv') as stopped:
        wh.run()
    priced(sql, re.search(r"set `(.*?)`", str(stopped.value))[1])
    wh.run()
    assert wh.sql("select n, price from core.s order by n").fetchall() == [(1, 11), (2, 20), (3, 11), (4, 11)]


@pytest.mark.parametrize(
    "sql",
    [
        "select n from s semi join p using (id)",
        "select n from s join (select id, max(price) from p group by id) using (id)",
        "select n from s join (from p qualify _file_date = max(_file_date) over (partition by id)) using (id)",
        "select n from s asof join p on p.id = s.id and p._file_date <= date '2024-01-15' + n::int",
    ],
)
def test_a_transform_that_chooses_among_extracts_is_let_be(wh, write, priced, sql):
    priced(sql)
    write("p_2024-02-01.csv", "id,price\n1,11\n2,21\n")
    wh.run()
    assert wh.sql("select n from core.s order by n").fetchall() == [(1,), (2,), (3,)]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("o_31012025", "o_01022025"),
        ("o_310125", "o_010225"),
        ("o_31.01.25", "o_01.02.25"),
        ("o_12-31-24", "o_1-15-25"),
        ("o_Q4_FY24", "o_Q1_FY25"),
        ("o 2024-03-01 12.00 PM", "o 2024-03-01 1.00 PM"),
        ("o_2024-03-15", "o_2024-03"),
        ("o_2024-06", "o_2024"),
        ("o_2024-02-01_to_2024-02-15", "o_2024-01-01_to_2024-02-29"),
    ],
)
def test_names_that_only_seem_to_prove_an_order_leave_it_to_the_runs(fact, earlier, later):
    for name, value in [(earlier, "old"), (later, "new")]:
        fact.save(name, value)
        assert fact.winner() == value


def test_a_numbered_name_that_is_used_again_is_the_latest(exports):
    exports.declare("on_change: append" if exports.reader.startswith(("fact", "transform")) else "")
    for name, value in [("o_1", "a"), ("o_2", "b"), ("o_1", "c")]:
        exports.save(name, value)
        assert exports.winner() == value


@pytest.mark.parametrize(("full", "is_kept"), [("s final", False), ("s (1)", True)])
def test_a_cut_file_is_replaced_by_its_full_content_under_any_name(wh, write, full, is_kept):
    write("etl/e.yml", "sources: {s: {path: '*.csv', columns: {id: integer, amount: integer}}}\nfacts: {s: {from: s}}")
    cut = write("s.csv", "id,amount\n1,12")
    wh.run()
    write(f"{full}.csv", "id,amount\n1,1250\n")
    if not is_kept:
        cut.unlink()
    assert (wh.run().status, wh.run().status) == ("published", "unchanged")
    assert wh.sql("from core.s").fetchall() == [(1, 1250)]


def test_a_second_whole_extract_of_one_day_shows_a_delete(wh, write):
    dimension = "{d: {from: s, key: id, history: true, deletes: true}}"
    write("etl/e.yml", f"sources: {{s: {{path: s_*.csv, columns: {{id: integer}}}}}}\ndimensions: {dimension}")
    for name, ids in [("01", "1\n2"), ("02_0900", "1\n2"), ("02_1700", "1")]:
        write(f"s_2024-01-{name}.csv", f"id\n{ids}\n")
        wh.run()
    assert wh.sql("select id from core.dim_d where is_current and id > 0").fetchall() == [(1,)]


def test_a_dimension_fed_by_a_transform_is_told_to_key_its_source(wh, write):
    declaration = "sources: {s: {path: s_*.csv, columns: {id: integer, v: text}}}\ndimensions: {d: {from: t, key: id}}"
    write("etl/e.yml", declaration)
    write("etl/t.sql", "from s")
    write("s_2024-02.csv", "id,v\n1,new\n")
    wh.run()
    write("s_2024-01.csv", "id,v\n1,old\n")
    with pytest.raises(DataError, match=r"staging\.s are successive extracts, give it a `key`"):
        wh.run()
    write("etl/e.yml", declaration.replace("columns", "key: id, columns"))
    wh.run()
    assert wh.sql("select v from core.dim_d where id = 1").fetchall() == [("new",)]


@pytest.mark.parametrize(
    ("kind", "second", "advice", "expected"),
    [
        ("timestamp", [(10.5, "late"), *hours(24, 47)], "key: item", 49),
        ("timestamp", [(10.5, "late"), *hours(24, 47)], "replace_by: part_day", 36),
        ("date", hours(12, 47), "key: item", 48),
        ("date", hours(12, 47), "replace_by: whole_day", 36),
    ],
)
def test_a_thin_first_day_does_not_replace_a_full_one_in_silence(tills, kind, second, advice, expected):
    declare, save, count = tills
    declare("replace_by: day", kind)
    as_kind = (lambda rows: [(hour // 24 * 24, item) for hour, item in rows]) if kind == "date" else list
    save("s_1", *as_kind(hours(0, 23)))
    save("s_2", *as_kind(second))
    with pytest.raises(DataError, match=f"(?s)fewer rows for its first day.*`{advice.removesuffix(': item')}`"):
        count()
    declare(advice, kind)
    assert count() == expected


def test_an_overlap_shows_though_some_rows_were_corrected(tills):
    _, save, count = tills
    save("s_1", *hours(0, 11))
    save("s_2", (8, "corrected"), (9, "item 9"), (10, "item 10"), (11, "too"), *hours(12, 20))
    with pytest.raises(DataError, match="repeats 2 rows"):
        count()


@pytest.mark.parametrize("column", ["{type: date, sql: _file_date}", "{type: text, optional: true}"])
def test_an_overlap_shows_though_a_column_tells_the_files_apart(wh, write, column):
    source = f"{{path: s_*.csv, columns: {{day: date, id: integer, more: {column}}}}}"
    write("etl/e.yml", f"sources: {{s: {source}}}\nfacts: {{s: {{from: s, time: day}}}}")
    write("s_2024-01-02.csv", "day,id\n2024-01-01,1\n2024-01-02,2\n")
    write("s_2024-01-03.csv", "day,id,more\n2024-01-02,2,x\n2024-01-03,3,x\n")
    with pytest.raises(DataError, match="repeats 1 row"):
        wh.run()


@pytest.mark.parametrize(
    ("join", "first", "second", "advice"),
    [
        ("join p on p.id = s.id and n between low and high", "1,0,99,10", "1,0,5,10\n1,6,99,11", "key: [id, low]"),
        ("join p on n between low and high", "1,0,99,10", "2,0,99,11", "key: [low]"),
        ("join p using (id)", "1,0,0,10\n2,0,0,5\n2,0,0,5", "1,0,0,11\n3,0,0,6\n3,0,0,6", "key: [id]"),
        ("cross join p", "1,0,0,10", "1,0,0,11", "_file_date"),
    ],
)
def test_lookups_of_other_shapes(wh, write, join, first, second, advice):
    def declare(settings=""):
        lookup = f"{{path: p_*.csv, columns: {{id: integer, low: integer, high: integer, price: integer}}, {settings}}}"
        sales = "{path: s.csv, columns: {id: integer, n: integer}}"
        write("etl/e.yml", f"sources: {{p: {lookup}, s: {sales}}}\nfacts: {{s: {{from: t}}}}")

    declare()
    write("etl/t.sql", f"select n from s {join}")
    write("s.csv", "id,n\n1,1\n")
    write("p_2024-01.csv", f"id,low,high,price\n{first}\n")
    write("p_2024-02.csv", f"id,low,high,price\n{second}\n")
    with pytest.raises(DataError, match=re.escape(f"`{advice}`")):
        wh.run()
    if advice == "_file_date":  # which the other source, with no date in its name, is not asked for
        write("etl/t.sql", "select n from s cross join (from p order by _file_date desc limit 1)")
    else:
        declare(advice)
    wh.run()
    assert wh.sql("from core.s").fetchall() == [(1,)]


def test_sales_that_are_joined_to_a_dimension_s_source_are_no_lookup(wh, priced):
    priced("select n, price from p join s using (id)")
    wh.run()
    assert wh.sql("select count(*) from core.s").fetchall() == [(3,)]
