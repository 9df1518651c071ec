"""The periodogram, and which of its peaks are more than noise.

Matrices have a row per series. Column k of a periodogram is for k cycles in the whole series.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import betaln

from warehouse.mining.series.timeline import Floats, Integers

COLUMNS = ("period", "power", "share", "p_value", "period_low", "period_high", "harmonic_of")
SHORTEST = 8
NARROWEST, WIDEST = 4, 24  # how many frequencies on each side show the noise around a peak
HIGHEST_HARMONIC = 12
CHUNK = 2048


def periodogram(matrix: Floats) -> Floats:
    """The variance at each frequency, once a straight line is removed."""
    count = matrix.shape[1]
    time, centered = np.arange(count) - (count - 1) / 2, matrix - matrix.mean(axis=1, keepdims=True)
    slopes = (time * centered).sum(axis=1, keepdims=True) / (time**2).sum()
    waves = np.fft.rfft(centered - slopes * time)
    power: Floats = (waves.real**2 + waves.imag**2) * (2 / count**2)
    if count % 2 == 0:
        power[:, -1] /= 2
    return power


def peaks(matrix: Floats, power: Floats, significance: float, top: int) -> tuple[Integers, dict[str, Floats]]:
    """The strongest significant peaks that repeat at least twice: their rows, and their columns."""
    count, last = matrix.shape[1], power.shape[1] - 1
    rounding = (1e-13 * np.abs(matrix).max(axis=1)) ** 2
    padded = np.pad(power, ((0, 0), (0, 2 * WIDEST)))
    rises = power[:, 2:] > np.maximum(power[:, 1:-1], rounding[:, None])
    rows, cycles = np.nonzero(rises & (power[:, 2:] >= padded[:, 3 : last + 2]))
    cycles = cycles + 2
    chances = np.empty(len(cycles))
    for part in (slice(start, start + CHUNK) for start in range(0, len(cycles), CHUNK)):
        chances[part] = _chances(padded, last, rows[part], cycles[part], rounding)
    p_values = np.minimum(chances * (last - 1), 1)  # any of the frequencies might have done it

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


def _chances(power: Floats, last: int, rows: Integers, cycles: Integers, rounding: Floats) -> Floats:
    """The chance that noise stands as high above the median of the frequencies around it.

    The powers of noise are exponential, so this has a closed form. Judging by neighbours, and not by
    the whole spectrum, keeps the slow swings of a drifting series from passing as cycles.
    """
    reach = np.clip(cycles - 1, NARROWEST, WIDEST)
    low = np.maximum(np.minimum(cycles - reach, last - 2 * reach), 1)
    others = np.minimum(low + 2 * reach, last) - low
    around = sliding_window_view(power, 2 * WIDEST + 1, axis=1)[rows, low]
    narrow = np.flatnonzero(others < 2 * WIDEST)
    around[narrow] = np.where(np.arange(2 * WIDEST + 1) > others[narrow, None], np.inf, around[narrow])
    each, rank = np.arange(len(cycles)), others // 2 + 1
    around[each, cycles - low] = np.inf
    around.sort(axis=1)
    ratio = power[rows, cycles] / np.maximum(around[each, rank - 1], rounding[rows])
    above = others - rank + 1
    chances: Floats = np.exp(betaln(above + ratio, rank) - betaln(above, rank))
    return chances


def _fundamentals(power: Floats, cycles: Integers, top: int) -> Floats:
    """For the first `top` peaks, the strongest peak of which each is a harmonic, or NaN.

    A much weaker peak does not count: the daily cycle is no mere overtone of the weekly one.
    """
    left, own, right = (np.sqrt(power[cycles + shift]) for shift in (-1, 0, 1))
    exact = cycles + (right - left) / (own + np.maximum(left, right))
    fundamentals = np.full(min(top, len(cycles)), np.nan)
    for index in range(len(fundamentals)):
        multiple = np.rint(exact[index] / exact)
        fits = np.abs(exact[index] - multiple * exact) <= np.minimum(0.5 + 0.2 * multiple, exact / 4)
        fits &= (multiple >= 2) & (multiple <= HIGHEST_HARMONIC) & (2 * own >= own[index])
        if fits.any():
            fundamentals[index] = cycles[fits.argmax()]
    return fundamentals
