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
    "extra",
    [
        {"hierarchy": ["aisle", "item"]},
        {"label": "name", "value": "basket", "algorithm": "fpgrowth"},
        {"significance": 0.2},
    ],
)
def test_updates_equal_mining_afresh(wh, lines, shop, extra):
    def named(rows):
        items = rows["item"].to_pylist()
        aisles = [item and ("front" if item < "d" else "back") for item in items]
        return rows.append_column("name", [[item and item.upper().replace("Z", "A") for item in items]]).append_column(
            "aisle", [aisles]
        )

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


@pytest.fixture
def recommend():
    def recommend(rows, **options):
        model = Model(**options)
        model.db.run(compose("create macro recommend(items) as table {}", model.run(rows).macros["recommend"].body))
        return lambda items, columns="item, because, basis": model.read(f"select {columns} from recommend({items})")

    return recommend


def test_recommend_ranks_what_the_basket_lacks(lines, recommend):
    ask = recommend(lines(["abc", "ab", "ab", "ad", "cd", "e", "e", "e", "e"]), min_count=1, min_confidence=0.2)
    assert ask(["a"], "item, confidence, because") == [("b", 0.75, "a"), ("c", 0.25, "a"), ("d", 0.25, "a")]
    assert ask(["c", "a", "new"], "item, confidence, because") == [("b", 1, "a, c"), ("d", 0.5, "c")]


def test_recommend_falls_back_and_never_rests_on_a_lift_of_one_or_less(lines, recommend):
    ask = recommend(lines(["bc"] * 10 + ["b"] * 9 + ["c"] * 70 + ["xy"] * 2 + ["pq"] * 9), min_count=5)
    assert ask(["p"]) == [("q", "p", "rule")]
    assert ask(["x"], "item, because, basis, confidence, lift") == [("y", "x", "bought together", 1, 50)]
    assert ask(["b"]) == [(item, None, "best seller") for item in "cpqxy"]  # though b → c is confident
    assert [row[0] for row in ask([])] == [row[0] for row in ask(["new"])] == list("cbpqxy")


def test_recommend_takes_keys_or_labels_and_keeps_to_the_options(recommend):
    baskets = [[1, 2]] * 4 + [[3, 4]] * 2 + [[5]] * 9
    names = {1: "Tea", 2: "Milk", 3: "Milk", 4: "Rusk", 5: "Salt"}
    rows = [
        {"basket": n, "item": item, "name": names[item], "shop": "s"} for n, each in enumerate(baskets) for item in each
    ]
    ask = recommend(pa.Table.from_pylist(rows), label="name", min_count=3, not_consequent="Salt")
    assert ask([1]) == ask(["1"]) == ask(["Tea"]) == [("Milk (2)", "Tea", "rule")]
    assert ask(["Milk"]) == ask(["Milk (2)"]) == [("Tea", "Milk (2)", "rule")]
    assert ask([3]) == [("Rusk", "Milk (3)", "bought together")]
    assert [row[0] for row in ask([])] == ["Milk (2)", "Tea", "Milk (3)", "Rusk"]
    ask = recommend(pa.Table.from_pylist(rows), item="item", columns="shop", min_count=3)
    assert ask([5], "item") == [("1",), ("2",), ("3",), ("4",)]
    ask = recommend(pa.Table.from_pylist(rows), by="shop")
    assert ask([1], "shop, item, basis") == ask(["1"], "shop, item, basis") == [("s", 2, "rule")]
