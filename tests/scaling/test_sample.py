import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest
from scipy.stats import chisquare

from warehouse import Warehouse
from warehouse.engine.render import Name, Sql
from warehouse.engine.session import Session
from warehouse.mining.method import Job
from warehouse.mining.scaling.sample import Sample, reservoir, sample


def job_on(db, query):
    table = db.step("input", Sql(query))
    return Job(db, table, db.columns(table))


def test_the_worked_example():
    db = Session()
    job = job_on(db, "select unnest(['A', 'B', 'C', 'D', 'E', 'F']) as letter")
    slots = reservoir(job, Sample(size=2), Sql("[2, 4, 1, 5][number - 2]"))
    assert db.rows(Sql(f"select item.letter from {slots} where slot > 0 order by slot")) == [("E",), ("C",)]


def test_every_row_is_equally_likely_though_only_new_rows_are_read():
    """Each of many strata is a trial of its own. Value 0 stands for three identical rows."""
    db, options = Session(), Sample(size=3, by=["trial"])
    rows = "select trial, greatest(x, 0) as x from range(3000) as a(trial), range({}, {}) as b(x)"
    first = sample(job_on(db, rows.format(-2, 4)), options)
    added = job_on(db, rows.format(4, 8))
    previous = {"reservoir": db.step("state", first.state["reservoir"])}
    job = replace(added, source=Name("never read"), added=added.source, previous=previous, same_options=True)
    drawn = db.rows(sample(job, options).main)
    assert set(Counter(trial for trial, _ in drawn).values()) == {3}
    counts = Counter(x for _, x in drawn)
    assert chisquare([counts[x] for x in range(8)], [2700] + [900] * 7).pvalue > 0.001


def test_every_row_is_equally_likely_over_seeds():
    db = Session()
    job = job_on(db, "select range as x from range(8)")
    counts = Counter(row for seed in range(80) for row in db.rows(sample(job, Sample(size=3, seed=seed)).main))
    assert len(counts) == 8
    assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("by", [[], ["slot"]])
def test_row_order_and_threads_make_no_difference(write, by):
    samples = []
    for threads, order in [(1, "range"), (4, "hash(range)")]:
        warehouse = Warehouse(write(f"{threads}/warehouse.yml", f"threads: {threads}").parent)
        query = f"select range % 5000 as item, nullif(range % 3, 0) as slot from range(200000) order by {order}"
        samples.append(warehouse.mine("sample", query, size=20, by=by, seed=7).fetchall())
    assert samples[0] == samples[1]
    assert len(samples[0]) == (60 if by else 20)


def test_fewer_rows_than_the_size_are_all_kept(cli):
    outcome = cli("mine", "sample", "select 1 as a, null::text as b from range(3)", "--size", 5, "--format", "json")
    assert outcome.json() == [{"a": 1, "b": None}] * 3
    assert "Kept 3 of 3 rows." in outcome.err


def test_a_declared_sample_takes_in_later_files(write, tmp_path):
    write("etl/x.yml", "sources: {x: {path: 'data/*.csv', columns: {x: integer}}}\nfacts: {x: {from: x}}")
    write("marts/m/mart.yml", "kind: dependent\nmodels: {s: {method: sample, from: core.x, size: 100}}")
    warehouse, samples = Warehouse(tmp_path), []
    for start in (0, 1000):
        write(f"data/{start}.csv", "\n".join(["x", *map(str, range(start, start + 1000))]))
        warehouse.run()
        samples.append({x for (x,) in warehouse.sql("select x from m.s").fetchall()})
    old = {x for x in samples[1] if x < 1000}
    assert len(samples[1]) == 100
    assert 30 < len(old) < 70
    assert old < samples[0]


def test_from_standard_input(tmp_path):
    command = [sys.executable, "-m", "warehouse", "mine", "sample", "-", "--size", "4", "--format", "csv"]
    lines = ["name", *(f"row {number}" for number in range(50))]
    done = subprocess.run(command, input="\n".join(lines), cwd=tmp_path, capture_output=True, text=True, check=True)
    assert len(set(done.stdout.splitlines()) & set(lines[1:])) == 4
