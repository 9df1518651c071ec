"""The page in headless Chromium."""

import csv
import math
import random
import re

import pytest
from playwright.sync_api import expect

from warehouse import Warehouse
from warehouse.mining.registry import FAMILIES
from warehouse.report.charts import METHOD_BLOCKS

TAGS = ["<b>Tea</b>", "<img src=x onerror=alert(1)>", "</script><!--", "&amp; %{x}"]
PRODUCTS = [*TAGS, "2024-01-01", "Milk"]
AMOUNT = "<i>paid</i>"

PROJECT = f"""
sources:
  sales:
    path: sales.csv
    columns: {{basket: integer, buyer: integer, product: text, day: date, "{AMOUNT}": double, rare: boolean}}
    max_rejects: 5
dimensions:
  goods: {{key: [product]}}
facts:
  sales: {{from: sales, time: day, dimensions: {{goods: product}}}}
"""
BASKETS = "from: core.sales, basket: basket, item: product"
DAYS = f'from: core.sales, time: day, value: "{AMOUNT}", series: product, grain: day, missing: zero'
POINTS = f'from: core.sales, columns: ["{AMOUNT}", buyer]'
MODELS = {
    "rules": f"{BASKETS}, min_count: 5, min_confidence: 0.3, algorithm: apriori",
    "itemsets": f"{BASKETS}, min_count: 5, algorithm: apriori",
    "sequences": "from: core.sales, sequence: buyer, order: day, item: product, min_support: 0.9, max_size: 2, "
    "algorithm: spade",
    "normalize": POINTS,
    "sample": "from: core.sales, size: 20",
    "clique": f"{POINTS}, grid: 4",
    "sting": POINTS,
    "decompose": DAYS,
    "periods": f"{DAYS}, significance: 1",
    "forecast": f"{DAYS}, algorithm: naive",
    "similar": f"{DAYS}, top: 2",
    "communities": BASKETS,
    "graph-anomalies": f"{BASKETS}, time: day, min_score: 0.1",
    "paths": BASKETS,
    "subgraphs": f"{BASKETS}, item_label: product, min_count: 1, max_size: 1",
    "classify": f"{POINTS}, target: rare, estimators: 3, folds: 2, baseline: false",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A model for each picture, of products and a column that are named like markup."""
    folder, chance = tmp_path_factory.mktemp("shop"), random.Random(0)
    with (folder / "sales.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["basket", "buyer", "product", "day", AMOUNT, "rare"])
        for basket in range(336):
            day = f"2024-{basket // 84 + 1:02}-{basket // 3 % 28 + 1:02}"
            for product in chance.sample(PRODUCTS[basket // 252 :], 3):
                paid = round(10 + 5 * math.sin(basket / 3) + chance.random(), 2)
                rows.writerow([basket, basket % 11, product, day, paid, chance.random() < 0.1])
        rows.writerow([TAGS[1], 1, "Milk", "2024-01-01", 1, False])
    models = "".join(f"  {name.replace('-', '_')}: {{method: {name}, {rest}}}\n" for name, rest in MODELS.items())
    for name, text in {"etl/shop.yml": PROJECT, "marts/lab/mart.yml": f"kind: dependent\nmodels:\n{models}"}.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text)
    warehouse = Warehouse(folder)
    warehouse.run()
    warehouse.report(folder / "report.html")
    return warehouse


def test_every_method_has_a_chart_that_is_tested_here():
    assert METHOD_BLOCKS.keys() == FAMILIES.keys()
    assert {METHOD_BLOCKS[method] for method in MODELS} == set(METHOD_BLOCKS.values())


def test_the_shop_in_a_browser(shop, visit):
    """One test, so that parallel workers do not each build the shop."""
    page = visit(shop.directory / "report.html")
    check_the_rule_table(page, shop)
    check_the_menus(page)
    check_the_lineage(page)
    check_that_all_is_drawn_and_text_stays_text(page)
    page.set_viewport_size({"width": 380, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def check_the_rule_table(page, shop):
    section = page.locator('[id="lab.rules"]')
    table, dots = section.get_by_role("table", name="Rules"), section.locator(".plot").first.locator(".point")

    def expect_only(condition):
        [(count,)] = shop.sql(f"select count(*) from lab.rules where {condition}").fetchall()
        assert count > 0
        expect(section.get_by_role("status").first).to_contain_text(re.compile(rf" of {count}\b"))
        expect(dots).to_have_count(count)

    section.scroll_into_view_if_needed()
    expect_only("true")
    section.get_by_label("antecedent contains").fill("<B>tea")
    expect_only(f"'{TAGS[0]}' in antecedent")
    section.get_by_label("min confidence").fill("40")
    expect_only(f"'{TAGS[0]}' in antecedent and confidence >= 0.4")
    section.get_by_label("min lift").fill("1000")
    expect(section.get_by_role("status").first).to_have_text("No row matches.")
    expect(dots).to_have_count(0)
    for label in ("antecedent contains", "min confidence", "min lift"):
        section.get_by_label(label).fill("")

    counts = [str(count) for (count,) in shop.sql("select count from lab.rules order by 1").fetchall()]
    cells = table.locator("td:nth-child(3)")
    table.get_by_role("button", name="count").click()
    expect(cells).to_have_text(counts[::-1][:10])
    table.get_by_role("button", name="count").click()
    section.get_by_label("Next page").first.click()
    expect(cells).to_have_text(counts[10:20])
    section.get_by_label("All columns").check()
    expect(table.get_by_role("button", name="kulczynski")).to_be_visible()


def check_the_menus(page):
    page.locator("nav").get_by_role("link", name="similar").click()
    section = page.locator('[id="lab.similar"]')
    section.get_by_role("combobox").select_option(label=TAGS[1])
    expect(section.locator(".legendtext").first).to_have_text(TAGS[1])
    expect(page.locator("nav [aria-current]")).to_contain_text("similar")


def check_the_lineage(page):
    page.locator('.lineage [data-key="lab.rules"]').hover()
    lit = page.locator(".lineage .box.lit b").all_text_contents()
    assert set(lit) == {"staging.sales", "core.dim_goods", "core.fact_sales", "lab.rules"}


def check_that_all_is_drawn_and_text_stays_text(page):
    page.evaluate("dispatchEvent(new Event('beforeprint'))")  # which draws what is out of sight
    expect(page.locator(".message.bad")).to_have_count(0)
    for method in MODELS.keys() - {"sample"}:
        for plot in page.locator(f'[id="lab.{method.replace("-", "_")}"] .plot').all() or [None]:
            assert plot and plot.locator(".point, .js-line, .hm image").count(), method
    assert page.locator("main img, main i, td b, .plot tspan[style*=bold], .plot tspan[style*=italic]").count() == 0
    for method in ("itemsets", "rules", "communities", "paths"):
        texts = page.locator(f'[id="lab.{method}"] .plot text').all_text_contents()
        assert {TAGS[0], TAGS[2], TAGS[3], "2024-01-01"} <= set(texts), method
    assert AMOUNT in page.locator('[id="lab.sting"] .plot text').all_text_contents()
    assert AMOUNT in page.locator(".star li").all_text_contents()
    assert TAGS[1] in page.locator("#checks td").all_text_contents()


def test_a_plot_from_the_command_line(cli, write, visit, tmp_path):
    write("baskets.csv", "basket,item\n1,<b>a</b>\n1,b\n2,<b>a</b>\n2,b\n3,b\n")
    flags = "--basket basket --item item --min-count 1 --min-confidence 0.9 --algorithm apriori --plot rules.html"
    assert cli("mine", "rules", "baskets.csv", *flags.split()).status == 0
    page = visit(tmp_path / "rules.html")
    expect(page.get_by_role("table", name="Rules").locator("td")).to_have_text(
        ["<b>a</b>", "b", "2", "66.7%", "100.0%", "1"]
    )
    dot = page.locator(".plot .point").first
    dot.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("<b>a</b>→ b")
