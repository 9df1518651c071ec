"""Workbooks and zip archives."""

import datetime as dt
import io
import random
import zipfile
from decimal import Decimal

import pytest
import xlsxwriter

from warehouse.errors import DataError
from warehouse.intake.batch import RejectsError
from warehouse.intake.read import list_tables
from warehouse.project.sources import FileFormat

COLUMNS = {"item": "text", "amount": "decimal(8,3)"}
SALES = [["Item", "Amount"], ["Tea", 1.125], ["Bun", 2]]
ROWS = [("Tea", Decimal("1.125")), ("Bun", 2)]
CSV = "Item,Amount\nTea,1.125\nBun,2\n"


def workbook(edit=None, **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if edit:
            edit(book)
    return content.getvalue()


def archive(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, member in members.items():
            packed.writestr(name, member)
    return content.getvalue()


def open_document(rows):
    def cell(value):
        kind = "string" if isinstance(value, str) else "float"
        return f'<table:table-cell office:value-type="{kind}" office:{"string-" * (kind == "string")}value="{value}"/>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:spreadsheet><table:table table:name="S">{body}</table:table></office:spreadsheet>',
        }
    )


ORDINARY = {
    "OpenDocument": open_document(SALES),
    "one sheet": workbook(Sales=SALES),
    "the sheet with the columns": workbook(Notes=[["Read me"]], Empty=[], Sales=SALES, Items=[["Item"], ["Tea"]]),
    "a hidden sheet": workbook(lambda book: book.worksheets()[1].hide(), Sales=SALES, Old=SALES),
    "titles and a margin": workbook(Sales=[[], [None, "Sales\nof March"], [], *([None, *row] for row in SALES)]),
    "one member": archive({"out/sales.csv": CSV, "__MACOSX/._sales.csv": "\0", "terms.pdf": "%PDF"}),
    "the member with the columns": archive({"shops.csv": "shop\nOslo\n", "sales.csv": CSV.encode("utf-16")}),
    "a workbook in an archive": archive({"sales.xlsx": workbook(Sales=SALES), "shops.csv": "shop\nOslo\n"}),
}


@pytest.mark.parametrize("content", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_container(content, load, tmp_path):
    assert load(COLUMNS, content) == ROWS
    assert [path.name for path in tmp_path.iterdir()] == ["1.csv"]


def test_cells_keep_their_values(undeclared):
    header = ["Zip", "Sold\non", "At", "Time", "Paid", "Count", "Amount", "Note"]
    day = dt.datetime(2024, 3, 4)
    row = ["02116", day, day.replace(hour=9), dt.time(18, 30), True, 5012345678901, 0.1 + 0.2, 'two\n"lines"']
    types, rows, _ = undeclared(workbook(Sales=[header, row]))
    assert list(types)[1] == "Sold on"
    assert rows == [("02116", "2024-03-04", "2024-03-04 09:00:00", "18:30:00", "true", "5012345678901", "0.3", row[-1])]


def test_settings_for_text_do_not_change_a_sheets_numbers(load):
    content = workbook(Sales=[*SALES, ["Pie", "1.000,5"]])
    assert load(COLUMNS, content, decimal=",", delimiter=";", encoding="cp1251") == [*ROWS, ("Pie", Decimal("1000.5"))]


def test_a_merged_label_belongs_to_each_row_and_a_merged_number_to_the_first(load):
    def merge(book):
        book.worksheets()[0].merge_range("A2:A3", "Tea")
        book.worksheets()[0].merge_range("B2:B3", 5)

    assert load(COLUMNS, workbook(merge, Sales=[["Item", "Amount", "Size"], ["", "", "S"], ["", "", "L"]])) == [
        ("Tea", 5),
        ("Tea", None),
    ]


def test_a_reject_names_the_sheet_and_its_row(load):
    def divide_by_zero(book):
        book.worksheets()[0].write_formula("B4", "=1/0", None, "#DIV/0!")

    with pytest.raises(RejectsError, match='sheet Sales, line 4, column amount: "#DIV/0!"'):
        load(COLUMNS, workbook(divide_by_zero, Sales=[[], SALES[0], ["two\nlines", 1], ["Tea"]]))


@pytest.mark.parametrize(
    ("content", "setting"),
    [
        (workbook(Jan=SALES, Feb=[SALES[0], ["Pie", 4]]), "sheet"),
        (archive({"Jan": CSV, "Feb": "amount;item\n4;Pie\n"}), "member"),
    ],
    ids=["workbook", "archive"],
)
def test_several_parts_that_fit_need_a_choice(content, setting, load, undeclared, db, file):
    for read in (lambda: load(COLUMNS, content), lambda: undeclared(content)):
        with pytest.raises(DataError, match=f"could be meant: Jan, Feb.\nSet {setting}"):
            read()
    assert load(COLUMNS, content, **{setting: "feb"}) == [("Pie", 4)]
    assert load(COLUMNS, content, **{setting: "*"}) == [*ROWS, ("Pie", 4)]
    assert len(undeclared(content, **{setting: ["Jan", "Feb"]})[1]) == 3
    with pytest.raises(DataError, match=f'no {setting} "Febr". Did you mean "Feb"'):
        load(COLUMNS, content, **{setting: "Febr"})
    found = list_tables(db, file(content), FileFormat.parse({}))
    assert [settings for settings, _ in found] == [{setting: "Jan"}, {setting: "Feb"}]


def test_the_parts_of_a_file_are_one_load(read, rows):
    content = workbook(Jan=SALES, Feb=[*SALES[:2], ["Pie", "x"]])
    batch = read(COLUMNS, content, CSV, sheet="*", key=["item"], max_rejects=1)
    assert rows(batch) == ROWS * 2
    assert [(each.loaded, each.collapsed, each.rejected) for each in batch.row_counts.values()] == [
        (2, 1, 1),
        (2, 0, 0),
    ]
    assert [reject[:2] for reject in batch.rejects] == [("1.csv, sheet Feb", 3)]


@pytest.mark.parametrize("sound", [workbook(Sales=SALES), archive({"sales.csv": CSV})], ids=["workbook", "archive"])
def test_a_damaged_container_gives_every_row_or_a_message(sound, load, seeds=range(12)):
    for seed in seeds:
        rng = random.Random(seed)
        at = rng.randrange(4, len(sound))
        try:
            found = load(COLUMNS, sound[:at] + (rng.randbytes(1) + sound[at + 1 :] if seed % 4 else b""))
        except DataError as error:
            found = str(error)
        assert found == ROWS or "1.csv" in found, seed
