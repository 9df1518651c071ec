"""Times Lodestar beside its peers, once their answers agree."""

import argparse
import compileall
import os
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

import warehouse
from benchmarks import suites, table
from benchmarks.runner import Runner


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", default=known, help=f"any of: {', '.join(known)}")
    parser.add_argument("-k", default="", metavar="TEXT", help="only the cases with this in their name or interface")
    parser.add_argument("--seconds", type=float, default=2, help="how long to go on repeating each contender")
    parser.add_argument("--large", action="store_true", help="also the cases that take minutes")
    parser.add_argument("--check", action="store_true", help="only check that the answers agree")
    parser.add_argument("--write", action="store_true", help=f"put the figures into docs/{table.PAGE.name}")
    arguments = parser.parse_args()

    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(Path(warehouse.__file__).parent, quiet=1)
    cases = {suite: import_module(f"benchmarks.suites.{suite}").CASES for suite in known}
    runner, failed = Runner(0 if arguments.check else arguments.seconds), False
    for case in (case for suite in arguments.suites for case in cases[suite]):
        title = f"{case.name}; {case.through}"
        if arguments.k not in title or (case.large and not arguments.large):
            continue
        try:
            results = runner.measure(case)
        except Exception as error:  # the other cases are still worth their figures
            print(f"{title}: FAILED: {error}", flush=True)
            failed = True
            continue
        if arguments.check:
            print(f"{title}: the answers agree", flush=True)
            continue
        peers = "".join(f"; {name} {table.cost(results[name])}" for name in case.peers)
        print(f"{title}: {table.cell(results)}{peers}", flush=True)
        if arguments.write:
            table.record(case, results, (each for suite in cases.values() for each in suite))
    sys.exit(failed)


if __name__ == "__main__":
    main()
