"""Casts, cleaning, keys and derived columns."""

import datetime as dt
import statistics
from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from warehouse.engine.render import compose
from warehouse.errors import DataError, UsageError
from warehouse.intake.batch import RejectsError

REJECT = "rejected"


def column_of(values, delimiter=","):
    return f"n{delimiter}x\n" + "".join(f'{n}{delimiter}"{value}"\n' for n, value in enumerate(values))


@pytest.fixture
def cast(read, db):
    """What becomes of each value, as text."""

    def cast(column, values, delimiter=",", **settings):
        batch = read({"n": "integer", "x": column}, column_of(values, delimiter), max_rejects=99, **settings)
        loaded = dict(db.rows(compose("select n, x::varchar from {}", batch.rows)))
        return {value: loaded.get(n, REJECT) for n, value in enumerate(values)}

    return cast


def cases(*pairs, rejected=""):
    """Spellings with bars between, each followed by what they all mean."""
    meanings = [*zip(pairs[::2], pairs[1::2], strict=True), (rejected, REJECT)]
    return {spelling: meaning for spellings, meaning in meanings for spelling in spellings.split("|") if spellings}


# fmt: off
CASTS = [
    ("integer", {}, cases(
        "17850|17850.0|17,850| 17850 |+17850|1.785e4|$17,850.00|17 850|17'850", "17850",
        "(5)|5-|−5|-$5|$-5|($5)", "-5", "9007199254740993.0", "9007199254740993", "NULL|n/a|-|NaN| ", None,
        rejected="2.5|1_000|0x1f|1e-1|9223372036854775808|12%|5 kg|(5|1,23|1 2|--5|5,-|#DIV/0!|1.0000001")),
    ("decimal(12,2)", {}, cases(
        "1234.5|1,234.50|1234.500|€1,234.5|1234.5 EUR|USD 1234.5|1.2345E+3", "1234.50", "12,34,567", "1234567.00",
        "8.881784e-16|5.55112e-17|0e0", "0.00", "0.30000000000000004|.3|0.29999999999999993", "0.30",
        rejected="0.125|1e-5|1e-15|12345678901|0.3333333333333333|1.2.3|inf|1,2345.6")),
    ("decimal(18,2)", {}, cases("1234567890123456.78", "1234567890123456.78", rejected="1234567890123456.789")),
    ({"type": "decimal(5,2)", "round": True}, {}, cases("0.125|$0.125", "0.13", rejected="1000")),
    ("decimal(12,2)", {"delimiter": ";"}, cases(
        "1234,5|1.234,50|1\u00a0234,5 €|1234,500", "1234.50", "1.200", "1200.00", rejected="2.5|0,125")),
    ("double", {}, cases("1.5|15e-1|$1.50", "1.5", "nan", None, rejected="inf|1e999|1_0|x")),
    ("boolean", {}, cases("true|TRUE|Yes|y|1| t|1.0", "true", "False|no|0|off", "false", rejected="2|maybe")),
    ("date", {}, cases(
        "2024-03-04|2024/3/4|20240304|04.03.2024|4.3.24|4 Mar 2024|March 4, 2024|04-MAR-24|04Mar2024|3/4/2024|3/4/24"
        "|2024-03-04 00:00:00.000|2024-03-04T00:00:00Z| 2024-03-04 ", "2024-03-04",
        "05/26/2024", "2024-05-26", "2024-03|Mar 2024", "2024-03-01",
        "9999-12-31", "9999-12-31", "0001-01-01", "0001-01-01",
        rejected="2024-02-30|2024-03-04 10:00|45355|2024011|infinity|epoch|0000-00-00")),
    ("date", {"date_format": "%d/%m/%Y"}, cases("03/04/2024|2024-04-03", "2024-04-03", rejected="05/26/2024|03/04/24")),
    ("timestamp", {"date_format": "%d/%m/%Y"}, cases("03/04/2024 1:05 PM", "2024-04-03 13:05:00")),
    ("timestamp", {}, cases(
        "2024-03-04 22:05:00|2024-03-04T22:05|2024-03-04 10:05:00 PM|4 Mar 2024, 10:05pm|2024-03-04 22.05.00"
        "|2024-03-04T22:05:00.0000000Z|2024-03-05 00:05:00+02|2024-03-04 16:35:00 -05:30", "2024-03-04 22:05:00",
        "2024-03-04 22:05:00,25", "2024-03-04 22:05:00.25", "2024-03-04", "2024-03-04 00:00:00",
        rejected="2024-03-04 25:00|2024-03-04 22:05:00.1234567|2024-03-04 22:05:00 EST")),
    ("timestamp", {"timezone": "Europe/Oslo"}, cases(
        "2024-07-01 14:00:00|1 Jul 2024 14:00|2024-07-01T12:00:00Z", "2024-07-01 12:00:00",
        "2024-01-01 00:30:00", "2023-12-31 23:30:00")),
    ("timestamptz", {"timezone": "Europe/Oslo"}, cases(
        "2024-07-01T12:00:00Z|2024-07-01T14:00:00", "2024-07-01 12:00:00+00")),
    ("timestamp", {"date_format": "%d/%m/%Y %H:%M %z"}, cases("01/07/2024 14:00 +0200", "2024-07-01 12:00:00")),
    ("time", {}, cases("18:00:00|18:00|18.00.00|6:00 PM", "18:00:00", rejected="18|25:00|epoch")),
    ("text", {}, cases(" a |a\u00a0", "a", "NA", "NA", "None", "None", "NULL|\\N| ", None)),
    ("text", {"nulls": ["NA"]}, cases("NA", None, "NULL", "NULL")),
    ("double", {"nulls": [-200]}, cases("-200|n/a", None, "200", "200.0")),
    ({"type": "text", "trim": False}, {}, cases(" a ", " a ")),
    ({"type": "text", "case": "upper", "map": {"UK": "GB", "?": None}}, {}, cases(" uk|gb", "GB", "?", None)),
    ({"type": "integer", "map": {"five": 5}}, {}, cases("five|5", "5", rejected="six")),
]
# fmt: on


@pytest.mark.parametrize(("column", "settings", "expected"), CASTS)
def test_cast(column, settings, expected, cast):
    assert cast(column, list(expected), **settings) == expected


@given(st.lists(st.decimals(-(10**9), 10**9, places=3), min_size=1, max_size=20), st.booleans())
def test_a_cast_never_loses_a_digit(cast, numbers, european):
    marks = str.maketrans(",.", ".," if european else ",.")
    written = {f"{number:,f}".translate(marks): number for number in numbers}
    found = cast("decimal(12,2)", list(written), decimal="," if european else ".")
    for text, number in written.items():
        assert found[text] == REJECT if number * 100 % 1 else Decimal(found[text]) == number


def test_ambiguous_dates_name_the_setting(load):
    with pytest.raises(RejectsError, match='Set date_format to "%d/%m/%Y" or "%m/%d/%Y"'):
        load({"x": "date"}, column_of(["03/04/2024"]), max_rejects=9)


def test_one_date_anywhere_decides_the_order(read, load):
    batch = read({"x": "date"}, column_of(["03/04/2024"]), column_of(["03/04/2024"] * 9000 + ["05/26/2024"]))
    assert batch.row_counts[1].loaded == 1
    assert load({"x": "date"}, column_of(["03/04/2024"]), learned=batch.learned) == [(dt.date(2024, 3, 4),)]


def test_dates_in_both_orders_stop_the_run(load):
    with pytest.raises(DataError, match="is written day first, but other dates"):
        load({"x": "date"}, column_of(["05/26/2024"]), column_of(["26/05/2024", "03/04/2024"]), max_rejects=9)


@pytest.mark.parametrize(("value", "delimiter"), [("1.234", ";"), ("1,234", ";"), ("1,234", ",")])
def test_ambiguous_numbers_name_the_setting(value, delimiter, load):
    with pytest.raises(RejectsError, match="Set decimal"):
        load({"x": "double"}, column_of([value], delimiter))


@pytest.mark.parametrize("delimiter", ",;")
def test_one_number_anywhere_decides_the_decimal_mark(delimiter, load):
    assert load({"x": "double"}, column_of(["1.234"] * 300 + ["2,5"], delimiter))[-2:] == [(1234,), (2.5,)]


@given(
    st.lists(
        st.lists(st.tuples(st.sampled_from(["", "1", "2", "3"]), st.sampled_from("ab")), max_size=7),
        min_size=1,
        max_size=2,
    )
)
def test_keys_against_a_model(read, db, files):
    contents = ["k,v\n" + "".join(f"{k},{v}\n" for k, v in rows) for rows in files]
    batch = read({"k": "text", "v": "text"}, *contents, key=["k"], max_rejects=99)
    for id, rows in enumerate(files, 1):
        versions = Counter(k for k, _ in set(rows))
        bad = [line for line, (k, _) in enumerate(rows, 2) if not k or versions[k] > 1]
        good = sorted({(k, v) for k, v in rows if k and versions[k] == 1})
        assert db.rows(compose("select k, v from {} where _file = {} order by all", batch.rows, id)) == good
        assert [reject.line for reject in batch.rejects if reject.file == f"{id}.csv"] == bad
        assert (batch.row_counts[id].loaded, batch.row_counts[id].read) == (len(good), len(rows))


def test_repeats_stay_unless_distinct(read):
    content = "a,b\n1,\n1,\n1,x\n"
    assert read({"a": "integer", "b": "text"}, content).row_counts[1].loaded == 3
    counts = read({"a": "integer", "b": "text"}, content, content, distinct=True).row_counts[2]
    assert (counts.loaded, counts.collapsed) == (2, 1)


@pytest.mark.parametrize("fill", ["mean", "median", "mode"])
@pytest.mark.parametrize("type", ["double", "decimal(9,2)"])
def test_statistics_are_per_file(fill, type, load):
    files = [[1, 1, 2, 8], [5, 7, 7, 9, 22]]
    contents = [column_of([*values, "", "x"]) for values in files] + [column_of([""])]
    rows = load({"x": {"type": type, "fill": fill}}, *contents, max_rejects=2)
    assert [x for x, filled in rows if filled] == [getattr(statistics, fill)(values) for values in files]
    assert rows[-1] == (None, False)


def test_constant_fill(load):
    columns = {"x": {"type": "text", "fill": {"value": "mean"}}, "y": {"type": "integer", "fill": 0, "optional": True}}
    assert load(columns, column_of(["a", ""])) == [("a", False, 0, True), ("mean", True, 0, True)]
    with pytest.raises(UsageError, match="does not fit"):
        load({"x": {"type": "integer", "fill": 2.5}}, column_of([""]))
    with pytest.raises(UsageError, match="does not fit the type date"):
        load({"x": {"type": "date", "fill": "03/04/24"}}, column_of([""]))


def test_derived_columns(load):
    columns = {
        "double": {"type": "integer", "sql": "x * 2 -- twice"},
        "x": {"type": "integer", "fill": 4},
        "third": {"type": "decimal(5,2)", "sql": '"double" / 3', "round": True},
        "year": {"type": "text", "sql": "year(_file_date)"},
    }
    assert load(columns, column_of([""]), date=dt.date(2024, 1, 2)) == [(8, 4, True, Decimal("2.67"), "2024")]


def test_file_date(load):
    columns = {"_file_date": {"type": "date", "sql": "_file_date"}, "x": "text"}
    assert load(columns, "x\na\n", date=dt.date(2024, 1, 2)) == [(dt.date(2024, 1, 2), "a")]
    with pytest.raises(DataError, match="no date in its name"):
        load(columns, "x\na\n")


@pytest.mark.parametrize(
    ("sql", "error", "message"),
    [
        ("x / 3", RejectsError, r"line 2, column y: .0\.333.* does not fit"),
        ("y + 1", UsageError, '"y"'),
        ("x +", UsageError, "syntax"),
        ("sum(x) over ()", UsageError, "one expression"),
        ("cast('a' || x as integer)", DataError, "cannot be derived"),
    ],
)
def test_bad_derivation(sql, error, message, load):
    with pytest.raises(error, match=message):
        load({"x": "integer", "y": {"type": "decimal(5,2)", "sql": sql}}, "x\n1\n")
