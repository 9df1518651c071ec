"""However a user's exports are named and delivered, the warehouse holds what plain Python says that they meant."""

import os
import random
import shutil
from itertools import groupby

import pytest

from warehouse import Warehouse

SEEDS = 200 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 8

DECLARATION = """
sources:
  stock: {path: data/*.csv, key: sku, on_change: append, columns: {sku: text, count: integer}}
  items: {path: data/*.csv, on_change: append, columns: {sku: text, count: integer}}
dimensions:
  latest: {from: items, key: sku}
  versioned: {from: items, key: sku, history: true}
  seen: {from: doubled, key: sku, history: true}
facts:
  stock: {from: stock, grain: sku}
  doubled: {from: doubled}
"""
NAMES = {
    "dated": lambda index: f"stock_2024-{index + 1:02}-01.csv",
    "numbered": lambda index: f"stock_{index + 8}.csv",  # past 9, where the order of text is wrong
    "undated": lambda index: f"stock {['zebra', 'yak', 'wolf', 'vole', 'toad', 'seal'][index]}.csv",
    "overwritten": lambda index: "stock.csv",
}


def text_of(export):
    return "".join(f"{sku},{count}\n" for sku, count in [("sku", "count"), *export.items()])


def histories(exports):
    """Each sku's successive counts."""
    skus = sorted({sku for export in exports for sku in export})
    return {sku: [count for count, _ in groupby(each[sku] for each in exports if sku in each)] for sku in skus}


def stored_histories(wh, dimension):
    query = f"select sku, list(count order by valid_from) from core.dim_{dimension} where count not null group by sku"
    return dict(wh.sql(query).fetchall())


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_right_load_wins(tmp_path, seed):
    rng, style = random.Random(seed), list(NAMES)[seed % len(NAMES)]
    data = tmp_path / "data"
    data.mkdir()
    (tmp_path / "etl").mkdir()
    (tmp_path / "etl/star.yml").write_text(DECLARATION)
    (tmp_path / "etl/doubled.sql").write_text("select sku, count from stock")
    wh = Warehouse(tmp_path)

    exports = []
    while len(exports) < 6:
        fresh = {sku: rng.randint(11, 14) for sku in ["a", *rng.sample("bcd", rng.randint(0, 3))]}
        export = exports[-2] if len(exports) > 1 and rng.random() < 0.4 else fresh  # A, B, A
        exports += [export] if exports[-1:] != [export] else []
    arrivals = rng.sample(range(6), 6) if style in ("dated", "numbered") else range(6)
    loaded, runs = {}, []  # the index of each export that counts; and those that counted at each run

    def run():
        wh.run()
        runs.append(set(loaded))

    for index in arrivals:
        path, text = data / NAMES[style](index), text_of(exports[index])
        mishap = rng.choice([None, None, "cut short", "misdated", "stray copy", "renamed", "archived"])
        is_repeat = exports[index] in [exports[each] for each in loaded]
        loaded[index] = path
        if mishap == "cut short":
            path.write_text(text[:-2])
            run()
        elif mishap == "misdated" and style == "dated" and not is_repeat:
            wrong = data / "stock_2023-12-31.csv"
            wrong.write_text(text)
            run()
            wrong.rename(path)
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
        run()
        if mishap == "stray copy":
            shutil.copy(path, data / f"{path.stem} - Copy {index}.csv")
            assert not wh.run().published
        elif mishap == "renamed" and style in ("dated", "undated"):
            loaded[index] = path.rename(data / f"checked {path.name}")
            run()
        elif mishap == "archived" and style != "overwritten":
            path.unlink()
            run()

    if rng.random() < 0.6:
        index = max(loaded) if style == "overwritten" else rng.choice(sorted(loaded))
        wh.unload(loaded.pop(index))
        run()

    counted = [exports[index] for index in sorted(loaded)]
    latest = sorted({sku: count for export in counted for sku, count in export.items()}.items())
    for table in ("stock", "doubled", "dim_latest where count not null"):
        assert wh.sql(f"select sku, count from core.{table} order by sku").fetchall() == latest, table
    assert stored_histories(wh, "versioned") == histories(counted)
    # A transform's history is what the runs saw, or would have seen but for the mishaps.
    seen = [{k: v for index in sorted(run & loaded.keys()) for k, v in exports[index].items()} for run in runs]
    assert stored_histories(wh, "seen") == histories(seen)
