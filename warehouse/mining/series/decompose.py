"""The `decompose` method."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from warehouse.engine.extras import extra
from warehouse.engine.render import Sql
from warehouse.errors import DataError, OptionError
from warehouse.mining.method import Job, Result
from warehouse.mining.series.clock import SEASONS
from warehouse.mining.series.options import Seasonality, SeriesOptions
from warehouse.project.declaration import Several

if TYPE_CHECKING:
    from warehouse.mining.series.timeline import Timeline


class Decompose(SeriesOptions):
    season: Several[Annotated[int, Field(ge=2)]] = Field(
        [], description="The season's length in periods, or several. By default, those usual for the grain."
    )
    algorithm: Literal["stl", "moving-average"] = Field(
        "stl", description="STL lets a season change slowly. The classical moving-average method does not."
    )
    seasonality: Seasonality = "additive"
    robust: bool = Field(True, description="Whether to keep outliers from bending the trend and season.")
    window: int | None = Field(
        None, ge=1, description="The periods in the trailing moving average. By default, the shortest season."
    )
    min_score: float = Field(4, gt=0, description="How many robust standard deviations make a residual an anomaly.")


def decompose(job: Job, options: Decompose) -> Result:
    """Split time series into trend, seasons and residual, and flag anomalies.

    Side results: strength (a row per series), anomalies.
    """
    from warehouse.mining.series.timeline import read_timeline

    with extra("analytics"):
        from warehouse.mining.series.components import components

    timeline = read_timeline(job, options)
    seasons = _seasons(timeline, options)
    points, strength = components(timeline, seasons, options)
    return Result(
        timeline.rows("components", points),
        sides={
            "strength": timeline.rows("strength", strength),
            "anomalies": timeline.rows("anomalies", points, Sql("computed.is_anomaly")),
        },
        notes=timeline.notes,
    )


def _seasons(timeline: "Timeline", options: Decompose) -> list[int]:
    seasons, longest = sorted(set(options.season)), timeline.lengths.max(initial=0)
    if not seasons:
        if timeline.clock.grain not in SEASONS:
            raise OptionError("season", "these times have no usual season. The periods method can find one.")
        shortest, *longer = SEASONS[timeline.clock.grain]
        seasons = [shortest, *(season for season in longer if 3 * season <= longest)]
        timeline.notes.append(f"Seasons: {', '.join(map(str, seasons))}.")
    if 0 < longest < 2 * seasons[-1]:
        raise DataError(
            f"A season of {seasons[-1]} needs {2 * seasons[-1]:,} periods, and the longest series has "
            f"{longest:,}. Set a shorter season, or a finer grain."
        )
    for season in seasons:
        if short := (timeline.lengths < 2 * season).sum():
            timeline.notes.append(f"{short:,} series had under two cycles of season {season}: it is NULL there.")
    return seasons
