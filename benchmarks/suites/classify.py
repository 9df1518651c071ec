"""Five-fold predictions for mammography. A target of 0.87× means adding at most 15% to the library."""

from functools import partial

from benchmarks.data import datasets
from benchmarks.inputs import Input
from benchmarks.interfaces import Work
from benchmarks.peers.classify import cross_validated

COLUMNS = list("abcdef")
RECALL = "avg((probability >= 0.5)::int) filter (y)"


def scans(copies):
    """Each copy is shifted a little."""
    path = datasets() / "imbalanced/mammography.csv"
    shifted = ", ".join(f"{name} + copy * hash({name}, copy) / 2 ** 70 as {name}" for name in COLUMNS)
    rows = f"read_csv('{path}', header = false, quote = '''', names = {[*COLUMNS, 'y']})"
    return f"select {shifted}, y::int = 1 as y from {rows}, range({copies}) as copies (copy)"


def as_good(our_recall, their_recall):
    return our_recall[0] > their_recall[0] - 0.05


def work(ensemble, copies=1, estimators=None):
    rows = Input(f"{11_183 * copies:,} scans", partial(scans, copies))
    options = {"target": "y", "columns": COLUMNS, "ensemble": ensemble, "baseline": False}
    options |= {"estimators": estimators} if estimators else {}
    peer = "scikit-learn" if ensemble == "adaboost" else "imbalanced-learn"
    peers = {peer: partial(cross_validated, ensemble, estimators)}
    name = f"classify by {ensemble}, {rows.name}"
    return Work(name, "classify", rows, options, RECALL, peers, as_good, "0.87×", copies > 1)


CASES = [
    *work("balanced-forest", 1, 30).everywhere(),
    *work("balanced-forest", 10, 30).everywhere(),
    work("easy-ensemble").in_python(),
    work("adaboost").in_python(),
]
