"""Whatever a file holds, its rows load as written or a message names it."""

import csv
import gzip
import io
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from warehouse.errors import DataError

COLUMNS = {name: {"type": "text", "trim": False} for name in ("id", "name", "note")}
ROWS = [(f"k{n}", f"w{n}x" if n % 3 else f'a, "b"\n{n}', f"n{n * 7}") for n in range(6)]
ENDS = ["\n", "\r\n", "\r"]
DEBRIS = [*(bytes([each]) for each in b'",\n\r\0\xff \t;\\{}[\x1a'), b"\r\n", b'""', b"\xef\xbb\xbf", b"\nnull\n"]


def written_somehow(rng):
    """A sound file in some dialect, and its rows."""
    words = ["x", "two words", "é", 'say "hi"', "a,b;c|d", "#1", "it's", "back\\", *(f"up{end}down" for end in ENDS)]
    rows = [(f"k{n}", rng.choice(words), rng.choice(words)) for n in range(rng.randint(1, 4))]
    delimiter, usual = rng.choice(",;\t|"), rng.choice(ENDS)
    padding = rng.choice(["", "", "", " ", "   "])

    def end():
        return usual if rng.random() < 0.85 else rng.choice(ENDS)

    def line(fields):
        bare = [each.isalnum() and not padding and rng.random() < 0.7 for each in fields]
        quoted = [
            each if plain else '"' + each.replace('"', '""') + '"' for each, plain in zip(fields, bare, strict=True)
        ]
        return (delimiter + padding).join(quoted) + end() + (end() if rng.random() < 0.1 else "")

    titles = [rng.choice(["", "Report", '"Sales"', '5" pipes']) + end() for _ in range(rng.choice([0, 0, 1, 2]))]
    header = [*COLUMNS, rng.choice(["more", "more", *words])]
    text = "".join([*titles, line(header), *(line([*row, "z"]) for row in rows)])
    content = (text.rstrip("\r\n") if rng.random() < 0.2 else text).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    return gzip.compress(content) if rng.random() < 0.2 else content, rows


def damaged(rng, content, start=0):
    content = bytearray(content)
    for _ in range(rng.randint(1, 2)):
        at = rng.randint(min(start, len(content)), len(content))
        content[at : at + rng.choice([0, 0, 1, 3, 1000])] = rng.choice([*DEBRIS, b"", rng.randbytes(1)])
    return bytes(content)


def as_text(content):
    return content.decode("latin-1")


def outcome(read, rows, content):
    """The rows that load and how many are rejected, or None if a message names the file."""
    try:
        batch = read(COLUMNS, content, max_rejects=99, encoding="latin-1")
    except DataError as error:
        message = str(error)
    else:
        return [[(value or "").strip(" ") for value in row] for row in rows(batch)], len(batch.rejects)
    assert "1.csv" in message
    return None


def test_every_dialect_loads_as_written(load, seeds=range(25)):
    for seed in seeds:
        content, expected = written_somehow(random.Random(seed))
        assert load(COLUMNS, content) == expected, content


def test_damaged_csv_loses_no_row(read, rows, seeds=range(15)):
    sound = io.StringIO()
    csv.writer(sound, lineterminator="\n").writerows([COLUMNS, *ROWS])
    for seed in seeds:
        content = damaged(random.Random(seed), sound.getvalue().encode(), start=len("id,name,note\n"))
        if found := outcome(read, rows, content):
            _, *records = csv.reader(io.StringIO(as_text(content), newline=""), skipinitialspace=True)
            records = [[each.strip(" ") for each in fields] for fields in records if "".join(fields).strip(" \t\x1a-")]
            whole = [fields[:3] for fields in records if len(fields) >= 3 and not "".join(fields[3:]).strip()]
            assert found == (whole, len(records) - len(whole)), content


def test_damaged_json_loses_no_row(read, rows, seeds=range(15)):
    sound = "".join(json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in ROWS)
    for seed in seeds:
        content = damaged(random.Random(seed), sound.encode(), start=sound.index("\n"))
        if found := outcome(read, rows, content):
            objects = [json.loads(line) for line in as_text(content).split("\n") if line.strip()]
            assert found == ([[(each.get(name) or "").strip(" ") for name in COLUMNS] for each in objects], 0), content


def test_damaged_parquet_and_gzip_give_every_row_or_a_message(read, rows, seeds=range(10)):
    parquet = io.BytesIO()
    pq.write_table(pa.table(list(zip(*ROWS, strict=True)), names=list(COLUMNS)), parquet)
    for seed in seeds:
        for sound in (parquet.getvalue(), gzip.compress(b"id,name,note\n" + b"a,b,c\n" * len(ROWS), mtime=0)):
            if found := outcome(read, rows, damaged(random.Random(seed), sound, start=10)):
                assert len(found[0]) == len(ROWS), seed


@pytest.mark.parametrize(
    "content",
    [
        "Title\na,b\r\np,q\r\n",
        "\r\na,b\np,q\n",
        '"Unit\nprice",a,b\r\n1,p,q\r\n',
        '\ufeff"Unit\nprice",a,b\n1,p,q\n',
        'a,    b\n"p",  "q"\n',
        '{"a": "p", "b": "q", "B": "r", "": "s"}\n',
    ],
)
def test_files_that_mislead_duckdb(load, content):
    assert load({"a": "text", "b": "text"}, content) == [("p", "q")]


def test_json_line_that_is_no_object(load):
    assert load({"a": "text"}, '{"a": "p"}\n  {"a": "q"}\n') == [("p",), ("q",)]
    with pytest.raises(DataError, match="an object a line"):
        load({"a": "text"}, '{"a": "p"}\nnull\n')


@pytest.mark.parametrize("content", ["Title\na,b\r\nc\r\n", "Title\r\na,b\rc\n", "Title\r\na,b\r\nc\r\n"])
def test_baskets_with_any_line_ends(undeclared, content):
    assert undeclared(content, layout="baskets", skip_lines=1)[1] == [("1", "a"), ("1", "b"), ("2", "c")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\n" + ",".join(["x" * 1_500_000] * 3) + "\n", "line 2: a row is longer than 2 MB"),
        ("a" + "," * 16_384 + "b\n", "line 1: it has 16,385 fields"),
    ],
    ids=["long", "wide"],
)
def test_rows_past_the_limits(load, content, message):
    with pytest.raises(DataError, match=message):
        load({"a": "text"}, content)
