"""Fits a model or takes the stored one, applies it, and gathers the results."""

from collections.abc import Callable
from functools import partial

import pyarrow as pa
from sklearn.metrics import average_precision_score

from warehouse.engine.arrays import to_numpy, to_table
from warehouse.engine.names import free_names
from warehouse.engine.render import Sql, compose, render
from warehouse.engine.session import translate_sql_errors
from warehouse.errors import counted
from warehouse.mining.classify import storage
from warehouse.mining.classify.dataset import UNLABELLED, Dataset, Table
from warehouse.mining.classify.fit import fit_anew
from warehouse.mining.classify.folds import has_both_classes
from warehouse.mining.classify.metrics import measure
from warehouse.mining.classify.options import Classify
from warehouse.mining.classify.predictions import predict
from warehouse.mining.classify.verdict import shortcomings
from warehouse.mining.method import Job, OnDemand, Result, renaming_notes

ADDED_COLUMNS = ("prediction", "probability", "fold")
SUMMARY = "{model}: PR-AUC {pr_auc:.3f}, recall {recall:.1%}, precision {precision:.1%}, threshold {threshold:.3g}."


class Classifier:
    """The last run's fit if it is to be kept, or else a new one."""

    def __init__(self, job: Job, options: Classify) -> None:
        self.job, self.options, self.notes = job, options, list[str]()
        self.input = Table.number(job.db, job.source, options.columns, options.target)
        self.to_score = Table.number(job.db, job.tables["score"], options.columns) if options.score else None
        self.reused = not options.refit and job.same_options and "classifier" in job.previous
        if self.reused:
            self.fit = storage.load(job)
            self.dataset = self.input.encode(self.fit.encodings, self.fit.labels)
        else:
            self.fit, self.dataset = fit_anew(job, self.input, options, self.notes)
        self.labels = self.fit.labels.in_results(self.input.label_type)

    def result(self) -> Result:
        job, fit = self.job, self.fit
        predictions = self._predict(self.dataset)
        rows = partial(self._with_predictions, self.input, predictions)
        measured = measure(fit.model, fit.held_out, self.options)
        metrics = job.db.share("metrics", to_table({key: [row[key] for row in measured] for key in measured[0]}))
        sides: dict[str, Callable[[], Sql]] = {
            "metrics": partial(compose, "select * from {}", metrics),
            "confusion": partial(render, "mining/classify/confusion", metrics=metrics, **self.labels),
            **fit.sides,
            "scored": partial(self._scored, self.to_score) if self.to_score else partial(rows, unlabelled=True),
        }
        notes = [
            *self.notes,
            *self._notes_on_keeping(predictions),
            *renaming_notes(job.new_columns(ADDED_COLUMNS)),
            *(SUMMARY.format(**each) for each in measured),
            *shortcomings(measured),
        ]
        if self.to_score:
            notes.append(f"The side result scored has the {counted(job.db.count(self.to_score.rows), 'row')} to score.")
        state = storage.save(job, fit) if job.target else {}
        return Result(rows(unlabelled=False), OnDemand(sides), state=state, notes=notes, reuses_fit=self.reused)

    def _predict(self, dataset: Dataset) -> pa.Table:
        return predict(dataset, self.fit.model, self.fit.held_out, self.options.threshold)

    def _scored(self, table: Table) -> Sql:
        with translate_sql_errors("score"):
            dataset = table.encode(self.fit.encodings, self.fit.labels)
        return self._with_predictions(table, self._predict(dataset), unlabelled=True)

    def _with_predictions(self, table: Table, predictions: pa.Table, *, unlabelled: bool) -> Sql:
        return render(
            "mining/classify/predictions",
            rows=table.rows,
            columns=list(table.columns),
            predictions=self.job.db.share("predictions", predictions),
            added=free_names(ADDED_COLUMNS, table.columns),
            unlabelled=unlabelled,
            **self.labels,
        )

    def _notes_on_keeping(self, predictions: pa.Table) -> list[str]:
        if not self.reused:
            is_replaced = not self.options.refit and "classifier" in self.job.previous
            return [
                "Fitted anew, since its settings changed or a load that it learned from was withdrawn."
            ] * is_replaced
        notes = [f"Kept the stored {self.fit.model.ensemble} model and its metrics. Set refit to fit it anew."]
        is_new = to_numpy(predictions["is_new"]) & (self.dataset.classes != UNLABELLED)
        if has_both_classes(actual := self.dataset.classes[is_new]):
            pr_auc = average_precision_score(actual, to_numpy(predictions["probability"])[is_new])
            notes.append(f"On the {len(actual):,} labelled rows that are new or changed since, PR-AUC is {pr_auc:.3f}.")
        return notes
