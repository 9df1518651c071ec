from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def customers():
    """Those in Oslo with a large x lapse. The first 100 rows have no label."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": random.normal(size=600),
            "noise": np.where(random.random(600) < 0.1, np.nan, random.random(600)),
            "city": random.choice(["Oslo", "Rome", "O'Hare", None], 600),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(99, size=600), "D"),
        }
    )
    frame["truth"] = (frame.city == "Oslo") & (frame.x > 0.5)
    frame["y"] = frame.truth.astype("boolean").mask(frame.index < 100)
    return frame


@pytest.fixture
def classify(wh):
    """Mines with small, quick settings. Gives the main result as `rows`, the notes, and each side that is asked for."""

    def classify(source, *sides, warehouse=wh, **options):
        quick = {"folds": 2, "baseline": False, "estimators": None if options.get("ensemble") == "logistic" else 6}
        options = {"target": "y", "columns": ["x", "noise", "city", "day"], **quick, **options}
        with warehouse.mining("classify", source, options) as (db, mined, _):
            found = {side or "rows": db.relation(mined.query(side)).df() for side in (None, *sides)}
            return SimpleNamespace(**found, notes=" ".join(mined.result.notes))

    return classify
