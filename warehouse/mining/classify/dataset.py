"""Reads a table as a feature matrix and a vector of classes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.arrays import Integers, to_columns
from warehouse.engine.names import match_name
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError, OptionError, counted, suggest
from warehouse.mining.classify.encoding import Encoding, Matrix
from warehouse.mining.classify.options import Classify

Classes = NDArray[np.int8]

UNLABELLED = -1
MAX_CELLS = 1_000_000_000


@dataclass(frozen=True)
class Labels:
    """The labels of the two classes, as text. There is no negative one if several labels make up that class."""

    positive: str
    negative: str | None

    def in_results(self, sql_type: str) -> dict[str, Sql]:
        if self.negative is None:
            return {"positive": Sql("true"), "negative": Sql("false")}
        return {key: compose("cast({} as {})", label, Sql(sql_type)) for key, label in vars(self).items()}


@dataclass(frozen=True)
class Dataset:
    row_ids: Integers  # (n_rows,)
    features: Matrix  # (n_rows, n_features)
    classes: Classes  # (n_rows,): 1, 0 or UNLABELLED
    fold_keys: Integers  # (n_rows,): the rank of the row's group or time, or -1 if it has none


@dataclass(frozen=True)
class Table:
    """A numbered copy of the input, or of the table to score."""

    db: Session
    rows: Name  # row_id, label, and the columns under their `stored` names
    columns: Mapping[str, str]  # with their types
    label_type: str

    @classmethod
    def number(cls, db: Session, source: Name, needed: list[str], target: str | None = None) -> "Table":
        columns = db.columns(source)
        for column in needed:  # the input's own were checked with the options
            if not match_name(column, columns, loosely=True):
                raise OptionError("score", f'it has no column "{column}". {suggest(column, columns)}')
        query = render("mining/classify/numbered_rows", source=source, label=target and Name(target), columns=columns)
        return cls(db, db.step("numbered_rows", query), columns, columns[target] if target else "varchar")

    def stored(self, column: str) -> Name:
        return Name(f"column_{list(self.columns).index(match_name(column, self.columns, loosely=True) or column)}")

    def encode(self, encodings: list[Encoding], labels: Labels, fold_column: str | None = None) -> Dataset:
        width, count = sum(len(each.continuous) for each in encodings), self.db.count(self.rows)
        if width * count > MAX_CELLS:
            raise DataError(
                f"{count:,} rows of {width:,} features are past the limit of {MAX_CELLS:,} values. "
                "Choose fewer columns, or fewer rows."
            )
        query = render(
            "mining/classify/features",
            rows=self.rows,
            positive=compose("cast({} as {})", labels.positive, Sql(self.label_type)),
            fold_key=fold_column and self.stored(fold_column),
            numbers=[each.as_number(self.stored(each.column)) for each in encodings],
            used=[self.stored(each.column) for each in encodings],
            stored=[self.stored(column) for column in self.columns],
        )
        row_ids, classes, fold_keys, *numbers = to_columns(self.db.arrow(query))
        blocks = [encoding.features(each) for encoding, each in zip(encodings, numbers, strict=True)]
        return Dataset(row_ids, np.hstack(blocks, dtype=np.float32), classes, fold_keys)


def find_labels(table: Table, options: Classify, notes: list[str]) -> Labels:
    pattern = (
        "select cast(label as varchar), count(*), label = try_cast({} as {}) from {} "
        "where label is not null group by label order by 2, label desc"
    )
    labels = table.db.rows(compose(pattern, options.positive, Sql(table.label_type), table.rows))
    if len(labels) < 2:
        raise DataError(
            f"column {options.target}: there must be two different labels to learn from, "
            f"but it has {len(labels)}. Label some rows of each class."
        )
    if options.positive is None and len(labels) > 2:
        raise OptionError(
            "positive",
            f'"{options.target}" has {len(labels):,} labels. Name the one to look for; the rarest is "{labels[0][0]}".',
        )
    wanted = labels[:1] if options.positive is None else [each for each in labels if each[2]]
    if not wanted:
        hint = suggest(options.positive or "", (each[0] for each in labels))
        raise OptionError("positive", f'no row has the label "{options.positive}". {hint}')
    (label, positives, _), total = wanted[0], sum(each[1] for each in labels)
    if (minority := min(positives, total - positives)) < options.folds:
        raise DataError(
            f"column {options.target}: the rarer class has {counted(minority, 'row')}, "
            f"too few for {options.folds} folds. Lower folds, or label more rows."
        )
    notes.append(f"Looking for {options.target} = {label}: {positives:,} of {total:,} labelled rows.")
    return Labels(label, next(each[0] for each in labels if each[0] != label) if len(labels) == 2 else None)
