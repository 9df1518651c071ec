"""Loading, as whole processes, beside dbt-duckdb building the same tables from the same files."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import duckdb

from benchmarks.data import WORK, complete_journey, write_complete_journey
from benchmarks.runner import Case

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/complete_journey"
FOLDER = WORK / "load"
BIN = Path(sys.executable).parent
DBT = FOLDER / "dbt-environment/bin/dbt"  # apart, as it pins other versions of our dependencies
NEW_DAY = "transactions_2018-06-01.csv"

TOTALS = """
    select count(*), sum(sales_value), count(distinct product_type), count(distinct date), count(household_id),
        (select count(*) from core.dim_product), (select count(*) from core.dim_household)
    from core.sales
"""


def write_data(name, years=1, daily=False):
    """Complete Journey's lines, repeated for some years, in one file or in one a day."""
    if not DBT.exists():
        subprocess.run([sys.executable, "-m", "venv", DBT.parents[1]], check=True)
        subprocess.run([DBT.with_name("pip"), "install", "--quiet", "dbt-core<1.12", "dbt-duckdb"], check=True)
    folder = FOLDER / name
    if (folder / "complete").exists():
        return
    write_complete_journey(folder)
    db = duckdb.connect()
    lines = db.read_parquet(str(complete_journey("transactions")))
    for year in range(1, years):
        _shifted(lines, -year).write_csv(str(folder / f"transactions_{2017 - year}.csv"))
    if daily:
        (folder / "transactions.csv").unlink()
        lines.project("*, least(transaction_timestamp::date, date '2017-12-31') as day").to_table("lines")
        for (day,) in db.sql("select distinct day from lines").fetchall():
            db.sql(f"select * exclude (day) from lines where day = '{day}'").write_csv(
                str(folder / f"transactions_{day}.csv")
            )
    _shifted(lines.filter("transaction_timestamp::date = '2017-06-01'"), 1).write_csv(str(folder / "new_day"))
    (folder / "complete").touch()


def _shifted(lines, years):
    time = f"transaction_timestamp + to_years({years}) as transaction_timestamp"
    return lines.project(f"* replace (basket_id + {abs(years) * 10**11 + years} as basket_id, {time})")


class Project:
    """A scratch project of ours or of dbt's, with no warehouse yet."""

    def __init__(self, tool, data, mart=True):
        self.folder, self.data = FOLDER / f"{tool}-{data}-{mart}", FOLDER / data
        for built in (*self.folder.glob("warehouse.duckdb*"), *self.folder.glob("data/*")):
            built.unlink()
        shutil.rmtree(self.folder / ".warehouse", ignore_errors=True)
        if tool == "dbt":  # its parse cache, in target/, is left warm
            shutil.copytree(ROOT / "benchmarks/dbt", self.folder, dirs_exist_ok=True)
            self.command = [DBT, "run", "--quiet", *([] if mart else ["--exclude", "activity"])]
        else:
            shutil.copytree(EXAMPLE / "etl", self.folder / "etl", dirs_exist_ok=True)
            if mart:
                (self.folder / "marts/households").mkdir(parents=True, exist_ok=True)
                shutil.copy(EXAMPLE / "marts/households/activity.sql", self.folder / "marts/households")
            self.command = [BIN / "warehouse", "run"]
        (self.folder / "data").mkdir(exist_ok=True)
        for file in self.data.glob("*.csv"):
            (self.folder / "data" / file.name).symlink_to(file)

    def run(self, files=None):
        """dbt is told which files are new, which is the least work it can be given."""
        told = ["--vars", f"{{files: {files}}}"] if files and self.command[0] == DBT else []
        subprocess.run([*self.command, *told], cwd=self.folder, check=True, capture_output=True)

    def totals(self):
        with duckdb.connect(self.folder / "warehouse.duckdb", read_only=True, config={"memory_limit": "200MB"}) as db:
            return db.sql(TOTALS).fetchall()


def full_load(tool, data, clock, mart=True, settings=""):
    project = Project(tool, data, mart)
    (project.folder / "warehouse.yml").write_text(settings)
    with clock:
        project.run()
    return project.totals()


def nothing_new(tool, clock):
    project = Project(tool, "year")
    project.run()
    if tool == "dbt":  # its incremental models get no rows
        with (project.folder / "models/lines.sql").open("a") as lines:
            lines.write("limit 0")
        project.run()
    with clock:
        project.run()
    return project.totals()


def one_new_day(tool, clock):
    project = Project(tool, "decade", mart=False)
    project.run()
    (project.folder / "data" / NEW_DAY).symlink_to(project.data / "new_day")
    if tool == "dbt":  # other variables would make it parse the project again
        command = [DBT, "parse", "--vars", f"{{files: data/{NEW_DAY}}}"]
        subprocess.run(command, cwd=project.folder, check=True, capture_output=True)
    subprocess.run(["sync"], check=True)
    with clock:
        project.run(f"data/{NEW_DAY}")
    return project.totals()


def show_help(clock):
    with clock:
        subprocess.run([BIN / "warehouse", "--help"], check=True, capture_output=True)


year, decade = partial(write_data, "year"), partial(write_data, "decade", years=10)


def year_and_days():
    year()
    write_data("days", daily=True)


def against_dbt(name, contender, *arguments, **details):
    return Case(
        name, partial(contender, "ours", *arguments), {"dbt-duckdb": partial(contender, "dbt", *arguments)}, **details
    )


CASES = [
    against_dbt("Complete Journey, CSV to star and mart", full_load, "year", target="2×", prepare=year),
    against_dbt("A run with nothing new", nothing_new, target="10×", prepare=year),
    Case(
        "365 daily files",
        partial(full_load, "ours", "days"),
        {"Lodestar, one file": partial(full_load, "ours", "year")},
        target="0.67×",
        prepare=year_and_days,
    ),
    Case("warehouse --help", show_help, target="0.25 s"),
    against_dbt("15M rows, CSV to star", partial(full_load, mart=False), "decade", prepare=decade, large=True),
    against_dbt("One new day onto 15M rows", one_new_day, target="3×", prepare=decade, large=True),
    Case(
        "50M rows with memory_limit 2GB",
        partial(full_load, "ours", "fifty", mart=False, settings="memory_limit: 2GB"),
        target="3,000 MB",
        prepare=partial(write_data, "fifty", years=34),
        large=True,
    ),
]
