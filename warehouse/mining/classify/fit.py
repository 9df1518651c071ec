"""Everything that fitting finds. A declared model stores it in tables, so that `refit: false` can use it again."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from warehouse.engine.arrays import to_table
from warehouse.engine.render import Sql, compose
from warehouse.errors import OptionError, counted
from warehouse.mining.classify.dataset import Dataset, Labels, Table, find_labels
from warehouse.mining.classify.encoding import TIME_TYPES, Encoding, fit_encoding
from warehouse.mining.classify.ensembles import Learner
from warehouse.mining.classify.importance import importance
from warehouse.mining.classify.model import Model
from warehouse.mining.classify.options import Classify
from warehouse.mining.classify.predictions import HeldOut
from warehouse.mining.classify.training import Trainer
from warehouse.mining.classify.validation import Validation, cross_validate
from warehouse.mining.method import Job


@dataclass(frozen=True)
class Fit:
    labels: Labels
    encodings: list[Encoding]
    model: Model
    held_out: HeldOut
    sides: dict[str, Callable[[], Sql]]  # importance, and under `auto` the candidates


def fit_anew(job: Job, table: Table, options: Classify, notes: list[str]) -> tuple[Fit, Dataset]:
    _check_columns(job, options)
    db, labels = job.db, find_labels(table, options, notes)
    encodings = [fit_encoding(job, column, table.rows, table.stored(column), notes) for column in options.columns]
    dataset = table.encode(encodings, labels, options.fold_group or options.fold_time)
    learner = Learner(options, np.concatenate([each.continuous for each in encodings]))
    validation = cross_validate(Trainer(dataset, learner), db.threads, job.progress)
    notes += _notes(validation, options)

    def importance_side() -> Sql:
        rows = db.share("importance", importance(dataset, encodings, validation.folds, options, db.threads))
        return compose("select * from {} order by importance desc, log_loss_increase desc, column_name", rows)

    def candidates_side() -> Sql:
        columns = zip(("round", "ensemble", "log_loss"), zip(*validation.standings, strict=True), strict=True)
        return compose("select * from {}", db.share("candidates", to_table(dict(columns))))

    sides = {"importance": importance_side} | ({"candidates": candidates_side} if validation.standings else {})
    return Fit(labels, encodings, validation.model, validation.held_out, sides), dataset


def _check_columns(job: Job, options: Classify) -> None:
    if options.target in options.columns:
        raise OptionError("columns", f'"{options.target}" is the target, so it cannot also be a feature.')
    if (time := options.fold_time) and not (job.is_numeric(time) or job.columns[time].startswith(TIME_TYPES)):
        raise OptionError("fold_time", f'column "{time}" holds {job.columns[time]}. Cast it to a date or a number.')


def _notes(validation: Validation, options: Classify) -> list[str]:
    notes = []
    if options.ensemble == "auto":
        winners = Counter(model.ensemble for model, _ in validation.folds).most_common()
        in_folds = ", ".join(f"{ensemble} in {count}" for ensemble, count in winners)
        notes.append(f"Chose {validation.model.ensemble}. The folds chose for themselves: {in_folds}.")
    if options.fold_time:
        first = counted(int((validation.held_out.fold == 0).sum()), "row")
        notes.append(
            f"{counted(len(validation.folds), 'fold')} by {options.fold_time}. "
            f"Nothing comes before the first period, so its {first} have no prediction."
        )
    return notes
