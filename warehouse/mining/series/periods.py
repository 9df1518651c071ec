"""The `periods` method."""

from warehouse.mining.method import Job, Result
from warehouse.mining.series.options import Periods


def periods(job: Job, options: Periods) -> Result:
    """Find the cycles in time series by spectral analysis, strongest first.

    Side result: spectrum (the whole periodogram).
    """
    import numpy as np

    from warehouse.mining.series import spectrum
    from warehouse.mining.series.timeline import concatenate_results, read_timeline

    timeline = read_timeline(job, options)
    found, spectra = [], []
    for numbers, positions in timeline.equal_length_batches():
        matrix = timeline.values[positions].reshape(len(numbers), -1)
        if matrix.shape[1] < spectrum.MIN_LENGTH:
            continue
        power = spectrum.periodogram(matrix)
        rows, peaks = spectrum.peaks(matrix, power, options.significance, options.top)
        found.append({"series": numbers[rows], **peaks})
        lengths = matrix.shape[1] / np.arange(1, power.shape[1])
        series, period = numbers.repeat(len(lengths)), np.tile(lengths, len(numbers))
        spectra.append({"series": series, "period": period, "power": power[:, 1:].ravel()})

    notes = timeline.notes
    if short := (timeline.lengths < spectrum.MIN_LENGTH).sum():
        notes.append(f"Left out {short:,} series of under {spectrum.MIN_LENGTH} periods.")
    if found and not any(len(each["period"]) for each in found):
        notes.append("No cycle stands out from the noise. Raise significance to see the weaker peaks.")
    peak_columns = concatenate_results(found, {"series": int, **dict.fromkeys(spectrum.PEAK_COLUMNS, float)})
    peak_columns["is_harmonic"] = ~np.isnan(peak_columns["harmonic_of"])
    spectrum_columns = concatenate_results(spectra, {"series": int, "period": float, "power": float})
    sides = {"spectrum": timeline.to_query("spectrum", spectrum_columns)}
    return Result(timeline.to_query("peaks", peak_columns), sides, notes=notes)
