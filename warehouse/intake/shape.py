"""What a table's usual rows look like, and how a row may stand out from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from warehouse.intake import cells, formats
from warehouse.intake.cells import DATE, EMPTY, NUMBER, TEXT


class Look(NamedTuple):
    """How a row differs from the usual ones. Rows that look alike are judged together."""

    label: int | None  # the first column that has a word such as "Total"
    gaps: tuple[int, ...]  # usually filled columns that it leaves empty, or that have text in place of a date or number
    is_dated: bool
    is_bare: bool  # it has a gap, and beside its numbers at most one text

    @property
    def stands_out(self) -> bool:
        """Whether it may be a total. A row with a date of its own needs more than a gap."""
        return self.label is not None or self.is_bare or (bool(self.gaps) and not self.is_dated)


@dataclass(frozen=True)
class Shape:
    kinds: tuple[str, ...]  # of each column's cells
    filled: tuple[int, ...]  # the columns that most rows fill
    always_filled: tuple[int, ...]
    decimal_mark: str | None
    date_column: int | None  # the one that most rows fill, if they fill any
    dates_start_with_digit: bool
    unlabelled: tuple[int, ...]  # where every row has a word such as "Total", which then tells nothing
    subtotal_label: str | None = None  # see subtotal_labels.py
    subtotal_columns: tuple[int, ...] = ()  # where that stands

    @classmethod
    def of(cls, sample: Sequence[Sequence[str]], width: int) -> "Shape":
        """The shape of a table's first rows, leaving aside those that may be headings or totals."""
        whole = [row for row in sample if not cells.is_lone_text(row)] or sample
        usual = [row for row in whole if not cells.has_total_word(" ".join(row))] or whole
        columns = [[row[position] for row in usual] for position in range(width)]
        kinds = tuple(map(cells.usual_kind, columns))
        shares = [_share_filled(column) for column in columns]
        # Totals that no word marks may be most of the rows, but then not the first.
        filled = [
            at
            for at, share in enumerate(shares)
            if share > 1 / 2 or (share and whole[0][at] and _share_filled([row[at] for row in whole]) > 1 / 3)
        ]
        date_column = max((at for at in filled if kinds[at] == DATE), key=shares.__getitem__, default=None)
        dates = [] if date_column is None else [cell for cell in columns[date_column] if cells.kind(cell) == DATE]
        return cls(
            kinds,
            tuple(filled),
            tuple(at for at, share in enumerate(shares) if share == 1),
            formats.detect_decimal_mark(
                [cell for at in range(width) if kinds[at] == NUMBER for cell in columns[at][:50]]
            ),
            date_column,
            all(cell[0].isdigit() for cell in dates),
            tuple(at for at in range(width) if whole[2:] and all(cells.has_total_word(row[at]) for row in whole)),
        )

    def columns(self, *kinds: str) -> list[int]:
        return [position for position, kind in enumerate(self.kinds) if kind in kinds]

    def look(self, row: Sequence[str]) -> Look:
        kinds = [cells.kind(cell) for cell in row]
        texts = [position for position, kind in enumerate(kinds) if kind == TEXT]
        gaps = tuple(at for at in self.filled if kinds[at] == EMPTY or (kinds[at] == TEXT and self.kinds[at] != TEXT))
        labels = [at for at in self.subtotal_labels_in(row) if cells.names_a_total(row[at])]
        labels += [at for at in texts if at not in self.unlabelled and cells.has_total_word(row[at])]
        return Look(
            labels[0] if labels else None,
            gaps,
            self.date_column is not None and self.date_column not in gaps,
            bool(gaps) and len(texts) <= 1,
        )

    def subtotal_labels_in(self, row: Sequence[str]) -> list[int]:
        return [at for at in self.subtotal_columns if row[at].strip() == self.subtotal_label]

    def is_usual(self, row: Sequence[str]) -> bool:
        """A quick test, which most rows pass: it has its date, its usual cells, and no word such as "Total"."""
        return (
            self.date_column is not None
            and len(row) >= len(self.kinds)
            and all(row[at] for at in self.filled)
            and cells.kind(row[self.date_column]) == DATE
            and not any(cells.has_total_word(cell) for cell in row if not cell[:1].isdigit())
        )

    def conflicts_with(self, row: Sequence[str]) -> bool:
        """Whether a row has text where this table has numbers or dates, or a date where it has numbers."""
        found = zip(map(cells.kind, row), self.kinds, strict=False)
        return any(usual in (NUMBER, DATE) and kind not in (usual, EMPTY) for kind, usual in found)


def _share_filled(column: Sequence[str]) -> float:
    return sum(cells.kind(cell) != EMPTY for cell in column) / max(len(column), 1)
