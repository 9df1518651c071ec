"""The `periods` method."""

from pydantic import Field

from warehouse.mining.method import Job, Result
from warehouse.mining.series.options import SeriesOptions


class Periods(SeriesOptions):
    significance: float = Field(
        0.01, gt=0, le=1, description="The chance that a series of pure noise shows any period. 1 shows all."
    )
    top: int = Field(10, ge=1, le=1_000_000, description="The most periods to give for a series.")


def periods(job: Job, options: Periods) -> Result:
    """Find the cycles in time series by spectral analysis, strongest first.

    Side result: spectrum (the whole periodogram).
    """
    import numpy as np

    from warehouse.mining.series import spectrum
    from warehouse.mining.series.timeline import read_timeline, stacked

    timeline = read_timeline(job, options)
    found, spectra = [], []
    for numbers, span in timeline.batches():
        matrix = timeline.values[span].reshape(len(numbers), -1)
        if matrix.shape[1] < spectrum.SHORTEST:
            continue
        power = spectrum.periodogram(matrix)
        rows, peaks = spectrum.peaks(matrix, power, options.significance, options.top)
        found.append({"series": numbers[rows], **peaks})
        lengths = matrix.shape[1] / np.arange(1, power.shape[1])
        spectra.append(
            {
                "series": numbers.repeat(len(lengths)),
                "period": np.tile(lengths, len(numbers)),
                "power": power[:, 1:].ravel(),
            }
        )

    notes = timeline.notes
    if short := (timeline.lengths < spectrum.SHORTEST).sum():
        notes.append(f"Left out {short:,} series of under {spectrum.SHORTEST} periods.")
    if found and not any(len(each["period"]) for each in found):
        notes.append("No cycle stands out from the noise. Raise significance to see the weaker peaks.")
    peak_columns = stacked(found, {"series": int, **dict.fromkeys(spectrum.COLUMNS, float)})
    peak_columns["is_harmonic"] = ~np.isnan(peak_columns["harmonic_of"])
    whole = stacked(spectra, {"series": int, "period": float, "power": float})
    return Result(timeline.rows("peaks", peak_columns), {"spectrum": timeline.rows("spectrum", whole)}, notes=notes)
