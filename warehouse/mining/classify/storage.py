"""Writes a `Fit` as tables of numbers and text, and reads it back."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.arrays import to_columns, to_lists, to_table
from warehouse.engine.render import Sql, compose, names, render
from warehouse.mining.classify.calibration import Calibration
from warehouse.mining.classify.dataset import Labels
from warehouse.mining.classify.encoding import Encoding
from warehouse.mining.classify.fit import Fit
from warehouse.mining.classify.model import NODE, Member, Model
from warehouse.mining.classify.predictions import HeldOut
from warehouse.mining.method import Job

NODE_FIELDS = list(NODE.fields or ())


def save(job: Job, fit: Fit) -> dict[str, Sql]:
    model, members = fit.model, fit.model.members
    calibration = vars(model.calibration) if model.calibration else {"slope": None, "intercept": None}
    classifier = {"ensemble": model.ensemble, **vars(fit.labels), **calibration, "threshold": model.threshold}
    coefficients = [each.coefficients for each in members]
    nodes = np.concatenate([each.nodes for each in members])
    arrays = {
        "members": {
            "member": np.arange(len(members)),
            "coefficients": to_lists(np.concatenate(coefficients), [len(each) for each in coefficients]),
            "intercept": [float(each.intercept) for each in members],
            "is_vote_share": [each.is_vote_share for each in members],
        },
        "tree nodes": {
            "member": np.repeat(np.arange(len(members), dtype=np.int32), [len(each.nodes) for each in members]),
            "position": np.arange(len(nodes), dtype=np.int32),
            **{name: nodes[name] for name in NODE_FIELDS},
        },
        "held-out rows": vars(fit.held_out),
    }
    return {
        "classifier": render("mining/classify/classifier", **classifier),
        "encodings": render("mining/classify/encodings", encodings=fit.encodings),
        **{key: compose("select * from {}", job.db.share("fitted", to_table(each))) for key, each in arrays.items()},
    }


def load(job: Job) -> Fit:
    db, stored = job.db, job.previous
    [(ensemble, positive, negative, slope, intercept, threshold)] = db.rows(compose("from {}", stored["classifier"]))
    encodings = db.rows(compose("select * exclude (position) from {} order by position", stored["encodings"]))
    members = [
        Member(_nodes(job, member), np.array(coefficients, float), *rest)
        for member, coefficients, *rest in db.rows(compose("from {} order by member", stored["members"]))
    ]
    return Fit(
        Labels(positive, negative),
        [Encoding(*row) for row in encodings],
        Model(ensemble, members, None if slope is None else Calibration(slope, intercept), threshold),
        HeldOut(*to_columns(db.arrow(compose("from {}", stored["held-out rows"])))),
        {
            key: partial(compose, "select * from {}", stored[key])
            for key in ("importance", "candidates")
            if key in stored
        },
    )


def _nodes(job: Job, member: int) -> NDArray[Any]:
    pattern = "select {} from {} where member = {} order by position"
    table = job.db.arrow(compose(pattern, names(NODE_FIELDS), job.previous["tree nodes"], member))
    nodes = np.zeros(len(table), NODE)
    for name, values in zip(NODE_FIELDS, to_columns(table), strict=True):
        nodes[name] = values
    return nodes
