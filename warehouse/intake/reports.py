"""Takes totals, headings and footers out of the files that are reports.

Most files are not, and must not pay for the search. So a file is searched only if its first or last rows suggest it,
or a row that its scan comes across does (see sql/intake/fields.sql).
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from warehouse.engine.render import Name, compose, render
from warehouse.engine.session import Session
from warehouse.errors import counted, listed
from warehouse.intake import cells
from warehouse.intake.batch import Reject
from warehouse.intake.body import padded
from warehouse.intake.cells import NUMBER, TEXT
from warehouse.intake.headings import add_headings
from warehouse.intake.outline import find_outline
from warehouse.intake.shape import Shape
from warehouse.intake.sniffer import SAMPLE_ROWS
from warehouse.intake.subtotal_labels import with_subtotal_label
from warehouse.intake.summary import judge_summary
from warehouse.intake.tables import Table, field_names, fields_query
from warehouse.intake.totals import UNIT, Entry, Findings, find_totals

END_ROWS = 3  # how many rows at each end of a file are looked at closely
MAX_UNDATED_ROWS = 2000  # in a longer table with no dates, only the rows that stand out can be subtotals


def ends_like_a_report(rows: Sequence[list[str]], shape: Shape, is_whole: bool) -> bool:
    """Whether the last of some rows, which may be a whole file's, may be a total, a heading or a footer."""
    if shape.subtotal_columns:
        return True
    if all(map(shape.is_usual, rows[-END_ROWS:])) or not shape.columns(NUMBER):
        return False
    for row in rows[-END_ROWS:]:
        look = shape.look(padded(row, len(shape.kinds)))
        if look.label is not None or cells.is_lone_text(row) or (shape.date_column in look.gaps and look.is_bare):
            return True
    if look.is_dated and not look.is_bare:
        return False
    return any(_may_be_sum(rows, at, shape, is_whole, bool(look.gaps)) for at in shape.columns(NUMBER))


def _may_be_sum(rows: Sequence[list[str]], column: int, shape: Shape, is_whole: bool, has_gap: bool) -> bool:
    """Whether a column's last number is about the sum of some before it, or of all but their subtotals."""
    numbers = (cells.number("".join(row[column : column + 1]), shape.decimal_mark) or 0 for row in reversed(rows))
    last, total, count = next(numbers), 0.0, 0
    if not last or not (has_gap or abs(last) > 20 or last % 1):  # small counts match by chance
        return False
    for count, number in enumerate(numbers, 1):
        total += number
        if count > 1 and math.isclose(last, total, rel_tol=1e-3 if has_gap else 1e-9):
            return True
        if abs(total) > 4 * abs(last):
            return False
    if is_whole:
        return any(math.isclose(last * layers, total, rel_tol=1e-3) for layers in (2, 3, 4))
    return abs(last) * (3 if count >= 20 else 1) >= abs(total)


def store_without_totals(db: Session, tables: Sequence[Table]) -> tuple[Name, list[str]]:
    """Stores the data rows of tables that can share a scan, for later scans to read. Gives the table, and notes."""
    stored = db.step("report", fields_query(tables, with_position=True))
    sample = _sample(db, stored)
    shape = Shape.of(sample, len(tables[0].structure.names))
    shape = with_subtotal_label(replace(shape, decimal_mark=tables[0].format.decimal or shape.decimal_mark), sample)
    steps = [_step(sample, column, shape) for column in shape.columns(NUMBER)]
    entries = _entries(db, stored, shape, sample)
    notes: list[str] = []
    gone, labels = [], []
    for table in tables:
        own = entries[table.file.id]
        found = _judge(own, steps, shape.date_column is not None) if steps else Findings()
        table.stored, table.first_position, table.sample = stored, own[0].position if own else 0, []
        gone += [*found.totals, *found.headings, *_reject(table, found)]
        labels += found.labels
        notes += _notes(table, found)
    for column in {label.column for label in labels}:
        db.run(render("intake/fill_labels", stored=stored, column=column, labels=labels))
    if gone:
        db.run(compose("delete from {} where _position in ({})", stored, sorted(gone)))
    tables[0].sample = _sample(db, stored)
    return stored, notes


def _judge(entries: Sequence[Entry], steps: Sequence[int], is_dated: bool) -> Findings:
    if found := find_outline(entries):
        return found
    found = find_totals(entries, steps, is_dated)
    judge_summary(entries, steps, is_dated, found)
    add_headings(entries, found)
    return found


def _sample(db: Session, stored: Name) -> list[list[str]]:
    query = compose("select coalesce(columns(* exclude (_file, _position)), '') from {} limit {}", stored, SAMPLE_ROWS)
    return [list(row) for row in db.rows(query)]


def _step(sample: Sequence[list[str]], column: int, shape: Shape) -> int:
    """The greatest common divisor of a column's numbers."""
    numbers = (cells.number(row[column], shape.decimal_mark) or 0 for row in sample)
    return math.gcd(*(round(number * UNIT) for number in numbers if abs(number) < 1e18)) or UNIT


def _entries(db: Session, stored: Name, shape: Shape, sample: Sequence[list[str]]) -> dict[int, list[Entry]]:
    """Each file's rows that may be totals or headings, and the sums of the runs between them."""
    query = render(
        "intake/report_rows",
        stored=stored,
        shape=shape,
        fields=field_names(len(shape.kinds)),
        cells=cells,
        unit=UNIT,
        max_undated_rows=MAX_UNDATED_ROWS,
    )
    usual = _UsualRows(shape, sample)
    entries: defaultdict[int, list[Entry]] = defaultdict(list)
    for file, first, last, sums, counts, row in db.rows(query):
        entry = Entry(first, last, sums, counts)
        entries[file].append(usual.described(entry, row) if row else entry)
    return entries


class _UsualRows:
    """What the first rows of a table have in common, to compare a single row with."""

    def __init__(self, shape: Shape, sample: Sequence[list[str]]) -> None:
        self.shape, self.count, self.numbers = shape, len(sample), shape.columns(NUMBER)
        whole = [row for row in sample if all(row[at] for at in shape.filled)]
        self.texts = Counter(pair for row in whole for pair in enumerate(row))
        firsts = [row[0] for row in sample]
        is_unique = len(set(firsts)) == len(firsts)
        self.id_forms = {cells.code_form(cell) for cell in firsts[:-1]} if is_unique else {None}
        self.is_numbered = firsts == [str(number) for number in range(1, len(firsts) + 1)]

    def described(self, entry: Entry, row: Sequence[str]) -> Entry:
        kinds, look = [cells.kind(cell) for cell in row], self.shape.look(row)
        first_text = kinds.index(TEXT) if TEXT in kinds else -1
        label = first_text if look.label is None else look.label
        is_among_usual = not look.gaps and entry.position < self.count
        has_common_label = label >= 0 and self.texts[label, row[label]] > is_among_usual
        has_subtotal_label = NUMBER in kinds and any(
            row[at] or look.is_dated for at in self.shape.subtotal_labels_in(row)
        )
        if look.gaps and has_common_label and not (has_subtotal_label or cells.is_total_label(row[label])):
            look = look._replace(label=None)  # a product with "Total" in its name
        filled = [at for at, column in enumerate(self.numbers) if kinds[column] == NUMBER]
        on_the_right = [at for at in filled if self.numbers[at] > first_text]
        return replace(
            entry,
            row=row,
            look=look,
            counts=[count * (at in filled) for at, count in enumerate(entry.counts)],
            amounts=on_the_right or [at for at in filled if self.numbers[at] or not self.is_numbered],
            has_common_label=has_common_label,
            has_subtotal_label=has_subtotal_label,
            has_own_id=bool(on_the_right) and None not in self.id_forms and cells.code_form(row[0]) in self.id_forms,
        )


def _reject(table: Table, found: Findings) -> list[int]:
    """Rejects the doubtful rows, and the short ones that proved to be no heading or total. Gives their positions."""
    start = table.first_position
    lines = table.lines_at({position - start for position in found.doubtful})
    rejects = {at: Reject(table.file.label, lines[at - start], None, None, why) for at, why in found.doubtful.items()}
    explained = {*found.totals, *found.headings}
    rejects |= {start + at: reject for at, reject in table.deferred.items() if start + at not in explained}
    for position in sorted(rejects):
        table.reject(rejects[position])
    return list(rejects)


def _notes(table: Table, found: Findings) -> Iterator[str]:
    if found.totals:
        headings = f", and {counted(len(found.headings), 'row')} of headings and footers" if found.headings else ""
        yield f"{table.file.label}: left out {counted(len(found.totals), 'row')} of totals{headings}."
    if lines := table.lines_at({position - table.first_position for position in found.kept}):
        yield (
            f"{table.file.label}: what stands between the last totals is part of the sum, as a tax is, and was "
            f"loaded: line {listed(map(str, lines.values()))}"
        )
