"""The tables in docs/benchmarks.md: a row per piece of work, and a column per interface.

The first has the main jobs. The second has all other work, the worst ratio first.
"""

import re
from collections.abc import Iterable
from math import inf
from pathlib import Path

from benchmarks.runner import INTERFACES, Case, Trial

PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
COLUMNS = ["Work", *INTERFACES, "Target"]
HEADER = f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|\n"
TABLE = re.compile(rf"{re.escape(HEADER)}((?:\|[^\n]*\n)*)")

MAIN_JOBS = [
    "run, 1.5M lines",
    "run, 15M lines",
    "run, 15M lines, one new day",
    "run, 1.5M lines, nothing new",
    "rules, Complete Journey types, count 468",
    "rules, Complete Journey types, count 468, beside mlxtend",
    "rules, Complete Journey types, count 468, fpgrowth",
    "kmeans, 2,000,000 × 8",
    "dbscan, 2,000,000 × 2",
    "normalize, 2,000,000 × 8",
    "first use: rules",
]


def cost(trial: Trial) -> str:
    return f"{trial.seconds:.{3 if trial.seconds < 0.1 else 2}f} s, {trial.peak_mb:,.0f} MB"


def cell(results: dict[str, Trial]) -> str:
    """Our cost, and how many times as long the fastest peer takes."""
    ours, *peers = results.items()
    if not peers:
        return cost(ours[1])
    name, fastest = min(peers, key=lambda peer: peer[1].seconds)
    return f"{cost(ours[1])}: **{fastest.seconds / ours[1].seconds:.2f}×** {name}"


def record(case: Case, results: dict[str, Trial], every_case: Iterable[Case]) -> None:
    """Rewrites one cell. Cells whose case is gone are dropped."""
    page = PAGE.read_text("utf-8")
    lines = "".join(TABLE.findall(page)).splitlines()
    parsed = (dict(zip(COLUMNS, line.split("|")[1:-1], strict=True)) for line in lines)
    cells = {(row["Work"].strip(), through): row[through].strip() for row in parsed for through in INTERFACES}
    cells[case.name, case.through] = cell(results)

    rows: dict[str, dict[str, str]] = {}
    for each in every_case:
        if text := cells.get((each.name, each.through)):
            row = rows.setdefault(each.name, {"Work": each.name})
            row |= {each.through: text, "Target": row.get("Target") or each.target}
    written = {name: f"| {' | '.join(row.get(column, '') for column in COLUMNS)} |\n" for name, row in rows.items()}
    main = [written.pop(name) for name in MAIN_JOBS]
    tables = iter([main, sorted(written.values(), key=_worst_ratio)])
    PAGE.write_text(TABLE.sub(lambda _: HEADER + "".join(next(tables)), page), "utf-8")


def _worst_ratio(line: str) -> float:
    return min(map(float, re.findall(r"\*\*([\d.]+)×", line)), default=inf)
