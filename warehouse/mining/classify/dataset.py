"""Encodes the input as a feature matrix and a vector of classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.arrays import to_columns
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import DataError, OptionError, counted, suggest
from warehouse.mining.classify.options import Classify
from warehouse.mining.method import Job

Matrix = NDArray[np.float32]

UNLABELLED = -1
MAX_CATEGORIES = 100
MAX_CELLS = 1_000_000_000
MAX_MAGNITUDE = 1e30  # well within single precision, in which the trees work


@dataclass(frozen=True)
class Dataset:
    rows: Name  # the numbered input
    row_ids: NDArray[np.int64]  # (n_rows,)
    features: Matrix  # (n_rows, n_features)
    classes: NDArray[np.int8]  # (n_rows,): 1, 0 or UNLABELLED
    source_column: NDArray[np.int64]  # (n_features,): the index of the input column that each feature encodes
    continuous: NDArray[np.bool_]  # (n_features,): false for one-hot and is-missing indicators
    positive: Sql  # each class's label in the result
    negative: Sql


def read_dataset(job: Job, options: Classify, notes: list[str]) -> Dataset:
    if options.target in options.columns:
        raise OptionError("columns", f'"{options.target}" is the target, so it cannot also be a feature.')
    db = job.db
    rows = db.step(
        "numbered_rows",
        render("mining/classify/numbered_rows", source=job.source, target=options.target, columns=job.columns),
    )
    stored = {column: Name(f"column_{index}") for index, column in enumerate(job.columns)}
    positive, negative = _classes(job, rows, options, notes)
    encodings = [_encoding(job, rows, column, stored[column], notes) for column in options.columns]
    width, count = sum(max(categories, 1) for _, categories in encodings), db.count(rows)
    if width * count > MAX_CELLS:
        raise DataError(
            f"{count:,} rows of {width:,} features are past the limit of {MAX_CELLS:,} values. "
            "Choose fewer columns, or fewer rows with where."
        )
    query = render(
        "mining/classify/features",
        rows=rows,
        positive=positive,
        features=[expression for expression, _ in encodings],
        used=[stored[column] for column in options.columns],
        stored=stored.values(),
    )
    row_ids, classes, *columns = to_columns(db.arrow(query))

    blocks, continuous = [], []
    for name, values, (_, categories) in zip(options.columns, columns, encodings, strict=True):
        blocks.append(values[:, None] == np.arange(categories) if categories else _scaled_numbers(name, values))
        continuous += [not categories and index == 0 for index in range(blocks[-1].shape[1])]
    source_column = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    shown = (positive, negative) if negative else (Sql("true"), Sql("false"))
    return Dataset(
        rows, row_ids, np.hstack(blocks, dtype=np.float32), classes, source_column, np.array(continuous), *shown
    )


def _classes(job: Job, rows: Name, options: Classify, notes: list[str]) -> tuple[Sql, Sql | None]:
    """The positive label, and the negative one if there are exactly two."""
    sql_type = Sql(job.columns[options.target])
    pattern = (
        "select cast(label as varchar), count(*), label = try_cast({} as {}) from {} "
        "where label is not null group by label order by 2, label desc"
    )
    labels = job.db.rows(compose(pattern, options.positive, sql_type, rows))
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
    other = next(each[0] for each in labels if each[0] != label)
    positive, negative = (compose("cast({} as {})", each, sql_type) for each in (label, other))
    return positive, negative if len(labels) == 2 else None


def _encoding(job: Job, rows: Name, column: str, stored: Name, notes: list[str]) -> tuple[Sql, int]:
    """An expression for the column as a number, and its number of one-hot categories: 0 if it is continuous."""
    sql_type = job.columns[column]
    if sql_type.endswith("]") or sql_type.startswith(("STRUCT", "MAP", "UNION", "BLOB")):
        raise OptionError("columns", f'column "{column}" holds {sql_type}, not numbers, times or categories.')
    if job.is_numeric(column) or sql_type == "BOOLEAN":
        return compose("cast({} as double)", stored), 0
    if sql_type.startswith(("DATE", "TIME", "INTERVAL")):
        return compose("epoch({})", stored), 0
    categories = job.db.rows(render("mining/classify/categories", rows=rows, column=stored, limit=MAX_CATEGORIES))
    # A unique value cannot be in both a training and a test fold.
    repeated = [category for category, count, _ in categories if count > 1]
    if not repeated:
        notes.append(f'No value of "{column}" occurs twice, so there is nothing to learn from it.')
    elif (count := categories[0][2]) > MAX_CATEGORIES:
        notes.append(f'"{column}" has {count:,} values. All but the commonest {len(repeated)} count as one.')
    position = compose("list_position([{}]::varchar[], cast({} as varchar))", repeated, stored)
    return compose("coalesce({} - 1, -1)", position), len(repeated)


def _scaled_numbers(column: str, values: NDArray[Any]) -> Matrix:
    """Centers on the median, scales robustly and imputes NULL. Adds an is-missing indicator if there is any NULL.

    Trees work in single precision and ignore differences below 1e-7, and SMOTE needs features of similar spread.
    """
    if np.isinf(values).any():
        raise DataError(f"column {column}: it holds an infinite value. Leave such rows out with where.")
    missing = np.isnan(values)
    centered = np.where(missing, 0, values - (0 if missing.all() else np.median(values[~missing])))
    sizes = np.abs(centered[centered != 0])
    scaled = np.clip(centered / (np.median(sizes) if len(sizes) else 1), -MAX_MAGNITUDE, MAX_MAGNITUDE)
    return np.column_stack([scaled, missing] if missing.any() else [scaled]).astype(np.float32)
