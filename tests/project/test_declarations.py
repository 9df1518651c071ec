import pytest

GOOD = """\
sources:
  sales:
    path: sales.csv
    columns:
      id: integer
      shop: text
      day: date
dimensions:
  shop:
    key: [shop]
facts:
  sales:
    from: sales
    time: day
    dimensions: {shop: shop}
    measures: {id: count}
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("facts:", "fact:", 11, 'Did you mean "facts"?'),
        ("path:", "paths:", 3, 'Did you mean "path"?'),
        ("id: integer", "id: intger", 5, 'Did you mean "integer"?'),
        ("id: integer", "id: {type: integer, form: x}", 5, 'Did you mean "from"?'),
        ("from: sales", "from: sale", 13, 'Did you mean "sales"?'),
        ("time: day", "time: days", 14, 'Did you mean "day"?'),
        ("{shop: shop}", "{shops: shop}", 15, 'Did you mean "shop"?'),
        ("{shop: shop}", "{shop: [shop, id]}", 15, "a column for each of: shop"),
        ("{id: count}", "{id: summ}", 16, 'Did you mean "sum"?'),
        ("{id: count}", "{ids: sum}", 16, 'Did you mean "id"?'),
        ("    key: [shop]\n", "    hierarchy: [shop]\n", 9, "key: this setting is required"),
        ("    key: [shop]\n", "", 9, "expected settings"),
        ("day: date", "day: date\n      day: text", 8, "duplicate key"),
        ("day: date", "day: date\n      shop_key: text", 13, 'needs the name "shop_key"'),
        ("  shop:\n", "  date:\n", 9, "built-in date dimension"),
        ("key: [shop]", "key: [shop", 11, "not valid YAML"),
        ("key: [shop]", "key: [shop]\n    history: true", 11, "needs `from`"),
    ],
)
def test_errors_name_the_file_the_line_and_the_nearest_name(cli, write, old, new, line, message):
    write("etl/shop.yml", GOOD.replace(old, new))
    outcome = cli("run")
    assert outcome.status == 2
    assert outcome.err.startswith(f"etl/shop.yml, line {line}: ")
    assert message in outcome.err


@pytest.mark.parametrize(
    ("model", "line", "message"),
    [
        ("method: kmean\n    from: core.sales", 3, 'Did you mean "kmeans"?'),
        ("method: kmeans\n    from: core.sales\n    colums: [id]", 5, 'Did you mean "columns"?'),
        ("method: kmeans\n    from: core.sale\n    k: 1\n    columns: [id]", 4, 'Did you mean "core.sales"?'),
        ("method: kmeans\n    from: core.sales\n    k: 1\n    columns: [idd]", 6, 'Did you mean "id"?'),
    ],
)
def test_errors_in_models(cli, write, model, line, message):
    write("sales.csv", "id,shop,day\n1,a,2024-01-01\n")
    write("etl/shop.yml", GOOD)
    write("marts/m/mart.yml", f"models:\n  x:\n    {model}\n")
    outcome = cli("run")
    assert outcome.status == 2
    assert f"marts/m/mart.yml, line {line}: " in outcome.err
    assert message in outcome.err


@pytest.mark.parametrize("name", ["core", "Warehouse", "main"])
def test_reserved_mart_names(cli, write, name):
    write(f"marts/{name}/x.sql", "select 1")
    assert "is reserved" in cli("run").err


def test_a_folder_with_no_project(cli, tmp_path):
    outcome = cli("run")
    assert (outcome.status, "warehouse demo" in outcome.err, list(tmp_path.iterdir())) == (2, True, [])


def test_yaml_merges_are_followed(wh, write):
    write("sales.csv", "id\n1\n")
    write("etl/shop.yml", "sources:\n  <<: {sales: {path: sales.csv, columns: {id: integer}}}\n")
    wh.run()
    assert wh.sql("select id from staging.sales").fetchall() == [(1,)]
