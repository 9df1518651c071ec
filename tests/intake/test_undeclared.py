"""Files that nobody declared, as `warehouse mine` and `warehouse init` read them."""

import io
import sys
from pathlib import Path

import pytest

from warehouse.engine.render import compose
from warehouse.errors import DataError, UsageError
from warehouse.intake.read import infer_columns, read_file
from warehouse.project.sources import FileFormat

# The values of a column, the last of them far beyond any sample, and the type that holds them all.
TYPES = [
    ("1", "2", "BIGINT"),
    ("17850.0", "", "BIGINT"),
    ("1", "2.5", "DECIMAL(18,1)"),
    ("$1,234.50", "(3)", "DECIMAL(18,2)"),
    ("0.15", "8.881784e-16", "DECIMAL(18,2)"),
    ("0.15", "0.30000000000000004", "DECIMAL(18,2)"),
    ("1.2345e-15", "8.881784e-16", "DOUBLE"),
    ("1", "0.3333333333333333", "DOUBLE"),
    ("1", "1e-07", "DOUBLE"),
    ("1", "123456789012345678.25", "DECIMAL(38,2)"),
    ("1", "02116", "VARCHAR"),
    ("1", "+4722334455", "VARCHAR"),
    ("1", "12E3", "VARCHAR"),
    ("1", "12345678901234567890123", "VARCHAR"),
    ("1", "C536379", "VARCHAR"),
    ("", "7", "BIGINT"),
    ("", "", "VARCHAR"),
    ("03/04/2024", "05/26/2024", "DATE"),
    ("2024-01-01", "2024-01-01 10:00", "TIMESTAMP"),
    ("2024-01-01T10:00:00Z", "", "TIMESTAMP WITH TIME ZONE"),
    ("2009-10", "2010-11", "VARCHAR"),
    ("2009/10", "n/a", "VARCHAR"),
    ("2009-10", "2009-11", "DATE"),
    ("2009-10-01", "2010-11-01", "DATE"),
    ("1.2.10", "1.2.11", "VARCHAR"),
    ("18.00.00", "", "TIME"),
    ("True", "false", "BOOLEAN"),
    ("true", "1", "VARCHAR"),
]


@pytest.mark.parametrize("most_grouped", [0, 32], ids=["every value", "distinct values"])
def test_types_are_checked_on_all_rows(undeclared, monkeypatch, most_grouped):
    monkeypatch.setattr("warehouse.intake.infer.MAX_GROUPED_FIELDS", most_grouped)

    def row(cells):
        return ",".join(f'"{cell}"' for cell in cells) + "\n"

    first, last, expected = zip(*TYPES, strict=True)
    types, rows, _ = undeclared(row(f"c{n}" for n in range(len(TYPES))) + row(first) * 500 + row(last))
    assert list(zip(last, types.values(), strict=True)) == list(zip(last, expected, strict=True))
    assert len(rows) == 501


def test_fiscal_years_are_not_taken_for_bad_dates(undeclared):
    years = ["1999-00", "2009-10", "2010-11", "2011-12", "2012-13"]
    _, rows, notes = undeclared("year,n\n" + "".join(f"{year},1\n" for year in years))
    assert (rows, notes) == ([(year, "1") for year in years], [])


def test_ambiguous_columns_stay_text(undeclared):
    content = "day;weight\n03/04/2024;1.234\n"
    _, rows, notes = undeclared(content)
    assert rows == [("03/04/2024", "1.234")]
    assert "Set date_format" in notes[0] and "Set decimal" in notes[1]
    assert undeclared(content, date_format="%d/%m/%Y", decimal=",")[1:] == ([("2024-04-03", "1234")], [])


@pytest.mark.parametrize(
    ("content", "names", "count"),
    [
        ("Sales report,\nitem,n\na,1\nb,2\nTotal,3\n", ["item", "n"], 2),
        ("Report\nRun on,2024-01-01\n\na,b,c,d\n1,2,3,4\n", ["a", "b", "c", "d"], 1),
        ("Who,,What\nid,name,n\n1,a,2\n2,b,3\n", ["id", "name", "n"], 2),
        ("1.5,2\n3,4\n", ["column1", "column2"], 2),
        ("a,1\nb,2\n", ["column1", "column2"], 2),
        (" 1  2\n 3 4\n", ["column1", "column2"], 2),
        (",n\n0,5\n1,6\n", ["column1", "n"], 2),
        ("country,2019,2020\nNorway,1,2\n", ["country", "2019", "2020"], 1),
        ("a,a,A,_file\n1,2,3,4\n", ["a", "a_2", "A_3", "_file_2"], 1),
        ("a b,a_b\n1,2\n", ["a b", "a_b"], 1),
        ("item\nwhole milk\nrye bread\n", ["item"], 2),
        ('{"a": 1}\n{"a": 2, "b": "x"}\n', ["a", "b"], 2),
    ],
)
def test_header(content, names, count, undeclared):
    types, rows, _ = undeclared(content)
    assert (list(types), len(rows)) == (names, count)


def test_a_header_is_never_taken_for_a_title(undeclared):
    with pytest.raises(DataError, match="has 2 fields, but the header has 1"):
        undeclared("weight\n1,5\n2,5\n")


def test_pattern(undeclared, file, tmp_path):
    file("a,b\n1,x\n", "s1.csv")
    file("B;a;c\ny;2,5;7\n", "s2.csv")
    assert undeclared(tmp_path / "s*.csv")[1] == [("1.0", "x", None), ("2.5", "y", "7")]
    with pytest.raises(UsageError, match="No file matches"):
        undeclared(tmp_path / "t*.csv")


def test_standard_input(undeclared, db, monkeypatch, tmp_path):
    db.run(compose("copy (select 1 as a) to {}", tmp_path / "a.parquet"))
    for content in (b"a\n1\n", (tmp_path / "a.parquet").read_bytes()):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        assert undeclared(Path("-"))[1] == [("1",)]
    assert db.uses_python


def test_baskets(undeclared, load):
    content = 'whole milk, "salt, fine",eggs\r\n\r\ntea,,\n'
    expected = [("1", "whole milk"), ("1", "salt, fine"), ("1", "eggs"), ("2", "tea")]
    assert undeclared(content, layout="baskets")[1] == expected
    assert load({"basket": "text", "item": "text"}, content, layout="baskets") == expected
    assert undeclared("1 2 \n3\n", layout="baskets")[0] == {"basket": "BIGINT", "item": "BIGINT"}
    assert undeclared("01 2\n", layout="baskets")[0]["item"] == "VARCHAR"


def test_baskets_of_several_files_stay_apart(undeclared, file, tmp_path):
    file("a b\n", "b1.txt")
    file("c,d\n", "b2.txt")
    assert undeclared(tmp_path / "b?.txt", layout="baskets")[1] == [("1", "a"), ("1", "b"), ("2", "c"), ("2", "d")]


def test_sequences(undeclared):
    _, rows, _ = undeclared("@ITEM=1=a\n1 2 -1 3 -1 -2\n4 -1 -2\n", layout="sequences")
    assert rows == [("1", "1", "1"), ("1", "1", "2"), ("1", "2", "3"), ("2", "1", "4")]


def test_inferred_columns_load_the_files(db, file, load):
    paths = [file("Unit Price,Zip\n1.50,02116\n", "a.csv"), file("unit_price\n2.125\n", "b.csv")]
    columns, _ = infer_columns(db, paths)
    settings = {name: column.model_dump(by_alias=True, exclude_defaults=True) for name, column in columns.items()}
    assert settings["Zip"] == {"type": "text", "from": "Zip", "optional": True}
    assert load(settings, *paths) == [(1.5, "02116"), (2.125, None)]


def test_the_script_runs_in_the_stock_shell(db, file, shell):
    path = file("Title\nday;amount\n26/05/2024;1.234,50 €\n;n/a\nTotal;1.234,50\n")
    table, *_ = read_file(db, path, FileFormat.parse({}))
    script = ";\n".join(map(str, [*db.script, compose("select day, amount::text as amount from {};", table)]))
    assert not db.uses_python
    assert shell(script) == [{"day": "2024-05-26", "amount": "1234.50"}, {"day": None, "amount": None}]


def test_only_needed_columns_are_read_but_all_give_evidence(db, file):
    path = file("day;price;other_day;note\n03/04/2024;1.234;26/05/2024;2,5\n")
    table, _, unread = read_file(db, path, FileFormat.parse({}), lambda name: name in ("day", "price"))
    assert db.rows(compose("select day::varchar, price from {}", table)) == [("2024-04-03", 1234)]
    assert unread == ["other_day", "note"]


def test_total_is_known_by_a_column_that_is_not_needed(db, file):
    path = file("shop,amount\nOslo,2\nRome,3\nTotal,5\n")
    table, *_ = read_file(db, path, FileFormat.parse({}), lambda name: name == "shop")
    assert db.rows(compose("select shop from {}", table)) == [("Oslo",), ("Rome",)]


def test_mine_reads_what_the_options_mention_and_offers_the_rest(cli, write):
    write("lines.csv", "Order No,product,price,weight\n1,tea,2,9\n1,jam,0,9\n2,tea,3,9\n")
    mine = ["mine", "itemsets", "lines.csv", "--basket", "order_no", "--min-count", 1, "--where", "price > 0"]
    (found,) = cli(*mine, "--item", "product", "--format", "json").json()
    assert (found["items"], found["count"]) == (["tea"], 2)
    assert 'Did you mean "product"?' in cli(*mine, "--item", "prodct").err
