import pytest

TESTS = """
tests:
  adds_up:
    table: m.totals
    given:
      core.sales:
        - {product_id: 007, amount: 1.10}
        - {product_id: 007, amount: 2.20, sold_on: 2024-01-05}
        - {product_id: b, amount: 1}
    expect: %s
"""


@pytest.fixture
def project(empty_shop):
    """No file has been loaded, or even exists."""
    empty_shop.write("macros/m.sql", "create macro thirds(x) as x / {{ var('parts', 3) }}")
    empty_shop.write(
        "marts/m/totals.sql",
        "select product_id, sum(amount) as amount, count(*) as n, thirds(1) as third from core.sales group by 1",
    )
    return empty_shop


def test_it_passes_and_writes_no_warehouse(project, cli):
    project.write(
        "tests/t.yml",
        TESTS
        % "[{product_id: b, amount: 1, third: 0.333333333333}, {product_id: 007, amount: 3.3, third: 0.333333333333}]",
    )
    outcome = cli("test")
    assert (outcome.status, outcome.out) == (0, "1 of 1 test passed.\n")
    assert not list(project.folder.glob("*duckdb*"))


def test_it_shows_the_difference(project, cli):
    project.write("tests/t.yml", TESTS % "[{product_id: b, n: 1}, {product_id: b, n: 1}, {product_id: 007, n: 2.4}]")
    (outcome,) = project.wh.test()
    assert outcome.missing == [{"product_id": "007", "n": "2.4"}, {"product_id": "b", "n": "1"}]
    assert outcome.unexpected == [{"product_id": "007", "n": "2"}]
    shown = cli("test")
    assert shown.status == 1
    assert shown.out.splitlines()[1:5] == [
        "          product_id  n",
        "expected  007         2.4",
        "expected  b           1",
        "got       007         2",
    ]
    project.write("tests/t.yml", TESTS % "[]")
    assert len(project.wh.test()[0].unexpected) == 2


def test_transforms_chains_files_models_and_variables(project):
    project.write("etl/tidy.sql", "select id, upper(name) as name from sales join products using (product_id)")
    project.write("marts/m/mart.yml", "models: {groups: {method: kmeans, from: totals, columns: amount, k: 2}}")
    project.write("marts/m/top.sql", "select max(amount) as amount, max(third) as part from totals")
    project.write("marts/m/sizes.sql", "select cluster, count(*) as n from groups group by 1")
    project.write("tests/sales.csv", "id,product_id,amount\n1,a,5\n2,a,6.5\n")
    project.write(
        "tests/t.yml",
        """
        tests:
          transform:
            table: tidy
            given: {sales: tests/sales.csv, staging.products: [{product_id: a, name: x}]}
            expect: [{id: 1, name: X}, {id: 2, name: X}]
          through_another:
            table: top
            given: {core.sales: tests/sales.csv}
            vars: {parts: 4}
            expect: [{amount: 11.5, part: 0.25}]
          directly: {table: top, given: {totals: [{amount: 2}, {}]}, expect: [{amount: 2, part: null}]}
          none: {table: m.totals, given: {core.sales: []}, expect: []}
          model: {table: sizes, given: {groups: [{cluster: 1}, {cluster: 1}]}, expect: [{cluster: 1, n: 2}]}
        """,
    )
    assert [outcome for outcome in project.wh.test() if not outcome.passed] == []
    assert [outcome.name for outcome in project.wh.test("top")] == ["through_another", "directly"]


def test_mistakes_fail_their_own_test(project):
    cases = {
        "table: m.total, expect: []": 'Did you mean "m.totals"',
        "table: totals, expect: []": "reads core.sales. Give its rows",
        "table: totals, given: {core.fact_sales: []}, expect: []": "does not read core.fact_sales",
        "table: totals, given: {core.sales: [{amuont: 1}]}, expect: []": 'Did you mean "amount"',
        "table: totals, given: {core.sales: [{id: 2.5}]}, expect: []": 'cannot hold "2.5"',
        "table: totals, given: {core.sales: [{sold_on: soon}]}, expect: []": 'cannot hold "soon"',
        "table: totals, given: {core.sales: nowhere.csv}, expect: []": "there is no file",
        "table: totals, given: {core.sales: []}, expect: [{total: 1}]": 'no column "total"',
    }
    project.write("tests/t.yml", "tests:\n" + "".join(f"  t{n}: {{{case}}}\n" for n, case in enumerate(cases)))
    for line, (outcome, message) in enumerate(zip(project.wh.test(), cases.values(), strict=True), 2):
        assert f"line {line}: " in outcome.error and message in outcome.error


def test_an_expected_value_is_not_rounded_to_fit(project):
    project.write("marts/m/t.sql", "select [1, 2] as list, date '2024-01-01' as day, 0.1::float as small")
    cases = ["list: [1, 2], day: 2024-01-01, small: 0.1", "list: [1.2, 2]", "day: 2024-01-01 10:00:00"]
    project.write(
        "tests/t.yml",
        "tests:\n" + "".join(f"  t{n}: {{table: t, expect: [{{{case}}}]}}\n" for n, case in enumerate(cases)),
    )
    assert [(each.passed, each.unexpected) for each in project.wh.test()] == [
        (True, []),
        (False, [{"list": "[1, 2]"}]),
        (False, [{"day": "2024-01-01"}]),
    ]
