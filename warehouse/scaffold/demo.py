"""Writes the starter retail project."""

import csv
import io
import shlex
from importlib import resources
from importlib.util import find_spec
from pathlib import Path

from warehouse.engine.session import translate_sql_errors
from warehouse.errors import UsageError
from warehouse.scaffold.exports import exports

# The installed folders that make up the project, by where they go in it.
PARTS = {
    "": ("warehouse.scaffold", "starter"),
    "etl/": ("warehouse.starter_etl", ""),
    "marts/": ("warehouse.starter_marts", ""),
}
NEEDS_ANALYTICS = "marts/outlook/mart.yml"

NEXT_STEPS = [
    'warehouse sql "select antecedent_text, consequent_text, confidence, lift from merchandising.baskets limit 10"',
    "warehouse cube sales --measure amount --by product_department --pivot date_year",
    "warehouse mine rules core.sales --basket basket_id --item product_category --min-support 0.05",
    "warehouse test",
    "warehouse report",
]


def write_demo(directory: Path) -> None:
    """Writes the files that are missing. It overwrites none, and keeps out of any other project."""
    files = {}
    for folder, (package, within) in PARTS.items():
        root = Path(str(resources.files(package))) / within
        for path in (*root.rglob("*.yml"), *root.rglob("*.sql")):
            files[folder + path.relative_to(root).as_posix()] = path.read_text(encoding="utf-8")
    if not _has_analytics():
        del files[NEEDS_ANALYTICS]
    with translate_sql_errors():
        settings = directory / "warehouse.yml"
        is_demo = settings.exists() and settings.read_bytes().startswith(
            files["warehouse.yml"].splitlines()[0].encode()
        )
        own = ("warehouse.yml", "warehouse.duckdb", "etl", "marts", "macros", "data")
        if not is_demo and (taken := [name for name in own if (directory / name).exists()]):
            raise UsageError(f"{directory} has {taken[0]} already. Name a new folder for the demo.")
        for name, rows in exports().items():
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows(rows)
            files[f"data/{name}"] = text.getvalue()
        for name, content in files.items():
            if not (path := directory / name).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content, encoding="utf-8", newline="")


def next_steps(directory: Path) -> str:
    text = "\n  ".join(["Try next:", f"cd {shlex.quote(str(directory))}", *NEXT_STEPS])
    if not _has_analytics():
        text += '\n\nFor forecasts and classifiers too, run `pip install ".[analytics]"` and this command again.'
    return text


def _has_analytics() -> bool:
    return all(find_spec(module) for module in ("imblearn", "sklearn", "sknetwork", "statsmodels"))
