"""Finds a report's totals by arithmetic and shape.

A row is a candidate if one of its numbers is the sum of the rows above it, back to the start of the table or of a
group. Whether it is a total, may be one, or is a sale that happens to equal the ones before it, is decided by points
of evidence: see `Entry.points` and `Fit`.

`_Search` makes a pass over the rows for each guess at which looks mark totals. It works in three steps:

1. `_totals` keeps running sums, and finds each row that equals them since the start of some group.
2. `_points` weighs each such row: its look, the odds against chance, and the other totals that look like it.
3. `_settle` drops the looks that prove nothing, and repeats. CERTAIN points make a total, and DOUBTFUL a reject.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import add, sub
from typing import NamedTuple

from warehouse.intake import cells
from warehouse.intake.shape import Look

UNIT = 10**6  # numbers are in millionths, so that sums are exact
CERTAIN, DOUBTFUL = 5, 4  # points of evidence
RETRIES = 4
FAR = 1000  # how many groups a subtotal may span
ADDS_UP = "is the sum of the rows {}, so it may be a row of totals, or data"
DOES_NOT_ADD_UP = "looks like a row of totals, but is not the sum of the rows above it"
FOLLOWS = "follows from the totals above it, so it may be a result, or data"
IS_LABELLED = "has the same label as rows that sum their groups, so it may be a row of totals, or data"


@dataclass(eq=False)
class Entry:
    """One row that may be a total or a heading, or a run of usual rows added up. Lists go by number column."""

    position: int
    last_position: int
    sums: list[int]
    counts: list[int]  # of the values that are not zero
    row: Sequence[str] = ()  # of a single row, as are the rest
    look: Look = Look(None, (), False, False)  # noqa: RUF009
    amounts: Collection[int] = ()  # the numbers to the right of its first text; those to its left are codes
    has_common_label: bool = False  # whether other rows have that text too
    has_own_id: bool = False  # whether it starts with an id, as all other rows do
    has_subtotal_label: bool = False  # see subtotal_labels.py

    @cached_property
    def is_plainly_labelled(self) -> bool:
        label = self.look.label
        return label is not None and (self.has_subtotal_label or cells.is_total_label(self.row[label]))

    @cached_property
    def points(self) -> int:
        """The evidence of its look alone. A label that is just a word such as "Total" adds 2."""
        look = self.look
        if look.label is not None:
            return _rank(look) + 2 * self.is_plainly_labelled
        return _rank(look) - (self.has_common_label and (look.is_bare or not look.gaps))

    @cached_property
    def is_heading(self) -> bool:
        return cells.is_lone_text(self.row) and self.look.label is None

    @property
    def texts(self) -> dict[int, str]:
        return {at: cell for at, cell in enumerate(self.row) if cells.kind(cell) in (cells.TEXT, cells.DATE)}


@dataclass(eq=False)
class Total:
    """A row that adds up."""

    entry: Entry
    first: int  # the index of the first entry that it sums
    index: int  # of its own entry
    points: int  # for the arithmetic, and 1 if its rows have a heading
    is_last: bool
    inner: list["Total"]  # its subtotals


class Fit(NamedTuple):
    points: int  # from 0 to 4: the power of ten of the odds against its being chance
    is_weak: bool  # whether only a small number fits, beside others that do not


class Group(NamedTuple):
    """A place where a total's rows may start, with the running sums there."""

    first: int
    sums: list[int]
    counts: list[int]
    after: Total | None = None


class Label(NamedTuple):
    """Text that stands once for a run of rows, and is to be filled into them."""

    column: int
    text: str
    first_position: int
    last_position: int


@dataclass
class Findings:
    """Rows by their positions."""

    totals: list[int] = field(default_factory=list)
    grand_totals: set[int] = field(default_factory=set)  # those that sum every row above them
    headings: list[int] = field(default_factory=list)  # and footers
    kept: list[int] = field(default_factory=list)  # data among the last totals, such as a tax
    doubtful: dict[int, str] = field(default_factory=dict)  # with the reason
    labels: list[Label] = field(default_factory=list)


def find_totals(entries: Sequence[Entry], steps: Sequence[int], is_dated: bool) -> Findings:
    """Judges the rows of one table. `steps` are the greatest common divisors of each number column's values."""
    found = Findings(doubtful={entry.position: IS_LABELLED for entry in entries if entry.has_subtotal_label})
    below = _Search(entries, steps, is_dated)
    rest = [entry for entry in entries if entry not in below.certain]
    above = _Search(rest[::-1], steps, is_dated, upwards=True)
    if above.certain:  # as in a pivot table, whose grand total is at the end all the same
        below = _Search([entry for entry in entries if entry not in above.certain], steps, is_dated)
    for search in (above, below):
        found.totals += [entry.position for entry in search.certain]
        side = "below it" if search.upwards else "above it"
        found.doubtful |= {entry.position: ADDS_UP.format(side) for entry in search.doubtful}
    found.doubtful |= {entry.position: DOES_NOT_ADD_UP for entry in below.failed()}
    for entry, is_certain in below.results():
        if is_certain:
            found.totals.append(entry.position)
        else:
            found.doubtful[entry.position] = FOLLOWS
    for entry, total in above.certain.items():
        if entry.look.label is None:
            last = above.entries[total.first].last_position
            found.labels += [Label(column, text, entry.position, last) for column, text in entry.texts.items()]
    start = next((index for index, entry in enumerate(below.entries) if any(entry.counts)), 0)
    found.grand_totals = {entry.position for entry, total in below.certain.items() if total.first <= start}
    return found


class _Search:
    """Finds the totals that follow their rows. Given the rows `upwards`, it finds those that precede them."""

    def __init__(self, entries: Sequence[Entry], steps: Sequence[int], is_dated: bool, upwards: bool = False) -> None:
        self.entries, self.steps, self.is_dated, self.upwards = entries, steps, is_dated, upwards
        self.last = next((entry for entry in reversed(entries) if any(entry.counts)), None)
        self.sizes = Counter(entry.look for entry in entries if entry.row and entry.amounts)
        points = self._settle()
        if upwards and not any(total.is_last and points[total] >= DOUBTFUL for total in points):
            points = {}  # a report with totals above their groups starts with one
        self.certain = {total.entry: total for total in points if points[total] >= CERTAIN}
        self.doubtful = {total.entry for total in points if points[total] == DOUBTFUL}
        if not upwards and self.last and self.last not in self.certain and self._is_sum_of_layers(self.last):
            self.doubtful.add(self.last)

    def _settle(self) -> dict[Total, int]:
        """Finds the looks that mark totals, and gives those totals with their points.

        A sale that is taken for a total spoils the sums after it. So looks that prove nothing are dropped, the least
        likely first, and those that may have been spoilt are then tried again.
        """
        trusted, dropped = set(self.sizes), list[Look]()
        points, unproven = self._try(trusted)
        while unproven:
            limit = 2 * min(unproven.values())
            dropped += [look for look, share in unproven.items() if share <= limit]
            trusted -= set(dropped)
            points, unproven = self._try(trusted)
        for look in sorted(dropped, key=_rank)[::-1][:RETRIES] if dropped[1:] else ():
            with_look, unproven = self._try(trusted | {look})
            if not unproven:
                trusted, points = trusted | {look}, with_look
        self.trusted = trusted
        return points

    def _try(self, trusted: set[Look]) -> tuple[dict[Total, int], dict[Look, float]]:
        """The totals if these looks mark them, and the looks that this leaves unproven, with their points a row."""
        self.trusted = trusted
        by_look: defaultdict[Look, list[Total]] = defaultdict(list)
        for total in self._totals():
            by_look[total.entry.look].append(total)
        points = self._points(by_look)
        return points, {
            look: sum(each.points for each in alike) / self.sizes[look]
            for look, alike in by_look.items()
            if look in trusted and (self._is_ordinary(alike) or min(points[each] for each in alike) < DOUBTFUL)
        }

    def _totals(self) -> Iterator[Total]:
        """The rows that add up: any of a trusted look, and others that have enough points of their own."""
        sums = counts = [0] * len(self.steps)
        groups, looks = [Group(0, sums, counts)], set()
        for index, entry in enumerate(self.entries):
            total = self._add_up(index, groups, sums, counts) if self._is_candidate(entry) else None
            if total and (entry.look in self.trusted or self._own_points(total) >= DOUBTFUL):
                yield total
                while groups[-1].first > total.first:
                    groups.pop()
                groups.append(Group(index + 1, sums, counts, total))
                looks.add(entry.look)
                continue
            if entry.points <= CERTAIN:
                sums, counts = list(map(add, sums, entry.sums)), list(map(add, counts, entry.counts))
            # A subtotal that is wrong still ends its group.
            is_subtotal = entry.points >= DOUBTFUL or (entry.look.stands_out and entry.look in looks)
            if entry.is_heading or entry.points > CERTAIN or (is_subtotal and entry.look in self.trusted):
                groups.append(Group(index + 1, sums, counts))

    def _is_candidate(self, entry: Entry) -> bool:
        if not entry.amounts:
            return False
        if self.upwards and (entry.look.is_dated or not (entry.look.gaps or entry is self.last)):
            return False
        return entry.look.stands_out or not self.is_dated

    def _add_up(self, index: int, groups: Sequence[Group], sums: list[int], counts: list[int]) -> Total | None:
        """The entry as the total of the fewest rows whose sum it is."""
        entry, total = self.entries[index], None
        reach = len(groups) if entry is self.last else FAR if entry.look.stands_out else 1
        must_sum_all = self.upwards and not entry.look.gaps
        needs_points = must_sum_all or not entry.look.stands_out
        for depth in [0] if must_sum_all else reversed(range(max(len(groups) - reach, 0), len(groups))):
            group = groups[depth]
            fit = fit_of(entry, [*map(sub, sums, group.sums)], [*map(sub, counts, group.counts)], self.steps)
            if fit and group.first < index and (fit.points or not needs_points) and not (total and fit.is_weak):
                has_heading = group.first > 0 and self.entries[group.first - 1].is_heading
                inner = [each.after for each in groups[depth + 1 :] if each.after]
                total = Total(
                    entry,
                    group.first,
                    index,
                    fit.points + has_heading,
                    entry is self.last,
                    [] if fit.is_weak else inner,
                )
                if not fit.is_weak:
                    break
        return total

    def _is_ordinary(self, alike: Sequence[Total]) -> bool:
        """Whether most rows that look like these do not add up, so that the look means nothing."""
        look = alike[0].entry.look
        if not look.stands_out:
            return not alike[-1].is_last
        return len(alike) < self.sizes[look] * (1 / 2 if look.gaps else 3 / 4)

    def _own_points(self, total: Total) -> int:
        """The evidence of one row alone."""
        entry = total.entry
        is_ordinary = entry.look not in self.trusted and self.sizes[entry.look] > 1
        if not entry.is_plainly_labelled and (not total.points or (is_ordinary and not total.is_last)):
            return 0
        points = total.points + total.is_last
        points += min(entry.points, 0) if is_ordinary and not entry.is_plainly_labelled else entry.points
        if not (total.is_last or entry.look.gaps):  # in the middle, and filled like any other
            return min(points, DOUBTFUL) if total.points else 0
        is_like_a_record = entry.look.is_dated or entry.has_own_id
        return min(points, DOUBTFUL) if is_like_a_record and not entry.is_plainly_labelled else points

    def _points(self, by_look: Mapping[Look, Sequence[Total]]) -> dict[Total, int]:
        """Totals that look alike pool their points. A total vouches for its subtotals."""
        totals = sorted(chain.from_iterable(by_look.values()), key=lambda total: total.index)
        points = {total: self._own_points(total) for total in totals}
        for look, alike in by_look.items():
            is_all = look.stands_out and len(alike) == self.sizes[look]
            looks = [each.entry.points for each in alike]
            is_telling = any(each.points for each in alike) or (is_all and min(looks) >= DOUBTFUL)
            if len(alike) > 1 and look in self.trusted and is_telling:
                pooled = max(looks) if look.stands_out else min(looks)
                # Ordinary rows that repeat one sum, as a product's price does, are evidence only once.
                distinct = alike if look.stands_out else {tuple(each.entry.sums): each for each in alike}.values()
                pooled += sum(each.points + each.is_last for each in distinct) + (is_all and len(alike) > 2)
                points |= {total: max(points[total], pooled) for total in alike}
        for total in reversed(totals):
            for inner in total.inner if total.points else ():
                # A sale that equals the groups before it can stand in for them in the sum of its own group.
                if all(each.entry.look != total.entry.look for each in inner.inner):
                    points[inner] = max(points[inner], points[total])
        # A row above its group that says more than a label may be an order above its lines.
        orders = [
            each for each in totals if self.upwards and each.entry.look.label is None and len(each.entry.texts) > 1
        ]
        return points | {total: min(points[total], DOUBTFUL) for total in orders}

    def _is_sum_of_layers(self, last: Entry) -> bool:
        """Whether the rows above add up to two or three times the last, as they do if subtotals were missed."""
        if not self._is_candidate(last):
            return False
        others = [entry for entry in self.entries if entry is not last and entry not in self.certain]
        sums = [sum(entry.sums[at] for entry in others) for at in range(len(self.steps))]
        counts = [sum(entry.counts[at] for entry in others) for at in range(len(self.steps))]
        fits = (fit_of(last, [each // layers for each in sums], counts, self.steps) for layers in (2, 3))
        is_long = max(counts) >= (4 if last.is_plainly_labelled else 10)
        return is_long and any(fit and fit.points and last.points + fit.points >= DOUBTFUL for fit in fits)

    def failed(self) -> Iterator[Entry]:
        """The rows that are plainly meant as totals, but do not add up."""
        proven = Counter(entry.look for entry in self.certain)
        for entry in self.entries:
            if entry.look.stands_out and any(entry.counts) and entry not in self.certain and entry not in self.doubtful:
                is_labelled = entry.points > CERTAIN and (entry is self.last or self.is_dated or bool(proven))
                if is_labelled or (entry.look in self.trusted and proven[entry.look] > self.sizes[entry.look] / 2):
                    yield entry

    def results(self) -> Iterator[tuple[Entry, bool]]:
        """Rows that no total sums and that follow from the totals, such as a net income; and whether that is sure."""
        outermost = self.certain.keys() - {each.entry for total in self.certain.values() for each in total.inner}
        summed = {at for entry in outermost for at in range(self.certain[entry].first, self.certain[entry].index)}
        recent: list[list[int]] = []
        follows = False
        for index, entry in enumerate(self.entries):
            if entry in outermost:
                recent, follows = [*recent[-3:], entry.sums], True
            elif any(entry.counts):
                is_free = follows and bool(entry.row) and index not in summed and not entry.look.is_dated
                if follows := is_free and entry.sums in _results_of(recent):
                    recent = [*recent[-3:], entry.sums]
                    sizes = [abs(value) // step for value, step in zip(entry.sums, self.steps, strict=True)]
                    has_headings = any(each.is_heading for each in self.entries)
                    yield entry, has_headings or (max(sizes) >= 20 and len(outermost) > 1)


def _results_of(totals: Sequence[list[int]]) -> list[list[int]]:
    """The last total added to an earlier one or to nothing, or taken from it."""
    *earlier, last = totals
    return [[*map(sign, each, last)] for each in (*earlier, [0] * len(last)) for sign in (add, sub)]


def _rank(look: Look) -> int:
    """A word such as "Total" gives 2 points, and a gap 1. A date takes 2; without one, a bare row gets 1 more."""
    return 2 * (look.label is not None) + bool(look.gaps) + (-2 if look.is_dated else look.is_bare)


def fit_of(entry: Entry, sums: Sequence[int], counts: Sequence[int], steps: Sequence[int]) -> Fit | None:
    """How well a row fits these sums, if it does.

    The odds against chance grow with the number of rows, and with the number of values that such a sum could have.
    """
    if not any(entry.counts):  # zeros prove nothing, but a group may sum to them
        return Fit(0, False) if entry.look.stands_out and not any(sums[at] for at in entry.amounts) else None
    hits, misses = [], 0
    for at in (at for at in entry.amounts if entry.counts[at] or sums[at]):
        value, step = entry.sums[at], math.gcd(steps[at], entry.sums[at])
        error = abs(value - sums[at])
        noise = abs(value) // 10**14  # numbers are parsed as doubles
        if error <= noise + (_rounding(value, counts[at], step) if entry.look.stands_out else 0):
            hits.append((max(counts[at], 1), max(abs(value) // max(step, 4 * error), 1)))
        else:
            misses += 1
    if not hits:
        return None
    rows, values = max(hits, key=lambda hit: hit[0] ** 2 * hit[1])
    points = min(round(math.log10(rows**2 * values)), 4 if rows >= 10 else 3 if rows >= 3 else rows - 1)
    is_weak = misses >= len(hits) and values < 100
    is_poor = (is_weak and rows == 1) or (not entry.look.gaps and (is_weak or misses > len(hits)))
    if is_poor and not (entry.is_plainly_labelled and (rows > 1 or entry.look.gaps)):
        return None
    if misses and not entry.is_plainly_labelled:  # which may well have an average beside its sums
        points = 0 if is_weak else max(points - 1, 0)
    return Fit(points, is_weak)


def _rounding(total: int, rows: int, step: int) -> float:
    """How far a total may be from the sum of rounded numbers: half a last digit for each, up to a thousandth."""
    last_digit = next(10**power for power in range(6, -1, -1) if step % 10**power == 0)
    return min(rows * last_digit / 2, abs(total) / 1000) if rows > 1 else 0
