"""Association rules, from a DuckDB table of lines to a DuckDB table of rules.

pyfim makes only rules with one item on the right, so those are what everyone is asked for or counted on.
"""

from functools import partial
from math import isclose

import duckdb

from benchmarks.data import WORK, complete_journey, datasets
from benchmarks.runner import Case
from warehouse.engine.render import Name, compose
from warehouse.engine.session import Session
from warehouse.mining import registry
from warehouse.mining.method import Job

FOLDER = WORK / "patterns"
LINES = Name("lines")

# Workload: its two counts, and its confidence.
RETAIL = {
    "Complete Journey products": (156, 31, 0.1),
    "Complete Journey types": (468, 156, 0.5),
    "Complete Journey categories": (1558, 779, 0.5),
    "online_retail": (259, 155, 0.5),
    "T10I4D100K": (250, 100, 0.5),
}
DENSE = {"chess": (2400, 2000, 0.95), "mushroom": (2437, 1625, 0.95)}


def source(workload):
    if workload.startswith("Complete Journey"):
        item = {"products": "product_id", "types": "product_type", "categories": "product_category"}
        return compose(
            "select basket_id as basket, {} as item from {} left join {} using (product_id)",
            Name(item[workload.split()[-1]]),
            complete_journey("transactions"),
            complete_journey("products"),
        )
    if workload == "online_retail":
        path = datasets() / "online_retail/online_retail.csv.gz"
        return compose("select InvoiceNo as basket, StockCode as item from read_csv({}, all_varchar = 1)", path)
    if workload == "50M lines":  # 36 copies of the baskets, each without a different twentieth of its lines
        return compose(
            "select basket_id * 36 + copy as basket, product_id as item from {}, range(36) as copies(copy) "
            "where hash(basket_id, product_id, copy) % 20 > 0",
            complete_journey("transactions"),
        )
    return compose(
        "select basket, cast(unnest(string_split(trim(line), ' ')) as integer) as item from ("
        "select row_number() over () as basket, line from read_csv({}, delim = '|', header = 0, names = ['line']))",
        datasets() / f"fimi/{workload}.dat",
    )


def prepare(workload):
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not (FOLDER / f"{workload}.parquet").exists():
        duckdb.sql(source(workload).text).write_parquet(str(FOLDER / f"{workload}.parquet"))


def loaded(workload, **settings):
    db = Session(**settings)
    db.run(compose("create table lines as from {}", FOLDER / f"{workload}.parquet"))
    return db


def mine(db, table, options, **declared):
    """Stores the rules, and gives the result."""
    method = registry.method("rules")
    result = method(Job(db, table, db.columns(table), **declared), method.options.parse(options))
    db.run(compose("create or replace table rules as {}", result.main))
    return result


def ours(workload, count, confidence, algorithm, clock, **settings):
    db = loaded(workload, **settings)
    with clock:
        mine(db, LINES, {"min_count": count, "min_confidence": confidence, "algorithm": algorithm, "max_consequent": 1})
    return db.count(Name("rules"))


def store(db, rules):
    db.connection.register("found", rules)
    db.connection.execute("create table rules as from found")


def pyfim(workload, count, confidence, miner, clock):
    import fim
    import pyarrow as pa

    db = loaded(workload)
    with clock:
        query = "select list(item) filter (item is not null) from lines group by basket"
        baskets = [row[0] or [] for row in db.connection.sql(query).fetchall()]
        found = getattr(fim, miner)(
            baskets, target="r", supp=-count, conf=100 * confidence, zmin=2, mode="o", report="ascl"
        )
        names = ["consequent", "antecedent", "count", "support", "confidence", "lift"]
        store(db, pa.table(dict(zip(names, zip(*found, strict=True), strict=True))))
    return db.count(Name("rules"))


def one_hot(db, count):
    """A sparse matrix of the items that could be frequent, and their names."""
    import numpy as np
    from scipy.sparse import csr_matrix

    lines = db.connection.sql("from lines").to_arrow_table().combine_chunks()
    baskets, items = (lines[name].chunk(0).dictionary_encode() for name in ("basket", "item"))
    rows, columns = baskets.indices.to_numpy(), items.indices.fill_null(len(items.dictionary)).to_numpy()
    matrix = csr_matrix((np.ones(len(rows), bool), (rows, columns)))
    kept = np.flatnonzero(np.bincount(columns)[: len(items.dictionary)] >= count)
    return matrix[:, kept], [str(name) for name in items.dictionary.take(kept).to_pylist()]


def store_frame(db, rules):
    store(db, rules.assign(**{side: rules[side].map(list) for side in ("antecedents", "consequents")}))


def single_consequents(db):
    return db.connection.sql("select count(*) from rules where len(consequents) = 1").fetchall()[0][0]


def rusket(workload, count, confidence, miner, clock):
    import rusket

    db = loaded(workload)
    with clock:
        matrix, names = one_hot(db, count)
        total = matrix.shape[0]
        itemsets = getattr(rusket, miner)(matrix, min_support=(count - 0.5) / total, column_names=names)
        measures = ["support", "confidence", "lift"]
        store_frame(db, rusket.association_rules(itemsets, total, min_threshold=confidence, return_metrics=measures))
    return single_consequents(db)


def mlxtend(workload, count, confidence, clock):
    import pandas as pd
    from mlxtend.frequent_patterns import association_rules, fpgrowth

    db = loaded(workload)
    with clock:
        matrix, names = one_hot(db, count)
        frame = pd.DataFrame.sparse.from_spmatrix(matrix, columns=names)
        itemsets = fpgrowth(frame, min_support=(count - 0.5) / len(frame), use_colnames=True)
        measures = ["support", "confidence", "lift"]
        store_frame(db, association_rules(itemsets, len(frame), min_threshold=confidence, return_metrics=measures))
    return single_consequents(db)


def update(afresh, clock):
    """A declared model takes in the last 1% of the baskets."""
    db, options = loaded("Complete Journey types"), {"min_support": 0.001}
    cut = db.value(compose("select quantile_disc(distinct basket, 0.99) from lines"))
    old = db.step("old", compose("from lines where basket <= {}", cut))
    added = db.step("added", compose("from lines where basket > {}", cut))
    if afresh:
        with clock:
            mine(db, LINES, options)
    else:
        state = mine(db, old, options, target=Name("rules")).state
        previous = {key: db.step("previous", query) for key, query in state.items()}
        with clock:
            result = mine(db, LINES, options, target=Name("rules"), previous=previous, added=added)
            for query in result.state.values():
                db.step("next", query)
        assert result.notes == ["Updated from the new baskets."]
    return db.count(Name("rules"))


def recommend(clock):
    db, options = loaded("T10I4D100K"), {"min_count": 100, "top": 100_000}
    macro = mine(db, LINES, options, target=Name("rules")).macros["recommend"]
    db.run(compose("create macro recommend(items) as table {}", macro.body))
    basket = db.value(compose("select antecedent from rules order by len(antecedent) desc, rule_id limit 1"))
    with clock:
        return len(db.rows(compose("from recommend([{}])", basket)))


def rule_cases(workload, count, confidence, is_lower):
    task = workload, count, confidence
    peers = {f"pyfim {miner}": partial(pyfim, *task, miner) for miner in ("fpgrowth", "eclat")}
    miners = ["fpgrowth"] if is_lower else ["fpgrowth", "eclat"]  # at low supports its eclat is far behind
    peers |= {f"rusket {miner}": partial(rusket, *task, miner) for miner in miners}

    def case(title, algorithm, peers, target, large):
        return Case(
            f"Rules, {workload}, count {count}, {title}",
            partial(ours, *task, algorithm),
            peers,
            target,
            partial(isclose, rel_tol=0.01),  # the peers compare confidence in floats, and so lose some ties
            partial(prepare, workload),
            large,
        )

    yield case("fpgrowth", "fpgrowth", peers, "3×", is_lower)
    if workload in RETAIL:
        yield case("SQL", "auto", peers, "0.5×; mean 2×", is_lower)
    if workload in RETAIL and not is_lower:
        yield case("SQL against mlxtend", "auto", {"mlxtend": partial(mlxtend, *task)}, "20×", True)


CASES = [
    *(
        case
        for workload, (higher, lower, confidence) in (RETAIL | DENSE).items()
        for count in (higher, lower)
        for case in rule_cases(workload, count, confidence, count == lower)
    ),
    Case(
        "Rules, update with 1% new baskets",
        partial(update, False),
        {"mining afresh": partial(update, True)},
        "5×",
        prepare=partial(prepare, "Complete Journey types"),
    ),
    Case("recommend over 100,000 rules", recommend, target="30 ms", prepare=partial(prepare, "T10I4D100K")),
    Case(
        "Rules, 50M lines in 2 GB, SQL",
        partial(ours, "50M lines", 5000, 0.1, "auto", memory_limit="2GB"),
        prepare=partial(prepare, "50M lines"),
        large=True,
    ),
]
