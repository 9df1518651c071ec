"""Tables with a column for each period, and columns that were renamed."""

import datetime as dt
import re

import pytest

from warehouse.errors import DataError, UsageError
from warehouse.intake.batch import RejectsError

UNPIVOT = {"name": "period", "value": "amount"}
COLUMNS = {"store": "text", "period": "date", "amount": "integer"}
JAN, FEB = dt.date(2024, 1, 1), dt.date(2024, 2, 1)


@pytest.mark.parametrize(
    "content",
    [
        "Store,2024-01-01,2024-02-01\nEast,10,20\nWest,,5\n",
        "Store,Jan 2024,Feb 2024*\nEast,10,20\nWest,,5\n",
        "Store,Jan 2024,Feb 2024,Feb 2024 YTD\nEast,10,20,30\nWest,,5,5\n",
        "Budget\n\nStore,Code,Jan 2024,Feb 2024,Year,Note\nEast,7,10,20,30,x\nWest,8,,5,5,\n",
        "Store;2024-01;2024-02;Q1 2024;2024\nEast;10;20;30;30\nWest;;5;5;5\n",
        '{"store": "East", "2024-01": 10, "2024-02": 20}\n{"store": "West", "2024-01": null, "2024-02": 5}\n',
    ],
)
def test_a_column_for_each_month(content, load):
    assert load(COLUMNS, content, unpivot=UNPIVOT) == [("East", JAN, 10), ("East", FEB, 20), ("West", FEB, 5)]


def test_a_month_that_equals_the_two_before_it_is_a_month(undeclared):
    _, rows, notes = undeclared("Store,Jan,Feb,Mar,Kvartal,Apr,Year\nEast,1,2,3,6,4,10\n", unpivot=UNPIVOT)
    assert [row[1:] for row in rows] == [("Jan", "1"), ("Feb", "2"), ("Mar", "3"), ("Apr", "4")]
    assert notes[0].endswith("unpivoted Jan to Apr, and left out Kvartal, Year.")


def test_columns_that_are_no_periods(load):
    columns = {"item": "text", "period": "text", "amount": "integer"}
    content = "Code,Item,East,West,Total,Note\n7,Tea,1,2,3,x\n"
    assert load(columns, content, unpivot=UNPIVOT) == [("Tea", "East", 1), ("Tea", "West", 2)]
    assert load(columns, content, unpivot={**UNPIVOT, "columns": "w*"}) == [("Tea", "West", 2)]


def test_files_with_other_months(load):
    assert load(COLUMNS, "Store,2024-01\nEast,1\n", "Store,2024-02\nEast,2\n", unpivot=UNPIVOT) == [
        ("East", JAN, 1),
        ("East", FEB, 2),
    ]


def test_a_misspelt_month_or_a_bad_cell_is_named(load):
    with pytest.raises(RejectsError, match='line 2, column period: "Fbe 2024"'):
        load(COLUMNS, "Store,Jan 2024,Fbe 2024,Mar 2024\nEast,1,2,4\n", unpivot=UNPIVOT)
    with pytest.raises(RejectsError, match='line 4, column amount: "x"'):
        load(COLUMNS, "Store,2024-01,2024-02\nEast,,2\n\nWest,3,x\n", unpivot=UNPIVOT)


def test_the_new_columns_must_be_declared(load):
    with pytest.raises(UsageError, match='"amount" is not declared'):
        load({"period": "date"}, "", unpivot=UNPIVOT)


def test_mine_takes_unpivot_as_a_flag(cli, write):
    write("wide.csv", "Store,Jan,Feb\nEast,1,2\nWest,3,\n")
    mine = ["mine", "itemsets", "wide.csv", "--basket", "store", "--item", "month", "--min-count", 2]
    (found,) = cli(*mine, "--unpivot", "name=month,value=amount", "--format", "json").json()
    assert found["items"] == ["Jan"]


def test_the_advice_on_a_renamed_column_works(load):
    files = "Shop,n\nEast,1\n", "n,Branch\n2,West\n"
    with pytest.raises(DataError, match=re.escape('`from: ["Shop", "Branch"]`')):
        load({"store": {"type": "text", "from": "Shop"}, "n": "integer"}, *files)
    assert load({"store": {"type": "text", "from": ["Shop", "Branch"]}}, *files) == [("East",), ("West",)]


def test_a_last_month_with_a_remark_stops(load):
    content = "Store,Jan 2024,Feb 2024 (est.)\nEast,10,20\n"
    with pytest.raises(DataError, match="may be one more period"):
        load(COLUMNS, content, unpivot=UNPIVOT)
    assert load(COLUMNS, content, unpivot={**UNPIVOT, "columns": ["*2024"]}) == [("East", JAN, 10)]
