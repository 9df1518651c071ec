"""Reports with totals, and sales that only happen to add up."""

import gzip
import random
from decimal import Decimal

import pytest

from warehouse.engine.render import compose
from warehouse.errors import DataError
from warehouse.intake.batch import RejectsError

AMOUNT = {"amount": "decimal(12,2)"}
DATED = "day,item,amount\n2024-01-01,a,10\n2024-01-02,b,20\n"
REGIONS = "Region,Item,Count,Amount\nNorth,Jam,1,4.00\nNorth,Oil,2,8.00\nSouth,Jam,3,12.00\n"


@pytest.fixture
def amounts(load, undeclared):
    """The amounts that load, which are the same with and without a declaration."""

    def amounts(content):
        declared = [amount for (amount,) in load(AMOUNT, content)]
        types, rows, _ = undeclared(content)
        position = [name.lower() for name in types].index("amount")
        assert [row[position] and Decimal(row[position]) for row in rows] == declared
        return [amount and float(amount) for amount in declared]

    return amounts


SALES = "Day,Item,Amount\n2024-01-01,a,26.91\n2024-01-02,b,-10.40\n2024-01-02,a,73.73\n2024-01-03,c,-4.62\n"
SOLD = [26.91, -10.4, 73.73, -4.62]
DAYS = (
    "Day,Item,Amount\n2024-01-01,a,10.51\n2024-01-01,b,20.25\n2024-01-01,{0},30.76\n"
    "2024-01-02,a,11.00\n2024-01-02,c,4.13\n2024-01-02,{0},15.13\n"
)

# Each with the amounts that are data. "Heild" and "Samtals" are on no list of words.
REPORTS = {
    "label in the date column": (DATED + "Total,,30\n", [10, 20]),
    "label in another": (DATED + ",Grand Total:,30\n,,\n", [10, 20]),
    "label with more words": (DATED + "Account Total,,$30.00", [10, 20]),
    "unknown word": (REGIONS + "Samtals,,6,24.00\n", [4, 8, 12]),
    "another script": (REGIONS + "ჯამი,,6,24.00\n", [4, 8, 12]),
    "no label": (REGIONS + ",,6,24.00\n", [4, 8, 12]),
    "no gap": ("Region,Amount\nNorth,4\nSouth,8\n合計,12\n", [4, 8]),
    "numbered": ("No,Item,Amount\n1,Jam,4\n2,Oil,8\n3,Total,12\n", [4, 8]),
    "a count of records": (DATED + "Total records: 2,,\n", [10, 20]),
    "one row": ("Region,Amount\nNorth,4\nTotal,4\n", [4]),
    "short": ("Item,Amount,Note\nJam,4,x\nOil,8,y\nTotal,12\n", [4, 8]),
    "first": ("Region,Amount\nTotal,24\nNorth,4\nSouth,8\nWest,12\n", [4, 8, 12]),
    "with an average": ("Item,Price,Amount\nJam,2,4\nOil,4,8\nTotal,3,12\n", [4, 8]),
    "rounded": ("Item,Amount\nJam,33.33\nOil,33.33\nTea,33.33\nTotal,100.00\n", [33.33] * 3),
    "negative": ("Item;Amount\nJam;1.000,50\nOil;-2.000,75\nSumme;(1.000,25)\n", [1000.5, -2000.75]),
    "concatenated": ((DATED + "Total,,30\n") * 2, [10, 20] * 2),
    "dated subtotals": (
        "Day,Item,Amount\n2024-01-01,a,1\n2024-01-01,b,2\n2024-01-01,Day total,3\n"
        "2024-01-02,a,5\n2024-01-02,b,6\n2024-01-02,Day total,11\n"
        "2024-01-03,a,7\n2024-01-03,b,2\n2024-01-03,Day total,9\n",
        [1, 2, 5, 6, 7, 2],
    ),
    "rollup": ("Region,Item,Amount\nN,a,1\nN,b,2\nN,,3\nS,a,5\nS,b,6\nS,,11\n,,14\n", [1, 2, 5, 6]),
    "subtotals with every cell filled": (
        "Kind,Item,Amount\nA,x,1\nA,y,2\nSubTotal A,x,3\nB,x,5\nB,y,6\nSubTotal B,x,11\nGrand Total,x,14\n",
        [1, 2, 5, 6],
    ),
    "by arithmetic alone": (
        "Nr;Name;Amount\n1;A;110\n2;B;200\n901;Heild A;310\n3;C;55\n4;D;70\n902;Heild B;125\n999;Samtals;435\n",
        [110, 200, 55, 70],
    ),
    "a sale that equals the two before it": (
        "Region,Item,Amount\nN,a,10\nN,b,20\nN,c,30\nN Total,,60\nS,a,5\nS,b,5\nS,c,10\nS Total,,20\n",
        [10, 20, 30, 5, 5, 10],
    ),
    "such a sale with a gap": ("Region,Item,Amount\nN,a,10\nN,b,20\nN,,30\nS,a,5\nTotal,,65\n", [10, 20, 30, 5]),
    "a pivot table": ("Label,Amount\nN,30\na,10\nb,20\nc,0\nS,45\na,45\nGrand Total,75\n", [10, 20, 0, 45]),
    "a nested pivot table": (
        "Label,Amount\nN,37\nFood,30\na,10\nb,20\nToys,7\nc,7\nS,45\nFood,45\na,40\nb,5\nGrand Total,82\n",
        [10, 20, 7, 40, 5],
    ),
    "an invoice": ("Item,Count,Amount\nJam,1,40\nOil,2,60\nSubtotal,,100\nTax,,25\nTotal,,125\n", [40, 60, 25]),
    "split by sign": (SALES + ",Total credits,100.64\n,Total debits,-15.02\n", SOLD),
    "split, and then whole": (SALES + ",Total Cash,16.51\n,Total Card,69.11\n,Total,85.62\n", SOLD),
    "split by currency": (
        "Item,Currency,Amount\na,EUR,10.50\nb,USD,20.25\nc,EUR,4.10\nTotal EUR,EUR,14.60\nTotal USD,USD,20.25\n",
        [10.5, 20.25, 4.1],
    ),
    **{f"two days with {label}": (DAYS.format(label), [10.51, 20.25, 11, 4.13]) for label in ("Day total", "Alle")},
    "a cube": (
        "Region,Item,Amount\nE,a,105.20\nE,b,250.11\nE,All,355.31\nW,a,90.45\nW,b,33.10\nW,All,123.55\n"
        "All,a,195.65\nAll,b,283.21\nAll,All,478.86\n",
        [105.2, 250.11, 90.45, 33.1],
    ),
    "results of results": (
        "Account,Amount\nIncome,\nSales,900\nFees,150\nTotal Income,1050\nGross Profit,1050\nExpenses,\nRent,300\n"
        "Total Expenses,300\nNet Operating Income,750\nOther Income,\nInterest,12\nTotal Other Income,12\n"
        "Other Expenses,\nFines,5\nTotal Other Expenses,5\nNet Other Income,7\nNet Income,757\n",
        [900, 150, 300, 12, 5],
    ),
    "profit and loss": (
        "Account,Amount\nIncome,\nSales,900\nFees,150\nTotal Income,1050\nExpenses,\nRent,300\nTotal Expenses,300\n"
        "Net Income,750\n\nPrinted on Monday,\n",
        [900, 150, 300],
    ),
}


@pytest.mark.parametrize(("content", "expected"), REPORTS.values(), ids=REPORTS)
def test_totals_are_left_out(content, expected, amounts):
    assert amounts(content) == expected


NO_REPORTS = {
    "the two before it": "Item,Amount\nJam,3.49\nOil,1.99\nTea,5.48\n",
    "in every column": "Item,Count,Amount\nJam,1,10\nOil,2,20\nTea,3,30\n",
    "dated": DATED + "2024-01-03,c,30\n2024-01-04,d,60\n",
    "dated, with a gap": DATED + "2024-01-03,,30\n",
    "a known shop, with a gap": "Shop,Item,Amount\nN,Jam,10\nS,Oil,20\nN,,30\n",
    "a product's name": DATED + "2024-01-03,Colgate Total,30\n",
    "a merchant's name": DATED + "2024-01-03,TOTAL,30\n2024-01-04,c,5\n",
    "a name that does not add up": "Item,Amount\nTotal,1\nAl,2\nTotal,9\n",
    "an order's second line": "Order,Email,Count,Amount\n#1,a@example.com,1,10\n#1,,1,10\n",
    "a list of codes": "Amount,Group\n1,Men\n2,Women\n3,Total\n",
    "a word that every row has": "Region,Group,Amount\nN,Total,100\nS,Total,200\nE,Total,300\nW,Total,150\n",
    "equal amounts": "Day,Item,Amount\n2024-01-01,a,9.99\n,b,9.99\n2024-01-02,a,4.99\n,c,4.99\n",
    "a running balance": "Item,Change,Amount\nJam,10.50,10.50\nOil,20.25,30.75\nTea,10.50,41.25\n",
    "sorted": "Item,Amount\nJam,25\nOil,50\nTea,75\nBun,100\n",
    "a journal": "Day,Account,Amount\n2024-01-01,Sales,100.40\n,Tax,25.10\n,Bank,-125.50\n",
    "a product whose price is the two before it": "Item,Amount\n" + "Tea,2.15\nBun,3.24\nSet,5.39\n" * 5,
    "a group that is no sum": "Day,Item,Amount\n2024-01-01,Men,107\n2024-01-01,Women,141\n2024-01-01,All,52\n",
    "undated lines of a receipt": "Day,Item,Amount\n2024-01-01,a,1.10\n,b,2.20\n2024-01-03,c,4\n,Dim Sum,6\n",
    "pending": SALES + ",d,12.00\n,e,7.50\n",
    "zeros": "Item,Amount\nJam,0\nOil,0\nTea,0\nBun,0\n",
}


@pytest.mark.parametrize("content", NO_REPORTS.values(), ids=NO_REPORTS)
def test_sales_that_add_up_are_sales(content, read):
    batch = read(AMOUNT, content)
    assert batch.row_counts[1].loaded == content.count("\n") - 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DATED + "Total,,31\n", "line 4: the row looks like a row of totals, but is not the sum"),
        (DATED + ",,30\n", "line 4: the row is the sum of the rows above it"),
        ("Code,Item,Size,Amount\nA1,Cap,S,19.99\nA2,Top,M,14.99\nA3,Tie,S,4.99\nB1,Set,,39.97\n", "line 5: the row is"),
        ("No,Item,Brand,Amount\n1,Comb,X,2.00\n2,Floss,X,1.50\n3,Paste Total,,3.50\n", "line 4: the row is the sum"),
        (REGIONS + "South,,6,24.00\n", "line 5: the row is the sum"),
        ("Region,Amount\nNorth,120\nSouth,340\nWest,215\nSamtals,675\n", "line 5: the row is the sum"),
        (REGIONS + "Total,,6,24.00\nMean,,2,8.00\n", "line 6: the row follows from the totals"),
        ("Shop,Item,Amount\nN,a,1\nN,b,2\nN Total,,3\nS,a,5\nS,b,6\nS Total,,12\nW,a,2\nW,b,2\nW Total,,4\n", "line 7"),
        (SALES + ",Total for March,95.62\n", "line 6: the row looks like a row of totals, but is not the sum"),
    ],
    ids=range(9),
)
def test_a_doubtful_total_stops_and_the_advice_works(content, message, read):
    with pytest.raises(RejectsError, match=f"(?s){message}.*set find_totals to false"):
        read(AMOUNT, content)
    assert read(AMOUNT, content, max_rejects=1).row_counts[1].rejected == 1
    assert read(AMOUNT, content, find_totals=False).row_counts[1].loaded == content.count("\n") - 1


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (SALES + ",Total,85.62\n,Average,21.41\n,Count,4\n", [7, 8]),
        (SALES + ",Total credits,100.64\n,Total debits,15.02\n", [6, 7]),
        (DAYS.format("Payment"), [4, 7]),
        (DAYS.format(""), [4, 7]),
        (
            "Day,Item,Amount\n2024-01-01,All,30.76\n2024-01-01,a,10.51\n2024-01-01,b,20.25\n"
            "2024-01-02,All,15.13\n2024-01-02,a,11.00\n2024-01-02,c,4.13\n",
            [2, 5],
        ),
    ],
    ids=["figures", "unsigned", "an unknown label", "no label", "above"],
)
def test_several_doubtful_rows_are_all_rejected(content, lines, read):
    assert [reject.line for reject in read(AMOUNT, content, max_rejects=9).rejects] == lines
    assert read(AMOUNT, content, find_totals=False).row_counts[1].loaded == content.count("\n") - 1


@pytest.mark.parametrize(("label", "size"), [("", 6), ("", 300), ("All", 6)])
def test_a_dated_total_ends_each_day(label, size, amounts):
    rng, content, sales = random.Random(0), "Day,Item,Amount\n", []
    for day in range(1, 9):
        cents = [rng.randint(100, 9999) for _ in range(size)]
        content += "".join(f"2024-03-0{day},{rng.choice('abc')},{each / 100:.2f}\n" for each in cents)
        content += f"2024-03-0{day},{label},{sum(cents) / 100:.2f}\n"
        sales += [each / 100 for each in cents]
    assert amounts(content) == sales


def test_files_whose_usual_rows_differ(load):
    sparse = "day,item,amount \n" + "2024-01-03,c,7\n,d,5\n" * 3 + "2024-01-04,e,1\n" * 3
    assert len(load(AMOUNT, DATED, sparse)) == 11


def test_a_tax_between_totals_loads_with_a_note(read, rows):
    batch = read(AMOUNT, SALES + ",Subtotal,85.62\n,VAT 20%,17.12\n,Total,102.74\n")
    assert rows(batch)[4:] == [(Decimal("17.12"),)]
    assert batch.notes[-1].endswith("was loaded: line 7.")


def test_nested_and_empty_groups_name_their_rows(load):
    content = (
        "Account,Day,Item,Amount\nPower,,,\n,2024-03-01,a,10.25\n  Gas,,,\n,2024-03-02,b,100.10\n,2024-03-03,c,50.35\n"
        "  Total for Gas,,,150.45\n,2024-03-05,d,3.00\nTotal for Power with sub-accounts,,,163.70\n"
        "Idle,,,\nTotal for Idle,,,\nRent,,,\n,2024-03-04,e,900.00\nTotal for Rent,,,900.00\n"
    )
    accounts = ["Power", "Gas", "Gas", "Power", "Rent"]
    loaded = load({"account": "text", "item": "text"}, content)
    assert loaded == list(zip(accounts, "abcde", strict=True))


GROUPED = (
    "Oak Joinery,,,\nSales by customer,,,\n,,,\n,Date,Item,Amount\nAsh Inn,,,\n,03/14/2024,Door,100.00\n"
    ",03/18/2024,Shelf,60.00\nTotal for Ash Inn,,,$160.00\nElm Farm,,,\n,03/20/2024,Gate,200.00\n"
    'Total for Elm Farm,,,$200.00\nTOTAL,,,$360.00\n,,,\n"Printed Monday, April 1, 2024",,,\n'
)


@pytest.mark.parametrize("content", [GROUPED, GROUPED.replace(",,,\n", "\n")], ids=["padded", "short"])
def test_headings_and_footers_go_and_headings_name_their_rows(content, undeclared):
    _, rows, notes = undeclared(content)
    assert rows == [
        ("Ash Inn", "2024-03-14", "Door", "100.00"),
        ("Ash Inn", "2024-03-18", "Shelf", "60.00"),
        ("Elm Farm", "2024-03-20", "Gate", "200.00"),
    ]
    assert any(note.endswith("left out 3 rows of totals, and 2 rows of headings and footers.") for note in notes), notes


def test_totals_above_their_groups(load):
    content = "Region,Item,Amount\nNorth,,31\n,a,11\n,b,20\nSouth,,113\n,a,50\n,b,63\nGrand Total,,144\n"
    assert load({"region": "text", **AMOUNT}, content) == [("North", 11), ("North", 20), ("South", 50), ("South", 63)]


def test_totals_in_rows_and_in_columns(load):
    content = "Item,Jan 2024,Feb 2024,Total\nJam,1,2,3\nOil,4,5,9\nTotal,5,7,12\n"
    assert load({"month": "text", **AMOUNT}, content, unpivot={"name": "month", "value": "amount"}) == [
        ("Jan 2024", 1),
        ("Feb 2024", 2),
        ("Jan 2024", 4),
        ("Feb 2024", 5),
    ]


def test_rejects_after_a_total_keep_their_lines(read):
    content = DATED + "Total,,30\n2024-13-01,c,5\n2024-01-03,c,5\nTotal,,10\n"
    batch = read({"day": "date", **AMOUNT}, DATED + "Total,,30\n", content, max_rejects=1)
    assert [reject[:3] for reject in batch.rejects] == [("2.csv", 5, "day")]
    assert batch.notes == ["1.csv: left out 1 row of totals.", "2.csv: left out 2 rows of totals."]


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
@pytest.mark.parametrize("day", ["2024-01-01", "Monday"])
def test_totals_far_into_a_file(day, packed, read):
    rows = "".join(f"{day},item {number % 7},{number % 10}.50\n" for number in range(10_000))
    for content in (f"{rows}Samtals,,50000.00\n{rows}", f"{rows}{rows}{day},Total,100000.00\n"):
        assert read(AMOUNT, packed(f"day,item,amount\n{content}".encode())).row_counts[1].read == 20_000


def random_sales(rng, count, is_dated):
    """Lines of sales with few prices, so that many add up by chance. Some lack their customer."""
    prices = rng.choice([[1, 2, 3, 5], [10, 20, 30, 50], [0.99, 1.99, 2.98, 3.49, 5.48, 12.5]])
    items = {f"{rng.choice(['Tea', 'Colgate Total', 'Dim Sum', 'Bun'])} {n}": rng.choice(prices) for n in range(8)}
    for _ in range(count):
        item, quantity = rng.choice(list(items)), rng.choice([1, 1, 1, 2, 3, 6, -1])
        customer = rng.choice(["Ann", "Bo", "Cy", "Di", ""])
        yield [f"2024-03-{rng.randint(1, 28):02}"] * is_dated + [customer, item, quantity, quantity * items[item]]


def as_csv(rows, is_dated):
    lines = ([*cells[:-1], f"{cells[-1]:.2f}" if cells[-1] != "" else ""] for cells in rows)
    return "Day," * is_dated + "Customer,Item,Count,Amount\n" + "".join(",".join(map(str, row)) + "\n" for row in lines)


def test_random_sales_all_load(read, seeds=range(300)):
    sizes = [random.Random(seed).choice([2, 3, 4, 5, 8, 20, 100]) for seed in seeds]
    files = [
        as_csv(random_sales(random.Random(seed), size, True), True) for seed, size in zip(seeds, sizes, strict=True)
    ]
    batch = read(AMOUNT, *files)
    assert [counts.loaded for counts in batch.row_counts.values()] == sizes


def random_report(rng, depth, is_dated, word):
    """The rows of a report with groups nested `depth` deep, and its sales."""
    if not depth:
        sales = list(random_sales(rng, rng.choice([1, 2, 3, 6, 15]), is_dated))
        return sales, sales
    rows, sales = [], []
    for number in range(rng.randint(2, 4)):
        name = f"Group {depth}.{number}"
        inner, own = random_report(rng, depth - 1, is_dated, word)
        gaps = [""] * (1 + is_dated)
        rows += [*inner, [f"{name} {word}", *gaps, sum(sale[-2] for sale in own), sum(sale[-1] for sale in own)]]
        sales += own
    return rows, sales


def test_random_reports_load_their_sales(read, db, seeds=range(20)):
    for seed in seeds:
        rng = random.Random(seed)
        is_dated, word = rng.random() < 0.5, rng.choice(["Total", "Samtals"])
        rows, sales = random_report(rng, rng.randint(1, 3), is_dated, word)
        total = sum(sale[-1] for sale in sales)
        rows += [[word, *[""] * (1 + is_dated), sum(sale[-2] for sale in sales), total]] * rng.randint(0, 1)
        try:
            batch = read(AMOUNT, as_csv(rows, is_dated))
        except DataError as error:
            pytest.fail(f"seed {seed}: {error}")
        found = db.rows(compose("select count(*), sum(amount)::double from {}", batch.rows))
        assert found == [(len(sales), pytest.approx(total))], seed
