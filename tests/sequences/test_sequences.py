import random
from collections import Counter, defaultdict
from itertools import combinations, pairwise, product
from math import inf

import pyarrow as pa
import pytest

from warehouse.errors import OptionError, WarehouseError

ALGORITHMS = ["prefixspan", "spade", "gsp"]
every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


def log(*sequences):
    """Each sequence is a string of one-item events, or a list of events."""
    return pa.Table.from_pylist(
        [
            {"sequence": number, "position": position, "item": item}
            for number, events in enumerate(sequences)
            for position, event in enumerate(events)
            for item in event
        ]
    )


def counts(relation):
    rows = relation.select("pattern, count").fetchall()
    found = {" ".join("".join(step) for step in pattern): count for pattern, count in rows}
    assert len(found) == len(rows)
    return found


def subsets(items):
    return ["".join(each) for size in range(len(items)) for each in combinations(sorted(items), size + 1)]


def brute_force(rows, min_count, min_gap=0, max_gap=inf, window=inf, max_size=inf):
    sequences = defaultdict(lambda: defaultdict(set))
    for row in rows:
        sequences[row["sequence"]][row["position"]].add(row["item"])

    def distance(times, a, b, limit):
        """The distance from event a to event b, and the limit, in the limit's own unit."""
        return (b - a, int(limit.split()[0])) if isinstance(limit, str) else (times[b] - times[a], limit)

    found = Counter()
    for events in sequences.values():
        times, held = sorted(events), set()
        for size in range(1, len(times) + 1):
            for chosen in combinations(range(len(times)), size):
                steps = list(pairwise(chosen))
                pairs = [distance(times, *step, min_gap)[::-1] for step in steps]
                pairs += [distance(times, *step, max_gap) for step in steps]
                pairs += [distance(times, chosen[0], chosen[-1], window)]
                if all(low <= high for low, high in pairs):
                    held.update(product(*(subsets(events[times[n]]) for n in chosen)))
        found.update(" ".join(pattern) for pattern in held if len("".join(pattern)) <= max_size)
    return {pattern: count for pattern, count in found.items() if count >= min_count}


def contains(longer, shorter):
    steps = iter(longer.split())
    return all(any(set(wanted) <= set(step) for step in steps) for wanted in shorter.split())


def random_log(pick, widest=2):
    return [
        {"sequence": f"s{sequence}", "position": position, "item": item}
        for sequence in range(7)
        for position in pick.sample(range(-3, 9), pick.randint(1, 6))
        for item in pick.choices("aaabbbccd", k=pick.randint(1, widest)) + ([f"{position + 3:X}"] * (sequence == 0))
    ]


LIMITS = [
    {},
    {"min_gap": 2},
    {"max_gap": 2},
    {"window": 4},
    {"max_gap": "1 step", "max_size": 3},
    {"min_gap": "2 steps", "window": 7},
    {"min_gap": 2, "max_gap": 4, "window": "3 steps"},
    {"max_gap": 0},
]


@pytest.mark.parametrize("limits", LIMITS, ids=str)
def test_prefixspan_agrees_with_brute_force(wh, limits):
    for seed in range(6):
        rows = random_log(random.Random(f"{limits}{seed}"), widest=1 + seed % 2)
        found = wh.mine("sequences", pa.Table.from_pylist(rows), min_count=2, algorithm="prefixspan", **limits)
        assert counts(found) == brute_force(rows, 2, **limits)


@pytest.mark.parametrize("limits", LIMITS, ids=str)
def test_all_algorithms_give_identical_rows(wh, limits):
    rows = random_log(random.Random(str(limits)))
    first, *others = (
        wh.mine("sequences", pa.Table.from_pylist(rows), min_count=2, algorithm=algorithm, **limits)
        for algorithm in ALGORITHMS
    )
    assert counts(first) == brute_force(rows, 2, **limits)
    assert [other.fetchall() for other in others] == [first.fetchall()] * 2


@pytest.mark.parametrize("limits", [{}, {"window": 4}, {"min_gap": 2}, {"max_size": 3}], ids=str)
def test_closed_patterns_agree_with_brute_force(wh, limits):
    rows = random_log(random.Random(1))
    frequent = brute_force(rows, 2, **limits)
    assert counts(wh.mine("sequences", pa.Table.from_pylist(rows), min_count=2, kind="closed", **limits)) == {
        pattern: count
        for pattern, count in frequent.items()
        if not any(other != pattern and n == count and contains(other, pattern) for other, n in frequent.items())
    }


def test_under_a_maximum_gap_a_middle_step_hides_nothing(wh):
    found = wh.mine("sequences", log("abc", "abc"), min_count=2, kind="closed", max_gap=2)
    assert counts(found) == {"a b c": 2, "a c": 2}


@every_algorithm
def test_order_matters_and_gaps_do_not(wh, algorithm):
    found = wh.mine("sequences", log("bxca", "abq", "aub"), min_count=2, algorithm=algorithm)
    assert counts(found) == {"a": 3, "b": 3, "a b": 2}


@every_algorithm
def test_adjacent_steps_match_through_the_last_occurrence(wh, algorithm):
    found = wh.mine("sequences", log("aaab"), min_count=1, max_gap="1 step", algorithm=algorithm)
    assert counts(found)["a b"] == 1


def test_support_is_compared_exactly(wh):
    assert counts(wh.mine("sequences", log(*["ab"] * 7, *["c"] * 18), min_support=0.28))["a b"] == 7


def test_rules_agree_with_the_counts(wh):
    rows = random_log(random.Random(2))
    frequent, expected = brute_force(rows, 3), {}
    for pattern, count in frequent.items():
        before, _, after = pattern.rpartition(" ")
        if before and 4 * count >= 3 * frequent[before]:
            expected[before, after] = pytest.approx((count / 7, count / frequent[before], frequent[after] / 7))
    options = {"min_count": 3, "min_confidence": 0.75, "kind": "closed", "result": "rules"}
    rules = wh.mine("sequences", pa.Table.from_pylist(rows), **options)
    rules = rules.select("antecedent, consequent, support, confidence, consequent_support").fetchall()
    assert {(" ".join(map("".join, a)), "".join(c)): tuple(rest) for a, c, *rest in rules} == expected != {}


@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamptz"])
def test_gaps_in_time_are_inclusive(wh, kind):
    visits = f"""select who, cast(day as {kind}) as at, what from (values
        (1, '2025-01-01', 'a'), (1, '2025-01-08', 'b'), (1, '2025-01-16', 'c')) t(who, day, what)"""
    options = {"sequence": "who", "order": "at", "item": "what", "min_count": 1, "min_size": 2}
    assert counts(wh.mine("sequences", visits, max_gap="1 week", **options)) == {"a b": 1}
    assert counts(wh.mine("sequences", visits, min_gap="192 hours", window="8 days", **options)) == {"b c": 1}
    with pytest.raises(OptionError, match="7 days"):
        wh.mine("sequences", visits, max_gap=7, **options)


def test_fractional_gaps_are_exact(wh):
    rows = "select 1 as sequence, * from (values (0.7::double, 'a'), (0.8, 'b')) t(position, item)"
    assert "a b" in counts(wh.mine("sequences", rows, min_count=1, max_gap=0.1))


def test_nulls(cli):
    rows = """select * from (values (1, 1, 'a'), (1, 2, null), (1, 3, 'b'), (1, null, 'c'), (2, 1, null),
        (null, 1, 'a')) t(sequence, position, item)"""
    outcome = cli("mine", "sequences", rows, "--min-count", 1, "--max-gap", "1 step", "--format", "json")
    assert [(row["pattern_text"], row["support"]) for row in outcome.json()] == [("a", 0.5), ("b", 0.5)]
    assert "2 rows" in outcome.err


def test_labels_awkward_names_and_compound_sequences(wh):
    rows = """select * from (values (1, 1, 1, 10, 'tea'), (1, 1, 1, 20, 'jam'), (1, 1, 2, 30, 'bun'),
        (1, 2, 3, 10, 'tea')) t(event, "it's ""x"" y", item, sequence, "order")"""
    options = {"sequence": ["event", 'it\'s "x" y'], "order": "item", "item": "sequence", "label": "order"}
    found = wh.mine("sequences", rows, min_count=1, min_size=3, **options)
    assert found.select("pattern, pattern_text, size, steps, support").fetchall() == [
        ([["jam", "tea"], ["bun"]], "jam, tea → bun", 3, 2, 0.5)
    ]


@every_algorithm
@pytest.mark.parametrize("where", ["true", "false"])
def test_nothing_frequent_gives_an_empty_result_and_a_hint(cli, algorithm, where):
    rows = "select 1 as sequence, 1 as position, 'a' as item"
    outcome = cli(
        "mine", "sequences", rows, "--min-count=2", "--where", where, "--algorithm", algorithm, "--format=csv"
    )
    assert outcome.out.split() == ["pattern,pattern_text,size,steps,count,support"]
    assert outcome.err


@every_algorithm
def test_an_explosion_is_refused(wh, algorithm):
    long = "select s as sequence, i as position, i as item from range(2) a(s), range(40) b(i)"
    with pytest.raises(WarehouseError, match=r"max_patterns\)\. No higher support"):
        wh.mine("sequences", long, min_count=1, max_patterns=2000, algorithm=algorithm)
    assert len(wh.mine("sequences", log("abcd"), min_count=1, max_patterns=15, algorithm=algorithm)) == 15


def test_a_refusal_names_a_count_that_fits(wh):
    with pytest.raises(WarehouseError, match=r"min_count 2 \(min_support 0.5\) would fit, with 3 patterns"):
        wh.mine("sequences", log("abcdefgh", "ab", "ab", "ab"), min_count=1, max_patterns=100)


def test_an_event_may_be_a_list(wh):
    rows = "select 1 as sequence, * from (values (1, ['b', 'a', 'a']), (2, ['c'])) t(position, item)"
    assert counts(wh.mine("sequences", rows, min_size=3)) == {"ab c": 1}


def test_there_is_no_hidden_cap_on_length(wh):
    assert len(wh.mine("sequences", log("abcdefghijk"), min_count=1)) == 2047
    with pytest.raises(WarehouseError, match="max_size"):
        wh.mine("sequences", log("a" * 1500), min_count=1)


@pytest.mark.parametrize("algorithm", ["spade", "gsp"])
def test_the_generated_sql_runs_in_the_stock_shell(wh, shell, algorithm):
    rows = "select i % 3 as sequence, i // 4 as position, chr(97 + (i * i % 5)::int) as item from range(16) t(i)"
    options = {"min_count": 3, "max_gap": 2, "max_size": 3, "algorithm": algorithm}
    printed = shell(wh.mining_sql("sequences", rows, **options))
    expected = wh.mine("sequences", rows, **options).select("pattern_text, count").fetchall()
    assert [(row["pattern_text"], row["count"]) for row in printed] == expected != []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_gap": "3 months"}, "not a distance"),
        ({"max_gap": -1}, "not a distance"),
        ({"max_gap": "3 days"}, "not dates or times"),
        ({"min_gap": 3, "max_gap": 2}, "min_gap"),
        ({"min_size": 3, "max_size": 2}, "min_size"),
        ({"order": "item"}, "text"),
    ],
)
def test_bad_options(wh, options, message):
    with pytest.raises(OptionError, match=message):
        wh.mine("sequences", log("ab"), min_count=1, **options)


@pytest.mark.parametrize(("budget", "is_compiled"), [(20_000_000, False), (2_500_000, True)])
def test_a_search_that_outgrows_sql_is_compiled(wh, monkeypatch, budget, is_compiled):
    monkeypatch.setattr("warehouse.mining.sequences.sequences.AUTO_MAX_JOINED_ROWS", budget)
    rows = "select 1 as sequence, i as position, chr(97 + i::int) as item from range(4) t(i)"
    assert counts(wh.mine("sequences", rows)) == brute_force(log("abcd").to_pylist(), 1)
    assert ("need Python" in wh.mining_sql("sequences", rows)) == is_compiled


def test_a_gap_keeps_sql_from_searching_the_whole_of_a_long_sequence(wh):
    long = "select 1 as sequence, i as position, chr(97 + (i % 2)::int) as item from range(100000) t(i)"
    options = {"min_count": 1, "max_gap": "1 step", "min_size": 3, "max_size": 3}
    assert counts(wh.mine("sequences", long, algorithm="spade", **options)) == {"a b a": 1, "b a b": 1}


def test_long_sequences_that_must_explode_are_refused_without_a_search(wh, monkeypatch):
    once = "select 1 as sequence, i as position, chr(97 + (i // 1000)::int) as item from range(2000) t(i)"
    assert len(wh.mine("sequences", once, max_size=6, max_patterns=27)) == 2 + 3 + 4 + 5 + 6 + 7
    monkeypatch.setattr("warehouse.mining.sequences.prefixspan.grow_patterns", None)
    long = "select i % 3 as sequence, i // 9 as position, hash(i) % 50 as item from range(30000) t(i)"
    with pytest.raises(WarehouseError, match=r"max_patterns\)\. No higher support"):
        wh.mine("sequences", long)


def test_too_many_pairs_for_sql_are_refused(wh):
    wide = "select 1 as sequence, i as position, i as item from range(45000) t(i)"
    with pytest.raises(WarehouseError, match="2,025,000,000 pairs"):
        wh.mine("sequences", wide, min_count=1, algorithm="spade")
