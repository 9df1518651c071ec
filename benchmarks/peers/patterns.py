"""Itemsets and rules. With no confidence, a peer gives the itemsets."""

MEASURES = ["support", "confidence", "lift"]


def pyfim(miner, count, confidence, db):
    """Its rules have one item on the right."""
    import fim
    import pyarrow as pa

    query = "select list(item) filter (item is not null) from lab.input group by basket"
    baskets, mine = [row[0] or [] for row in db.sql(query).fetchall()], getattr(fim, miner)
    if not confidence:
        return pa.table(list(zip(*mine(baskets, supp=-count, report="as"), strict=True)), ["items", "count", "support"])
    found = mine(baskets, target="r", supp=-count, conf=100 * confidence, zmin=2, mode="o", report="ascl")
    rules = pa.table(list(zip(*found, strict=True)), ["consequent", "antecedent", "count", *MEASURES])
    return db.from_arrow(rules).project("* replace ([consequent] as consequent)")


def rusket(miner, count, confidence, db):
    import rusket

    matrix, names = _one_hot(db, count)
    total = matrix.shape[0]
    found = getattr(rusket, miner)(matrix, min_support=(count - 0.5) / total, column_names=names)
    if confidence:
        found = rusket.association_rules(found, total, min_threshold=confidence, return_metrics=MEASURES)
    return _with_lists(found)


def mlxtend(count, confidence, db):
    import pandas as pd
    from mlxtend.frequent_patterns import association_rules, fpgrowth

    matrix, names = _one_hot(db, count)
    frame = pd.DataFrame.sparse.from_spmatrix(matrix, columns=names)
    found = fpgrowth(frame, min_support=(count - 0.5) / len(frame), use_colnames=True)
    if confidence:
        found = association_rules(found, len(frame), min_threshold=confidence, return_metrics=MEASURES)
    return _with_lists(found)


def _one_hot(db, count):
    """A sparse matrix of the items that could be frequent, and their names."""
    import numpy as np
    from scipy.sparse import csr_matrix

    lines = db.sql("select basket, item from lab.input").to_arrow_table().combine_chunks()
    baskets, items = (lines[name].chunk(0).dictionary_encode() for name in ("basket", "item"))
    rows, columns = baskets.indices.to_numpy(), items.indices.fill_null(len(items.dictionary)).to_numpy()
    matrix = csr_matrix((np.ones(len(rows), bool), (rows, columns)))
    kept = np.flatnonzero(np.bincount(columns)[: len(items.dictionary)] >= count)
    return matrix[:, kept], [str(name) for name in items.dictionary.take(kept).to_pylist()]


def _with_lists(frame):
    names = {"itemsets": "items", "antecedents": "antecedent", "consequents": "consequent"}
    return frame.assign(**{name: frame[name].map(list) for name in names if name in frame}).rename(columns=names)
