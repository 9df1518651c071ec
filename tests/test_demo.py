"""The demo's models find what its generator planted."""

import csv
from decimal import Decimal

from warehouse import Warehouse
from warehouse.scaffold import shop


def test_the_star_holds_what_the_files_do(demo):
    amounts = []
    for path in demo.glob("data/sales_*.csv"):
        with path.open(encoding="utf-8") as file:
            amounts += [Decimal(row["Sales Value"]) for row in csv.DictReader(file)]
    assert Warehouse(demo).sql("select count(*), sum(amount) from core.sales").fetchall() == [
        (len(amounts), sum(amounts))
    ]
    assert Warehouse(demo).sql("select bool_and(agrees) from meta.reconcile_tills_takings").fetchall() == [(True,)]


def test_planted_habits_are_found(demo):
    wh = Warehouse(demo)
    found = wh.sql("select antecedent_text, consequent_text from merchandising.baskets where lift > 3").fetchall()
    planted = {(first, other) for first, (others, _) in shop.AFFINITIES.items() for other in others}
    assert planted - set(found) <= {("Whole turkey", "Cranberry sauce"), ("Whole turkey", "Potatoes")}  # too rare
    best = wh.sql("select antecedent_text, consequent_text from habits.journeys_rules order by lift desc limit 3")
    assert set(shop.FOLLOW_UPS.items()) <= set(best.fetchall())
    assert round(wh.sql("select period from habits.cycles where not is_harmonic").fetchall()[0][0]) == 7


def test_a_product_that_changed_shelves_has_two_versions(demo):
    query = "select distinct date >= '2025-03-01', product_department from core.sales where product_name = 'Oat milk'"
    assert sorted(Warehouse(demo).sql(query).fetchall()) == [(False, "Dairy"), (True, "Drinks")]


def test_the_demo_keeps_out_of_another_project(cli, write):
    mine = write("shop/etl/retail.yml", "# mine")
    outcome = cli("demo", "shop")
    assert (outcome.status, mine.read_text(), len(list(mine.parents[1].iterdir()))) == (2, "# mine", 1)
