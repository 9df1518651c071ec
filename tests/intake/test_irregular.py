"""Rows with the wrong number of fields, headers of two rows, legacy encodings, tabs, and several tables in a file."""

import random

import pytest

from warehouse.errors import DataError
from warehouse.intake.batch import RejectsError

COLUMNS = {"item": "text", "price": "integer"}
ROWS = [("Jam", 4), ("Oil", 8)]


@pytest.mark.parametrize("rows_before", [2, 30_000])
@pytest.mark.parametrize("end", ["", ","])
def test_a_shifted_row_is_rejected_though_its_extra_field_is_empty(rows_before, end, read):
    content = "Item,Price,Remark\n" + f"Jam,4,{end}\n" * rows_before + f"Stove,1,400,{end}\nOil,8,{end}\n"
    batch = read(COLUMNS, content, max_rejects=1)
    assert [reject.line for reject in batch.rejects] == [rows_before + 2]
    assert batch.row_counts[1].loaded == rows_before + 1


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("a,1,100.00,\nb,1,250.00,\nc,7.00,\nd,2,300.00,\n", [2, 3, 5]),
        ("a,5.00\nb,1,250.00\nc,7.00\nd,8.00\n", [3]),
        ("a,5\nb,1,250.00\nc,7\nd,8\n", []),
    ],
)
def test_an_unquoted_number_is_told_by_narrower_rows(body, lines, read):
    batch = read({"amount": "decimal(9,2)"}, f"Item,Amount,Note\n{body}", max_rejects=9)
    assert [reject.line for reject in batch.rejects] == lines


def test_a_guessed_second_row_of_the_header_has_a_note(read):
    content, columns = (
        "Day,Item,Price\nPending,Pan,TBC\n2024-03-01,Jam,4\n2024-03-02,Oil,8\n",
        {"day": "date", **COLUMNS},
    )
    assert "line 2 was taken for a second row of the header" in read(columns, content).notes[0]
    assert [reject.line for reject in read(columns, content, header_rows=1, max_rejects=1).rejects] == [2]


def test_a_header_that_lacks_a_name_stops(load, undeclared):
    content = "Shop Item,Price,Remark\nNorth,Jam,4,\nSouth,Oil,8,\n"
    for attempt in (lambda: load({"price": "text"}, content), lambda: undeclared(content)):
        with pytest.raises(DataError, match="line 1: the header has 3 fields, but the rows have 4"):
            attempt()


def test_the_advice_on_rows_that_end_with_a_delimiter_works(undeclared):
    content = "Shop,Item\nNorth,Jam,\nSouth,Oil,\n"
    with pytest.raises(DataError, match="set header to true"):
        undeclared(content)
    assert undeclared(content, header=True)[1] == [("North", "Jam"), ("South", "Oil")]


def test_short_rows_that_continue_the_row_above(load):
    content = "Day,Item,Price,Paid\n2024-05-01,Jam,4,\n,Farm shop\n2024-05-02,Oil,8,8\n"
    assert load(COLUMNS, content) == [("Jam", 4), ("Farm shop", None), ("Oil", 8)]


def test_short_rows_load_only_where_they_are_the_files_habit(load):
    assert load(COLUMNS, "Item,Price,Remark\nJam,4\nOil,8\nTea,3,loose\n") == [*ROWS, ("Tea", 3)]
    with pytest.raises(RejectsError, match=r"line 4: .* has 2 fields"):
        load(COLUMNS, "Item,Price,Remark\nJam,4,\nOil,8,cold\nTea,3\n")


TWO_ROWS = {
    "repeated": ("Shop,Staff,Staff\n,2021,2022\n", ["Shop", "Staff 2021", "Staff 2022"]),
    "merged": ("Shop,Staff,\n,2021,2022\n", ["Shop", "Staff 2021", "Staff 2022"]),
    "units": ("Shop,Area,Rent\n,sqm,EUR\n", ["Shop", "Area", "Rent"]),
    "the lower one repeats": (",2021,2022\nShop,Staff,Staff\n", ["Shop", "2021", "2022"]),
}


@pytest.mark.parametrize(("header", "names"), TWO_ROWS.values(), ids=TWO_ROWS)
def test_a_header_of_two_rows(header, names, undeclared, load):
    content = header + "North,12,14\nSouth,7,9\n"
    types, rows, _ = undeclared(content)
    assert (list(types), rows) == (names, [("North", "12", "14"), ("South", "7", "9")])
    assert load({"value": {"type": "integer", "from": names[2]}}, content) == [(14,), (9,)]


def test_header_rows_overrules_the_guess(undeclared):
    assert len(undeclared("Shop,Staff,Staff\n,2021,2022\nNorth,12,14\nSouth,7,9\n", header_rows=1)[1]) == 3
    assert undeclared("Shop,Owner\nname,name\nNorth,Ann\n", header_rows=2)[1] == [("North", "Ann")]


@pytest.mark.parametrize(
    ("encoding", "items"),
    [
        ("cp1251", ["Варенье из чёрной смородины", "Масло подсолнечное"]),
        ("gbk", ["草莓果酱大瓶装", "花生油家庭装"]),
        ("shift_jis", ["いちごのジャム", "ごま油の大きな瓶"]),
        ("cp1252", ["Confiture de mûres à l'ancienne", "Huile d'olive pressée à froid"]),
    ],
)
def test_a_legacy_encoding_is_named(encoding, items, read, rows):
    batch = read(COLUMNS, "Item,Price\n{},4\n{},8\n".format(*items).encode(encoding))
    assert rows(batch) == [(items[0], 4), (items[1], 8)]
    assert "is not UTF-8, so it was read as" in batch.notes[0]


@pytest.mark.parametrize("price", ["{} €", "£{}", "{}"])
@pytest.mark.parametrize("menu", ["Käsebrötchen|Brezel|Müsli|Kaffee", "Café crème|Thé|Croissant", "Jamón|Piña|Pan"])
def test_a_long_western_file_of_few_words(menu, price, load):
    items = random.Random(0).choices(menu.split("|"), k=2000)
    body = "".join(f"01.03.2024;{item};{price.format(f'{n % 97},16')}\n" for n, item in enumerate(items))
    assert load({"item": "text"}, f"Date;Item;Amount\n{body}".encode("cp1252")) == [(item,) for item in items]


@pytest.mark.parametrize("item", ['"Best" jam', '"Jam', '7" plate'])
def test_tab_separated_text_that_quotes_nothing(item, load):
    assert load(COLUMNS, f'Item\tPrice\n{item}\t4\nOil\t8\nPan 9"\t5\n') == [(item, 4), ("Oil", 8), ('Pan 9"', 5)]


@pytest.mark.parametrize(
    "content",
    [
        'Item\tPrice\n"Jam"\t4\n"Oil"\t8\n',
        "Item\t\tPrice\nJam\t\t\t4\nOil\t8\n",
        "Our bill\n\nItem,Price\nJam\t,4\t\nOil\t,8\t\n",
        'Item,Price\n"Jam"\t,4\n\t"Oil",8\n',
    ],
    ids=["quoted", "aligned", "after fields", "around quotes"],
)
def test_tabs_as_padding(content, load, undeclared):
    assert load(COLUMNS, content) == ROWS
    assert undeclared(content)[1] == [("Jam", "4"), ("Oil", "8")]


def test_of_several_tables_the_one_with_the_columns_loads(read, rows, load, undeclared):
    content = (
        "# Visits\nDay,Visitors\n2024-05-01,31\n\n# Prices\nItem,Price\nJam,4\nOil,8\n\nShop,Staff,Area\nNorth,2,90\n"
    )
    batch = read(COLUMNS, content)
    assert rows(batch) == ROWS
    assert "holds several tables" in batch.notes[0]
    assert load({"visitors": "integer"}, content) == [(31,)]
    assert undeclared(content)[1] == [("2024-05-01", "31")]
    assert undeclared(content, skip_lines=5)[1] == [("Jam", "4"), ("Oil", "8")]


def test_tables_with_nearly_the_same_header_need_a_choice(load):
    content = "Item,Price,Shop,Sold\nJam,4,North,1\nOil,8,North,2\n\nItem,Price,Shop,Returned\nTea,3,South,1\n"
    with pytest.raises(DataError, match="set skip_lines to 0 or 4"):
        load(COLUMNS, content)
    assert load(COLUMNS, content, skip_lines=0) == ROWS
    assert load(COLUMNS, content, skip_lines=4) == [("Tea", 3)]
