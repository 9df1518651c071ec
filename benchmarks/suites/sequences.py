"""Sequential patterns. The peers take one item an event, so a household's trip is the category it spent most on."""

from functools import partial

from benchmarks.data import complete_journey, datasets, read_spmf
from benchmarks.inputs import Input
from benchmarks.interfaces import Work
from benchmarks.peers.sequences import prefixspan, rusket

CHECKSUM = "count(*), sum(count), sum(count * len(pattern))"


def public(name):
    return read_spmf(datasets() / "sequences" / f"{name}.txt")


def trips(households, copies):
    return f"""
        with baskets as (
            select household_id, transaction_timestamp as position, product_category as item, sum(sales_value) as spent
            from '{complete_journey("transactions")}' join '{complete_journey("products")}' using (product_id)
            where product_category is not null and household_id <= {households}
            group by all
        )
        select distinct on (sequence, position) household_id * {copies} + copy as sequence, position, item
        from baskets, range({copies}) as copies (copy)
        order by sequence, position, round(spent, 2) desc, item"""


def work(events, count, with_prefixspan=True, **details):
    peers = {"rusket": partial(rusket, count)} | ({"prefixspan": partial(prefixspan, count)} if with_prefixspan else {})
    name = f"sequences, {events.name}, count {count:,}"
    return Work(name, "sequences", events, {"min_count": count}, CHECKSUM, peers, **details)


CASES = [
    *work(Input("10,000 trips", partial(trips, 160, 1)), 40).everywhere(),
    *work(Input("1.5M trips", partial(trips, 2500, 10)), 2500, False, large=True).everywhere(),
    work(Input("SIGN", partial(public, "SIGN")), 146, False, target="2×").in_python(),
    work(Input("BMS1", partial(public, "BMS1")), 60, target="2×").in_python(),
]
