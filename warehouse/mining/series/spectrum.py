"""The periodogram, and which of its peaks are more than noise. Index k is k cycles in the whole series."""

import numpy as np
from scipy.special import betaln

from warehouse.mining.series.timeline import Floats, Integers

COLUMNS = ("period", "power", "share", "p_value", "period_low", "period_high", "harmonic_of")
SHORTEST = 8
NARROWEST, WIDEST = 4, 24  # how many frequencies on each side show the noise around a peak
HIGHEST_HARMONIC = 12
CHUNK = 4096


def periodogram(series: Floats) -> Floats:
    """The variance at each frequency, once a straight line is removed."""
    count = len(series)
    time, centered = np.arange(count) - (count - 1) / 2, series - series.mean()
    waves = np.fft.rfft(centered - time * ((time * centered).sum() / (count * (count**2 - 1.0) / 12)))
    power: Floats = (waves.real**2 + waves.imag**2) * (2 / count**2)
    if count % 2 == 0:
        power[-1] /= 2
    return power


def peaks(series: Floats, power: Floats, significance: float, top: int) -> dict[str, Floats]:
    """The strongest significant peaks that repeat at least twice."""
    rounding = (1e-13 * np.abs(series).max()) ** 2
    padded = np.append(power, 0)
    cycles = 2 + np.flatnonzero((power[2:] > np.maximum(power[1:-1], rounding)) & (power[2:] >= padded[3:]))
    chances = np.empty(len(cycles))
    for start in range(0, len(cycles), CHUNK):
        chances[start : start + CHUNK] = _chances(power, cycles[start : start + CHUNK], rounding)
    p_values = np.minimum(chances * (len(power) - 2), 1)  # any of the frequencies might have done it
    chosen = np.flatnonzero(p_values <= significance)
    chosen = chosen[np.argsort(-power[cycles[chosen]], kind="stable")]
    cycles, count = cycles[chosen], len(series)
    shown = cycles[:top]
    return {
        "period": count / shown,
        "power": power[shown],
        "share": power[shown] / power.sum(),
        "p_value": p_values[chosen[:top]],
        "period_low": count / (shown + 0.5),
        "period_high": count / (shown - 0.5),
        "harmonic_of": count / _fundamentals(padded, cycles, top),
    }


def _chances(power: Floats, cycles: Integers, rounding: float) -> Floats:
    """The chance that noise stands as high above the median of the frequencies around it.

    The powers of noise are exponential, so this has a closed form. Judging by neighbours, and not by
    the whole spectrum, keeps the slow swings of a drifting series from passing as cycles.
    """
    last = len(power) - 1
    reach = np.clip(cycles - 1, NARROWEST, WIDEST)
    low = np.maximum(np.minimum(cycles - reach, last - 2 * reach), 1)
    others = np.minimum(low + 2 * reach, last) - low
    slots = np.arange(2 * WIDEST + 1)
    around = power.take(low[:, None] + slots, mode="clip")
    around[slots > others[:, None]] = np.inf
    rows, rank = np.arange(len(cycles)), others // 2 + 1
    around[rows, cycles - low] = np.inf
    around.sort(axis=1)
    ratio = power[cycles] / np.maximum(around[rows, rank - 1], rounding)
    above = others - rank + 1
    chances: Floats = np.exp(betaln(above + ratio, rank) - betaln(above, rank))
    return chances


def _fundamentals(power: Floats, cycles: Integers, top: int) -> Floats:
    """For the first `top` peaks, the strongest peak of which each is a harmonic, or NaN.

    A much weaker peak does not count: the daily cycle is no mere overtone of the weekly one.
    """
    if not len(cycles):
        return np.empty(0)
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
