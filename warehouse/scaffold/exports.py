"""Simulates two years of the demo shop, and gives the CSV files that its systems would export."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random

from warehouse.scaffold import shop

FIRST_DAY, NEW_YEAR, LAST_DAY = dt.date(2024, 1, 1), dt.date(2025, 1, 1), dt.date(2025, 12, 31)
DAYS = (LAST_DAY - FIRST_DAY).days + 1
CUSTOMERS, WALK_INS_A_DAY = 600, 5
WEEKDAYS = (0.7, 0.65, 0.7, 0.75, 0.9, 1.0, 0.5)  # relative traffic, from Monday

PRODUCTS = [
    (name, category, department, price)
    for department, categories in shop.ASSORTMENT.items()
    for category, products in categories.items()
    for name, price in products.items()
]
PRODUCT_IDS = {name: f"{number:05}" for number, (name, *_) in enumerate(PRODUCTS, 101)}
PRICES = {name: price for name, _, _, price in PRODUCTS}

Rows = list[Sequence[object]]


@dataclass
class Visit:
    at: dt.datetime
    customer_id: str | None
    store_id: str
    products: list[str]


def exports(seed: int = 1) -> dict[str, Rows]:
    """Each file's rows, header first, by its name."""
    random = Random(seed)
    files: dict[str, Rows] = {
        "stores.csv": [("store_id", "name", "city", "region"), *shop.STORES],
        "products.csv": _products(),
    }
    visits = [*_customer_visits(random, files), *_walk_ins(random)]
    revenue: dict[tuple[dt.date, str], float] = defaultdict(float)
    header = ("Basket ID", "Sold At", "Store ID", "Customer ID", "Product ID", "Quantity", "Sales Value")
    for number, visit in enumerate(sorted(visits, key=lambda visit: visit.at), 100_001):
        rows = files.setdefault(f"sales_{visit.at:%Y-%m}.csv", [header])
        for product in visit.products:
            quantity = 1 + int(random.expovariate(1.4 if PRICES[product] < 5 else 3))
            amount = round(quantity * PRICES[product] * (1.04 if visit.at.date() >= NEW_YEAR else 1), 2)
            who = visit.store_id, visit.customer_id
            rows.append((f"B{number}", visit.at, *who, PRODUCT_IDS[product], quantity, f"{amount:.2f}"))
            revenue[visit.at.date(), visit.store_id] += amount
    return files | {
        "stock.csv": _stock(random),
        "tills.csv": _tills(random, revenue),
        "budget.csv": _budget(random, revenue),
    }


def _products() -> Rows:
    """Oat milk moves to another department, and coffee gets dearer to buy."""
    first = {
        name: (PRODUCT_IDS[name], name, category, department, f"{price * (0.55 + len(category) / 100):.2f}")
        for name, category, department, price in PRODUCTS
    }
    return [
        ("product_id", "name", "category", "department", "cost", "changed_on"),
        *((*row, "2023-06-01") for row in first.values()),
        (*first["Oat milk"][:2], "Soft drinks", "Drinks", first["Oat milk"][4], "2025-03-01"),
        (*first["Coffee beans"][:4], "7.40", "2025-07-01"),
    ]


def _customer_visits(random: Random, files: dict[str, Rows]) -> Iterator[Visit]:
    """Also writes a yearly extract of the customers: some move house, and some rise a tier."""
    extracts = [files.setdefault(f"customers_{day}.csv", []) for day in (FIRST_DAY, NEW_YEAR)]
    for extract in extracts:
        extract.append(("customer_id", "name", "city", "age", "tier"))
    cities = [city for _, _, city, _ in shop.STORES]
    samplers = [_BasketSampler(random, segment.favourites) for segment in shop.SEGMENTS]
    for number in range(1, CUSTOMERS + 1):
        (kind,) = random.choices(range(len(shop.SEGMENTS)), [segment.share for segment in shop.SEGMENTS])
        segment, customer_id, home_store = shop.SEGMENTS[kind], f"C{number:04}", random.choice(shop.STORES)
        name = f"{random.choice(shop.FIRST_NAMES.split())} {random.choice(shop.LAST_NAMES.split())}"
        age, tier = random.randint(*segment.ages), "silver" if segment.days_between_visits < 20 else "basic"
        extracts[0].append((customer_id, name, home_store[2], age, tier))
        city = random.choice(cities) if random.random() < 0.08 else home_store[2]
        extracts[1].append((customer_id, name, city, age + 1, "gold" if segment.basket_size > 6 else tier))

        last_day = random.randint(100, DAYS - 200) if random.random() < (0.2 if age < 26 else 0.02) else DAYS
        products: list[str] = []
        for day in _visit_days(random, segment.days_between_visits, last_day):
            wanted = [then for first, then in shop.FOLLOW_UPS.items() if first in products and random.random() < 0.6]
            products = samplers[kind].basket(day, segment.basket_size, wanted)
            store = home_store if random.random() < 0.85 else random.choice(shop.STORES)
            yield Visit(_time_on(random, day), customer_id, store[0], products)


def _walk_ins(random: Random) -> Iterator[Visit]:
    sampler = _BasketSampler(random, [])
    for day in _visit_days(random, 1 / WALK_INS_A_DAY, DAYS):
        yield Visit(_time_on(random, day), None, random.choice(shop.STORES)[0], sampler.basket(day, 2.5, []))


def _visit_days(random: Random, gap: float, last_day: int) -> Iterator[dt.date]:
    """Random visit days, fewer on quiet weekdays and away from December."""
    elapsed = 0.0
    while (elapsed := elapsed + random.expovariate(1.6 / gap)) < last_day:
        day = FIRST_DAY + dt.timedelta(int(elapsed))
        if random.random() < WEEKDAYS[day.weekday()] * (0.75 + 0.25 * _seasonal_weight(day.month, 12)):
            yield day


def _time_on(random: Random, day: dt.date) -> dt.datetime:
    return dt.datetime.combine(day, dt.time(8)) + dt.timedelta(seconds=int(random.triangular(0, 46_800, 34_000)))


def _seasonal_weight(month: int, peak: int) -> float:
    """1 in the peak month, falling to 0 half a year away."""
    return ((1 + math.cos((month - peak) * math.pi / 6)) / 2) ** 3


class _BasketSampler:
    """Fills baskets for one kind of shopper."""

    def __init__(self, random: Random, favourites: list[str]) -> None:
        def weight(product: str, month: int) -> float:
            season = 0.1 + 4 * _seasonal_weight(month, shop.PEAKS[product]) if product in shop.PEAKS else 1
            return (shop.STAPLES | shop.RARITIES).get(product, 1) * season * (6 if product in favourites else 1)

        self.random, self.products = random, list(PRICES)
        self.weights = {month: list(accumulate(weight(each, month) for each in PRICES)) for month in range(1, 13)}

    def basket(self, day: dt.date, size: float, wanted: list[str]) -> list[str]:
        count = max(1, round(self.random.gauss(size, size / 3)))
        products = wanted + self.random.choices(self.products, cum_weights=self.weights[day.month], k=count)
        for product in list(products):
            companions, chance = shop.AFFINITIES.get(product, ([], 0))
            products += [companion for companion in companions if self.random.random() < chance]
        return list(dict.fromkeys(products))


def _stock(random: Random) -> Rows:
    """A count of every shelf on the last day of each month."""
    ends = [day for day in (FIRST_DAY + dt.timedelta(n) for n in range(DAYS)) if (day + dt.timedelta(1)).day == 1]
    return [
        ("counted_on", "store_id", "product_id", "on_hand"),
        *(
            (day, store[0], each, random.randint(0, 60))
            for day in ends
            for store in shop.STORES
            for each in PRODUCT_IDS.values()
        ),
    ]


def _tills(random: Random, revenue: dict[tuple[dt.date, str], float]) -> Rows:
    """What was in each till at closing time, which is now and then a little short."""
    rows: Rows = [("day", "store_id", "rung_up", "counted")]
    for (day, store), amount in sorted(revenue.items()):
        short = min(amount, random.uniform(1, 10)) if random.random() < (0.1 if store == "S03" else 0.01) else 0
        rows.append((day, store, f"{amount:.2f}", f"{amount - short:.2f}"))
    return rows


def _budget(random: Random, revenue: dict[tuple[dt.date, str], float]) -> Rows:
    months: dict[tuple[dt.date, str], float] = defaultdict(float)
    for (day, store), amount in revenue.items():
        months[day.replace(day=1), store] += amount
    rows = [(*key, int(round(amount * random.uniform(0.88, 1.12), -1))) for key, amount in sorted(months.items())]
    return [("month", "store_id", "budget"), *rows]
