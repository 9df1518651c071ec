"""Random loads, archiving, edits, renames, failures and rollbacks. Either a run stops, or nothing is lost for good."""

import os
import random
from copy import deepcopy
from dataclasses import dataclass, field, replace
from decimal import Decimal

import duckdb
import pytest

from warehouse import DataError, UsageError, Warehouse

SEEDS = 150 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 6
STEPS = 16

AMOUNTS = {
    "amount": ', amount: "decimal(9,2)"',
    "total": ', total: {type: "decimal(9,2)", from: amount}',  # renamed
    "wide": ', amount: "decimal(18,4)"',
    "narrow": ", amount: {type: integer, round: true}",
    "absent": "",
}


@dataclass(frozen=True)
class Declared:
    source: str | None = "sales"
    amount: str = "amount"
    fact: str = "sales"
    second_fact: bool = False  # which moves the source's rows from the fact to staging
    transform: str = "tidy"
    dimension: str | None = "customer"
    is_broken: bool = False


EDITS = {
    "source": ["sales", "orders", None],
    "amount": list(AMOUNTS),
    "fact": ["sales", "sold"],
    "second_fact": [False, True],
    "transform": ["tidy", "clean"],
    "dimension": ["customer", "client", None],
    "is_broken": [False, True],
}


@dataclass
class Expected:
    """What a published file should hold."""

    declared: Declared | None = None
    rows: dict = field(default_factory=dict)  # (id, amount), by file
    unloaded: set = field(default_factory=set)
    cities: list = field(default_factory=list)  # of the one customer, in order
    city: str | None = None  # in the file that was last loaded


class Simulation:
    def __init__(self, folder, rng):
        self.folder, self.rng, self.wh = folder, rng, Warehouse(folder)
        self.declared, self.expected, self.published = Declared(), Expected(), {}
        self.on_disk, self.city, self.count = {}, "c0", 0
        for name in ("data", "etl", "marts/m"):
            (folder / name).mkdir(parents=True)
        self.deliver()
        self.move_house()

    def deliver(self):
        self.count += 1
        row = self.on_disk[f"sales_{self.count}.csv"] = self.count, Decimal(self.count) + Decimal("0.25")
        (self.folder / f"data/sales_{self.count}.csv").write_text(f"id,who,amount\n{row[0]},ann,{row[1]}\n")

    def move_house(self):
        self.count += 1
        self.city = f"c{self.count}"
        (self.folder / "data/people.csv").write_text(f"who,city\nann,{self.city}\n")

    def archive(self):
        for name in self.rng.sample(sorted(self.on_disk), min(1, len(self.on_disk))):
            (self.folder / "data" / name).unlink()
            del self.on_disk[name]

    def edit(self):
        for setting in self.rng.sample(sorted(EDITS), self.rng.choice([1, 1, 2])):
            self.declared = replace(self.declared, **{setting: self.rng.choice(EDITS[setting])})

    def revert(self):
        self.declared = self.rng.choice([Declared(), self.expected.declared or Declared()])

    def write_declarations(self):
        it = self.declared
        text = "sources:\n  people: {path: data/people.csv, columns: {who: text, city: text}}\n"
        if it.source:
            text += (
                f"  {it.source}: {{path: data/sales_*.csv, columns: {{id: integer, who: text{AMOUNTS[it.amount]}}}}}\n"
            )
            role = f", dimensions: {{{it.dimension}: who}}" if it.dimension else ""
            text += f"facts:\n  {it.fact}: {{from: {it.source}, grain: id{role}}}\n"
            text += f"  again: {{from: {it.source}}}\n" * it.second_fact
        if it.dimension:
            text += f"dimensions:\n  {it.dimension}: {{from: {it.transform}, key: who, history: true}}\n"
        for path in self.folder.glob("etl/*"):
            path.unlink()
        (self.folder / "etl/star.yml").write_text(text)
        (self.folder / f"etl/{it.transform}.sql").write_text("select who, city from people")
        (self.folder / "marts/m/x.sql").write_text("select error('broken')" if it.is_broken else "select 1")

    def run(self, unload=None):
        self.write_declarations()
        before = self.wh.database.read_bytes() if self.wh.database.exists() else None
        flag = self.rng.choice([None, None, "keep"])
        try:
            summary = self.wh.unload(unload) if unload else self.wh.run(unreadable=flag)
        except DataError as error:
            assert before == (self.wh.database.read_bytes() if before else None)
            assert self.may_stop(), error
            return
        self.advance(unload)
        if summary.run_id:
            self.published[summary.run_id] = deepcopy(self.expected)
        self.verify()

    def may_stop(self):
        """A rename, or any other edit that loses nothing, must go through."""
        old, new = self.expected.declared or Declared(source=None), self.declared
        has_archived = self.expected.rows.keys() - self.on_disk.keys()
        is_renamed_column = {old.amount, new.amount} == {"amount", "total"}
        is_other_meaning = not new.source or (old.amount != new.amount and not is_renamed_column)
        has_no_file = new.source and not old.source and not self.on_disk
        loses_history = not new.dimension and self.expected.cities[1:]
        has_overwritten_plain_source = not new.dimension and self.city != self.expected.city
        return (
            has_overwritten_plain_source
            or new.is_broken
            or (has_archived and is_other_meaning)
            or loses_history
            or has_no_file
        )

    def advance(self, unload):
        expected, new = self.expected, self.declared
        if not new.source:
            assert expected.rows.keys() <= self.on_disk.keys()
        if unload:
            expected.unloaded.add(unload)
            del expected.rows[unload]
        else:
            row = (lambda id, amount: (id, None)) if new.amount == "absent" else (lambda id, amount: (id, amount))
            archived = {name: each for name, each in expected.rows.items() if name not in self.on_disk}
            present = {name: row(*each) for name, each in self.on_disk.items() if name not in expected.unloaded}
            if new.amount == "narrow":
                present = {name: (id, Decimal(id)) for name, (id, _) in present.items()}
            expected.rows = archived | present if new.source else {}
        if not new.dimension:
            assert not expected.cities[1:]
            expected.cities = []
        elif not unload and expected.cities[-1:] != [self.city]:
            expected.cities.append(self.city)
        expected.declared, expected.city = new, expected.city if unload else self.city

    def verify(self):
        it = self.expected.declared
        if it.source:
            amount = {"total": "total", "absent": "null"}.get(it.amount, "amount")
            rows = self.wh.sql(f"select id, {amount}, who from core.{it.fact} order by id").fetchall()
            assert rows == [(*row, "ann") for row in sorted(self.expected.rows.values())]
        if it.dimension:
            query = f"select city from core.dim_{it.dimension} where who = 'ann' order by valid_from"
            assert [city for (city,) in self.wh.sql(query).fetchall()] == self.expected.cities

    def unload(self):
        if self.expected.rows:
            self.declared = self.expected.declared
            self.run(unload=self.rng.choice(sorted(self.expected.rows)))

    def roll_back(self):
        left = self.expected
        try:
            summary = self.wh.rollback()
        except UsageError as error:
            assert "No earlier version is kept" in str(error)
            return
        self.expected = deepcopy(self.published[summary.restored_run_id])
        self.verify()
        for name in left.rows.keys() - self.expected.rows.keys() - self.on_disk.keys():
            pinned = self.folder / f"warehouse.duckdb.versions/run-{summary.previous_run_id}-pinned.duckdb"
            with duckdb.connect(pinned, read_only=True) as db:
                assert left.rows[name][:1] in db.sql(f"select id from core.{left.declared.fact}").fetchall()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_run_stops_or_loses_nothing(tmp_path, seed):
    rng = random.Random(seed)
    simulation = Simulation(tmp_path, rng)
    simulation.run()
    weights = {"deliver": 3, "move_house": 2, "archive": 3, "edit": 6, "revert": 3, "unload": 1, "roll_back": 2}
    for action in rng.choices(list(weights), list(weights.values()), k=STEPS):
        getattr(simulation, action)()
        if action not in ("unload", "roll_back"):
            simulation.run()
