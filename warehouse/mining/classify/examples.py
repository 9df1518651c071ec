"""The input as a matrix of features and a vector of classes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import DataError, OptionError, counted, suggest
from warehouse.mining.method import Job

if TYPE_CHECKING:
    from warehouse.mining.classify.classify import Classify

Matrix = NDArray[np.float32]

UNLABELLED = -1
MOST_LEVELS = 100
MAX_CELLS = 1_000_000_000
LARGEST = 1e30  # well within single precision, in which the trees work


@dataclass(frozen=True)
class Examples:
    rows: Name  # the numbered input
    row_ids: NDArray[np.int64]
    features: Matrix
    classes: NDArray[np.int8]  # 1, 0 or UNLABELLED
    owners: NDArray[np.int64]  # for each feature, the index of the column that it comes from
    continuous: NDArray[np.bool_]  # for each feature, whether values between two of its own make sense
    positive: Sql  # what the result calls each class
    negative: Sql


def read_examples(job: Job, options: "Classify", notes: list[str]) -> Examples:
    if options.target in options.columns:
        raise OptionError("columns", f'"{options.target}" is the target, so it would give the answer away.')
    db = job.db
    rows = db.step(
        "numbered",
        render("mining/classify/numbered", source=job.source, target=options.target, columns=job.columns),
    )
    stored = {column: Name(f"column_{index}") for index, column in enumerate(job.columns)}
    positive, negative = _classes(job, rows, options, notes)
    encodings = [_encoding(job, rows, column, stored[column], notes) for column in options.columns]
    width, count = sum(max(levels, 1) for _, levels in encodings), db.count(rows)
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
    row_ids, classes, *columns = (column.to_numpy() for column in db.relation(query).to_arrow_table().columns)

    blocks, continuous = [], []
    for name, values, (_, levels) in zip(options.columns, columns, encodings, strict=True):
        blocks.append(values[:, None] == np.arange(levels) if levels else _numbers(name, values))
        continuous += [not levels and index == 0 for index in range(blocks[-1].shape[1])]
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    shown = (positive, negative) if negative else (Sql("true"), Sql("false"))
    return Examples(rows, row_ids, np.hstack(blocks, dtype=np.float32), classes, owners, np.array(continuous), *shown)


def _classes(job: Job, rows: Name, options: "Classify", notes: list[str]) -> tuple[Sql, Sql | None]:
    """The label to look for, and the other one if there are just two."""
    kind = Sql(job.columns[options.target])
    pattern = (
        "select cast(label as varchar), count(*), label = try_cast({} as {}) from {} "
        "where label is not null group by label order by 2, label desc"
    )
    labels = job.db.rows(compose(pattern, options.positive, kind, rows))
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
    if (fewest := min(positives, total - positives)) < options.folds:
        raise DataError(
            f"column {options.target}: the rarer class has {counted(fewest, 'row')}, "
            f"too few for {options.folds} folds. Lower folds, or label more rows."
        )
    notes.append(f"Looking for {options.target} = {label}: {positives:,} of {total:,} labelled rows.")
    other = next(each[0] for each in labels if each[0] != label)
    positive, negative = (compose("cast({} as {})", each, kind) for each in (label, other))
    return positive, negative if len(labels) == 2 else None


def _encoding(job: Job, rows: Name, column: str, stored: Name, notes: list[str]) -> tuple[Sql, int]:
    """The column as a number, and how many levels that number stands for: 0 if it is a quantity."""
    kind = job.columns[column]
    if kind.endswith("]") or kind.startswith(("STRUCT", "MAP", "UNION", "BLOB")):
        raise OptionError("columns", f'column "{column}" holds {kind}, not numbers, times or categories.')
    if job.is_numeric(column) or kind == "BOOLEAN":
        return compose("cast({} as double)", stored), 0
    if kind.startswith(("DATE", "TIME", "INTERVAL")):
        return compose("epoch({})", stored), 0
    levels = job.db.rows(render("mining/classify/levels", rows=rows, column=stored, most=MOST_LEVELS))
    repeated = [level for level, count, _ in levels if count > 1]  # no fold can both learn and use any other
    if not repeated:
        notes.append(f'No value of "{column}" occurs twice, so there is nothing to learn from it.')
    elif (count := levels[0][2]) > MOST_LEVELS:
        notes.append(f'"{column}" has {count:,} values. All but the commonest {len(repeated)} count as one.')
    position = compose("list_position([{}]::varchar[], cast({} as varchar))", repeated, stored)
    return compose("coalesce({} - 1, -1)", position), len(repeated)


def _numbers(column: str, values: NDArray[Any]) -> Matrix:
    """The values about their median, which also stands in for NULL; and a flag for NULL if there is any.

    Trees care only for order, but work in single precision and overlook differences below 1e-7.
    SMOTE needs columns of like spread.
    """
    if np.isinf(values).any():
        raise DataError(f"column {column}: it holds an infinite value. Leave such rows out with where.")
    missing = np.isnan(values)
    centered = np.where(missing, 0, values - (0 if missing.all() else np.median(values[~missing])))
    sizes = np.abs(centered[centered != 0])
    scaled = np.clip(centered / (np.median(sizes) if len(sizes) else 1), -LARGEST, LARGEST)
    return np.column_stack([scaled, missing] if missing.any() else [scaled]).astype(np.float32)
