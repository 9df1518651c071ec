"""What only declared models do: updates, side results and the stored macro."""

import pyarrow as pa
import pytest

from warehouse.engine.render import Name, compose
from warehouse.engine.session import Session
from warehouse.mining import registry
from warehouse.mining.method import Job


class Model:
    """Runs a model over a growing table, and stores its results as a run does."""

    def __init__(self, **options):
        self.db, self.method = Session(), registry.method("rules")
        self.options = self.method.options.parse(options)
        self.target, self.previous, self.rows = Name("model"), {}, []

    def run(self, added):
        self.rows.append(added)
        db = self.db
        with db.scope():
            source = db.share("source", pa.concat_tables(self.rows))
            new = db.share("added", added) if self.previous else None
            job = Job(db, source, db.columns(source), target=self.target, previous=self.previous, added=new)
            result = self.method(job, self.options)
            tables = {"main": result.main, **result.sides, **result.state}
            built = {key: db.step("built", query) for key, query in tables.items()}
            self.previous = {key: self.target.suffixed(key) for key in tables}
            for key, table in built.items():
                name = self.target if key == "main" else self.previous[key]
                db.run(compose("create or replace table {} as from {}", name, table))
        return result

    def read(self, query):
        return self.db.connection.sql(query).fetchall()


@pytest.mark.parametrize(
    "extra", [{"hierarchy": ["aisle", "item"]}, {"label": "name", "value": "basket", "algorithm": "fpgrowth"}]
)
def test_updates_equal_mining_afresh(wh, lines, shop, extra):
    def named(rows):
        items = rows["item"].to_pylist()
        aisles = [item and ("front" if item < "d" else "back") for item in items]
        return rows.append_column("name", [[item and item.upper() for item in items]]).append_column("aisle", [aisles])

    everything = lines(shop(1030))
    numbers = everything["basket"].to_numpy()
    batches = [
        (everything.filter(numbers < 1000), False),
        (everything.filter(numbers >= 1025), True),
        (lines(["ah", "abz", "", "g"]), True),  # late lines of old baskets, some of them repeats
        (everything.slice(0, 0), True),
        (lines(["zy"] * 300), False),  # itemsets that were not kept become frequent
    ]
    options = {"min_support": 0.1, **extra}
    model = Model(**options)
    for added, is_update in batches:
        rows = named(added).cast(named(everything).schema)
        assert any("Updated" in note for note in model.run(rows).notes) == is_update
        assert model.read("from model") == wh.mine("rules", pa.concat_tables(model.rows), **options).fetchall()


def test_bridge_and_itemsets(lines):
    model = Model(min_count=2, min_confidence=1)
    model.run(lines(["ab", "ab", "b"]))
    joined = "select antecedent_text, side, item from model join model_items using (rule_id) order by side"
    assert model.read(joined) == [("a", "antecedent", "a"), ("a", "consequent", "b")]
    assert model.read("select items_text, count from model_itemsets") == [("b", 3), ("a", 2), ("a, b", 2)]


def test_recommend_ranks_what_the_basket_lacks(lines):
    model = Model(min_count=1, min_confidence=0.2)
    macro = model.run(lines(["abc", "ab", "ab", "ad", "cd"])).macros["recommend"]
    model.db.run(compose("create macro recommend(items) as table {}", macro.body))
    ask = "select item, confidence, because from recommend({})".format
    assert model.read(ask(["a"])) == [("b", 0.75, "a"), ("c", 0.25, "a"), ("d", 0.25, "a")]
    assert model.read(ask(["c", "a", "new"])) == [("b", 1, "a, c"), ("d", 0.5, "c")]
    assert model.read(ask([])) == []
