"""Prints a Markdown table: our median time, the fastest peer's, their ratio, and peak memory."""

import argparse
import compileall
import os
import pkgutil
from importlib import import_module
from pathlib import Path

import warehouse
from benchmarks import suites
from benchmarks.runner import Case, Measure, measure


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", default=known, help=f"any of: {', '.join(known)}")
    parser.add_argument("-k", default="", metavar="TEXT", help="only the cases with this in their name")
    parser.add_argument("--rounds", type=int, default=3, help="timed runs of each contender")
    parser.add_argument("--large", action="store_true", help="also the cases that take minutes")
    parser.add_argument("--check", action="store_true", help="only check that the answers agree")
    arguments = parser.parse_args()

    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(Path(warehouse.__file__).parent, quiet=1)
    if not arguments.check:
        print("| Work | Lodestar | Fastest peer | Ratio | Target | Other peers |\n|---|---|---|---|---|---|")
    for suite in arguments.suites:
        for case in import_module(f"benchmarks.suites.{suite}").CASES:
            if arguments.k in case.name and (arguments.large or not case.large):
                measures = measure(case, 0 if arguments.check else arguments.rounds)
                print(f"{case.name}: the answers agree" if arguments.check else _row(case, measures), flush=True)


def _row(case: Case, measures: dict[str, Measure]) -> str:
    ours = measures.pop("ours")
    peers = sorted(measures.items(), key=lambda peer: peer[1].seconds)
    fastest = f"{peers[0][0]} {_cost(peers[0][1])}" if peers else ""
    ratio = f"{peers[0][1].seconds / ours.seconds:.2f}×" if peers else ""
    others = ", ".join(f"{name} {each.seconds:.3f} s" for name, each in peers[1:])
    return f"| {case.name} | {_cost(ours)} | {fastest} | {ratio} | {case.target} | {others} |"


def _cost(measure: Measure) -> str:
    return f"{measure.seconds:.3f} s, {measure.peak_mb:,.0f} MB"


if __name__ == "__main__":
    main()
