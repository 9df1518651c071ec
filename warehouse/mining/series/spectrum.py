"""The periodogram, and a significance test for its peaks.

Series have shape (n_series, n_periods), and periodograms (n_series, n_periods // 2 + 1).
Column k of a periodogram is the frequency of k cycles in the whole series.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import betaln

from warehouse.engine.arrays import Floats, Integers

PEAK_COLUMNS = ("period", "power", "share", "p_value", "period_low", "period_high", "harmonic_of")
MIN_LENGTH = 8
MIN_NEIGHBOURS, MAX_NEIGHBOURS = 4, 24  # frequencies on each side of a peak from which its noise level is estimated
MAX_HARMONIC = 12
CHUNK_SIZE = 2048  # peaks tested at once


def periodogram(matrix: Floats) -> Floats:
    """The variance at each frequency, after linear detrending.

    `scipy.signal.periodogram` gives the same, but importing it takes 0.6 s: as long as all the rest of a command.
    """
    count = matrix.shape[1]
    time, centered = np.arange(count) - (count - 1) / 2, matrix - matrix.mean(axis=1, keepdims=True)
    slopes = (time * centered).sum(axis=1, keepdims=True) / (time**2).sum()
    coefficients = np.fft.rfft(centered - slopes * time)
    power: Floats = (coefficients.real**2 + coefficients.imag**2) * (2 / count**2)
    if count % 2 == 0:
        power[:, -1] /= 2
    return power


def peaks(matrix: Floats, power: Floats, significance: float, top: int) -> tuple[Integers, dict[str, Floats]]:
    """The strongest significant peaks of at least two cycles: each one's row in `matrix`, and PEAK_COLUMNS."""
    count, last = matrix.shape[1], power.shape[1] - 1
    tolerance = (1e-13 * np.abs(matrix).max(axis=1)) ** 2
    padded = np.pad(power, ((0, 0), (0, 2 * MAX_NEIGHBOURS)))
    rises = power[:, 2:] > np.maximum(power[:, 1:-1], tolerance[:, None])
    rows, cycles = np.nonzero(rises & (power[:, 2:] >= padded[:, 3 : last + 2]))
    cycles = cycles + 2
    raw_p_values = np.empty(len(cycles))
    for part in (slice(start, start + CHUNK_SIZE) for start in range(0, len(cycles), CHUNK_SIZE)):
        raw_p_values[part] = _raw_p_values(padded, last, rows[part], cycles[part], tolerance)
    p_values = np.minimum(raw_p_values * (last - 1), 1)  # Bonferroni correction for the number of frequencies

    chosen = np.flatnonzero(p_values <= significance)
    chosen = chosen[np.lexsort((-power[rows[chosen], cycles[chosen]], rows[chosen]))]
    rows, cycles, p_values = rows[chosen], cycles[chosen], p_values[chosen]
    fundamentals, shown = np.full(len(rows), np.nan), np.ones(len(rows), bool)
    firsts, sizes = np.unique(rows, return_index=True, return_counts=True)[1:]
    for first, size in zip(firsts[sizes > 1], sizes[sizes > 1], strict=True):
        fundamentals[first : first + min(size, top)] = _fundamentals(
            padded[rows[first]], cycles[first : first + size], top
        )
        shown[first + top : first + size] = False
    columns = {
        "period": count / cycles,
        "power": power[rows, cycles],
        "share": power[rows, cycles] / power.sum(axis=1)[rows],
        "p_value": p_values,
        "period_low": count / (cycles + 0.5),
        "period_high": count / (cycles - 0.5),
        "harmonic_of": count / fundamentals,
    }
    return rows[shown], {name: column[shown] for name, column in columns.items()}


def _raw_p_values(power: Floats, last: int, rows: Integers, cycles: Integers, tolerance: Floats) -> Floats:
    """The probability that noise exceeds the median of the neighbouring frequencies by as much as each peak does.

    The periodogram of noise is exponentially distributed, so this has a closed form. Comparing with neighbours, not
    the whole spectrum, keeps the low frequencies of a random walk from being reported as cycles.
    """
    half_width = np.clip(cycles - 1, MIN_NEIGHBOURS, MAX_NEIGHBOURS)
    low = np.maximum(np.minimum(cycles - half_width, last - 2 * half_width), 1)
    n_neighbours = np.minimum(low + 2 * half_width, last) - low
    neighbours = sliding_window_view(power, 2 * MAX_NEIGHBOURS + 1, axis=1)[rows, low]
    narrow = np.flatnonzero(n_neighbours < 2 * MAX_NEIGHBOURS)
    neighbours[narrow] = np.where(
        np.arange(2 * MAX_NEIGHBOURS + 1) > n_neighbours[narrow, None], np.inf, neighbours[narrow]
    )
    each, rank = np.arange(len(cycles)), n_neighbours // 2 + 1
    neighbours[each, cycles - low] = np.inf
    neighbours.sort(axis=1)
    ratio = power[rows, cycles] / np.maximum(neighbours[each, rank - 1], tolerance[rows])
    above = n_neighbours - rank + 1
    raw_p_values: Floats = np.exp(betaln(above + ratio, rank) - betaln(above, rank))
    return raw_p_values


def _fundamentals(power: Floats, cycles: Integers, top: int) -> Floats:
    """For the first `top` peaks, the strongest peak of which each is a harmonic, or NaN.

    A much weaker peak cannot be the fundamental, so a strong daily cycle is not a harmonic of a weekly one.
    """
    left, amplitude, right = (np.sqrt(power[cycles + shift]) for shift in (-1, 0, 1))
    frequency = cycles + (right - left) / (amplitude + np.maximum(left, right))  # interpolated between frequencies
    fundamentals = np.full(min(top, len(cycles)), np.nan)
    for index in range(len(fundamentals)):
        multiple = np.rint(frequency[index] / frequency)
        fits = np.abs(frequency[index] - multiple * frequency) <= np.minimum(0.5 + 0.2 * multiple, frequency / 4)
        fits &= (multiple >= 2) & (multiple <= MAX_HARMONIC) & (2 * amplitude >= amplitude[index])
        if fits.any():
            fundamentals[index] = cycles[fits.argmax()]
    return fundamentals
