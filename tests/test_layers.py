import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import warehouse

LAYERS = "cli api scaffold report pipeline serve state mining star intake project engine errors".split()  # noqa: SIM905
PACKAGE = Path(warehouse.__file__).parent


def test_imports_point_down():
    upward = []
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).with_suffix("").parts[0]
        for node in ast.walk(ast.parse(path.read_text())):
            if layer in LAYERS and isinstance(node, ast.Import | ast.ImportFrom):
                base = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for package, imported, *_ in (f"{base}{each.name}.".split(".") for each in node.names):
                    if package == "warehouse" and imported in LAYERS[: LAYERS.index(layer)]:
                        upward.append(f"{path}:{node.lineno}")
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and those for type checking count too."""
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in PACKAGE.rglob("*.py")
    }
    imports = {module: set() for module in paths}
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                names = (f"{node.module}.{each.name}" for each in node.names)
                imports[module] |= {name if name in paths else node.module for name in names} & paths.keys()
    imports["warehouse"] = set()  # it gives `Warehouse` on first use
    assert len(list(TopologicalSorter(imports).static_order())) == len(paths)


def imported_by(code):
    script = f"import sys\ntry:\n    {code}\nexcept SystemExit:\n    pass\nprint(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()
    )


def test_help_imports_nothing_heavy():
    modules = imported_by("from warehouse.cli import main; main(['--help'])")
    assert "typer" in modules
    assert not modules & {"duckdb", "pydantic", "sqlglot", "jinja2", "rich"}


def test_the_options_of_methods_import_nothing_heavy():
    modules = imported_by("from warehouse.cli import main; main(['mine', '--help'])")
    assert "warehouse.mining.patterns.rules" in modules
    assert not modules & {"numpy", "pyarrow", "numba", "scipy", "sklearn", "sqlglot"}


def test_the_command_imports_pandas_only_for_the_libraries_that_need_it():
    def mined(*arguments):
        words = ["warehouse", "mine", *arguments, "select i as t, i % 7 + i % 5 as v from range(70) t(i)"]
        return imported_by(f"sys.argv = {words}; from warehouse.cli import program; program()")

    modules = mined("kmeans", "--columns=t,v", "--k=2")
    assert "pyarrow" in modules
    assert "pandas" not in modules
    assert {"pandas", "statsmodels"} <= mined("decompose", "--time=t", "--value=v", "--season=7")
