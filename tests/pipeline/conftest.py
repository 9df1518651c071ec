import pytest

SHOP = """
sources:
  sales:
    path: data/sales*.csv
    columns: {{id: integer, product_id: text, sold_on: date, amount: "decimal(12,2)"}}
    {source}
  products:
    path: data/products*.csv
    columns: {{product_id: text, name: text, category: text}}
dimensions:
  product:
    from: products
    key: [product_id]
    {dimension}
facts:
  sales:
    from: sales
    time: sold_on
    dimensions: {{product: product_id}}
    measures: {{amount: sum}}
    {fact}
{more}
"""


class Shop:
    """A small project with one fact and one dimension."""

    def __init__(self, wh, write):
        self.wh, self.write, self.folder = wh, write, wh.directory
        self.run = wh.run
        self.declare()

    def declare(self, source="", dimension="", fact="", more=""):
        self.write("etl/shop.yml", SHOP.format(source=source, dimension=dimension, fact=fact, more=more))

    def edit(self, old, new, file="etl/shop.yml"):
        text = (self.folder / file).read_text()
        assert old in text
        self.write(file, text.replace(old, new))

    def sales(self, suffix, *rows):
        return self.write(f"data/sales{suffix}.csv", "\n".join(["id,product_id,sold_on,amount", *rows, ""]))

    def products(self, suffix, *rows):
        return self.write(f"data/products{suffix}.csv", "\n".join(["product_id,name,category", *rows, ""]))

    def archive(self, pattern="*"):
        for path in self.folder.glob(f"data/{pattern}"):
            path.unlink()

    def rows(self, query):
        return self.wh.sql(query).fetchall()

    def amounts(self):
        return self.rows("select id, amount::int from core.sales order by all")


@pytest.fixture
def empty_shop(wh, write):
    return Shop(wh, write)


@pytest.fixture
def shop(empty_shop):
    empty_shop.products("_2024-01-01", "a,Apple,Fruit", "b,Bread,Bakery")
    empty_shop.sales("_1", "1,a,2024-01-05,10", "2,b,2024-01-06,20")
    return empty_shop
