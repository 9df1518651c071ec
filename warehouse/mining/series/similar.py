"""The `similar` method."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from warehouse.errors import OptionError
from warehouse.mining.method import Job, Result
from warehouse.mining.series.options import SeriesOptions
from warehouse.project.declaration import Several

Text = Annotated[str, BeforeValidator(str)]  # YAML reads 2024-03-01 as a date


class Similar(SeriesOptions):
    like: Several[Text] = Field(
        [], description="The series to compare the others with, or to cut from: a value per series column."
    )
    start: Text | None = Field(None, description="The time at which the stretch to look for begins.")
    length: int | None = Field(
        None, ge=2, description="The periods in that stretch. Without start, find the closest pairs: motifs."
    )
    query: Several[FiniteFloat] = Field([], description="The shape to look for, as a list of values.")
    top: int = Field(10, ge=1, description="How many matches to give.")
    scale: Literal["zscore", "minmax", "none"] = Field(
        "zscore", description="How each series or stretch is normalized before it is compared."
    )
    metric: Literal["euclidean", "dtw"] = Field(
        "euclidean", description="Period against period, or with dynamic time warping."
    )
    band: float = Field(0.1, ge=0, le=1, description="How far dtw may warp, as a share of the length.")
    overlap: float = Field(0, ge=0, lt=1, description="The share of its length that a match may overlap another.")

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        if self.query and (self.like or self.start or self.length):
            raise OptionError("query", "this is the shape itself, so leave out like, start and length.")
        if len(self.query) == 1:
            raise OptionError("query", "a shape needs at least two values.")
        if self.like and len(self.like) != len(self.series):
            raise OptionError("like", f"give a value for each series column: there are {len(self.series)}.")
        if self.start and not self.length:
            raise OptionError("length", "say how many periods from start to look for.")
        if self.start and self.series and not self.like:
            raise OptionError("like", "name the series to cut the stretch from.")
        if self.like and self.length and not self.start:
            raise OptionError("start", "say where in that series the stretch begins.")
        if not (self.series or self.query or self.length):
            raise OptionError("series", "name the series to compare, or give a query, or a start and length.")
        return self


def similar(job: Job, options: Similar) -> Result:
    """Find the most similar series, the stretches that match a shape, or repeated motifs.

    With series alone: each series' nearest others. With like: those of one series. With query, or
    with start and length: the stretches of that shape. With length alone: the closest pairs of stretches.
    """
    from warehouse.mining.series import matches
    from warehouse.mining.series.timeline import read_timeline

    whole = not (options.query or options.length)
    timeline = read_timeline(job, options, aligned=whole)
    if whole:
        found = matches.whole_series(timeline, options)
    elif options.query or options.start:
        found = matches.stretches(timeline, options)
    else:
        found = matches.motifs(timeline, options)
    return Result(timeline.rows("matches", found), notes=timeline.notes)
