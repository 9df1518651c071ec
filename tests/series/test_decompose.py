import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.seasonal import MSTL

from warehouse.errors import DataError, OptionError


def wave(count, period):
    return np.sin(2 * np.pi * np.arange(count) / period)


def noise(*shape):
    return np.random.default_rng(1).normal(size=shape)


def test_planted_parts_are_recovered_as_mstl_recovers_them(mine):
    trend, daily, weekly = np.linspace(0, 9, 1008), 5 * wave(1008, 24), 3 * wave(1008, 168)
    series = trend + daily + weekly + 0.3 * noise(1008)
    found = mine("decompose", series, season=[168, 24], robust=False)
    peer = MSTL(series, periods=[24, 168], stl_kwargs={"seasonal_deg": 0}).fit()
    for column, planted in (("trend", trend), ("seasonal_24", daily), ("seasonal_168", weekly)):
        assert np.std(found[column] - planted) < 0.2
    assert found["residual"] == pytest.approx(peer.resid, abs=0.1)
    assert found["trend"] + found["seasonal"] + found["residual"] == pytest.approx(series)


def test_moving_averages(mine):
    series = noise(40).cumsum()
    found = mine("decompose", series, season=5, algorithm="moving-average", window=3)
    assert found["trend"][2:-2] == pytest.approx(np.convolve(series, np.ones(5) / 5, "valid"))
    assert found["seasonal"][:-5] == pytest.approx(found["seasonal"][5:])
    np.testing.assert_allclose(found["moving_average"], pd.Series(series).rolling(3).mean())


def test_multiplicative_parts_multiply(mine, airline):
    found = mine("decompose", airline, season=12, seasonality="multiplicative")
    assert found["trend"] * found["seasonal"] * found["residual"] == pytest.approx(airline)
    assert found["seasonal"][:12].argmax() in (6, 7)
    with pytest.raises(OptionError, match='above 0, unlike that at 0 in series "0"'):
        mine("decompose", airline - 112, season=12, seasonality="multiplicative")


def test_seasonal_series_are_told_from_the_others(mine):
    white = noise(120)
    series = [3 * wave(120, 12) + white, white, white + np.arange(120), white.cumsum(), np.full(120, 0.1)]
    found = mine("decompose", *series, season=12, result="strength")
    assert found["is_seasonal"].tolist() == [True, False, False, False, False]
    assert (found["seasonal_strength"] > 0.64).tolist() == [True, False, False, False, False]
    assert (found["trend_strength"] > 0.64).tolist() == [False, False, True, True, False]


def test_planted_anomalies_are_the_only_ones(mine):
    series, sparse = 10 * wave(210, 7) + noise(210), np.zeros(210)
    series[[30, 100]] += [1e6, -12]
    sparse[50] = 1
    found = mine("decompose", series, np.full(210, 0.1), sparse, season=7, result="anomalies")
    assert list(zip(found["s"], found["time"], np.sign(found["score"]), strict=True)) == [
        (0, 30, 1),
        (0, 100, -1),
        (2, 50, 1),
    ]


def test_a_spike_in_a_series_with_no_noise_is_the_only_anomaly(mine):
    series = 100.0 + np.arange(140) % 7
    series[60] += 50
    found = mine("decompose", series, season=7)
    assert np.flatnonzero(found["is_anomaly"]).tolist() == [60]
    assert found["residual"][60] == pytest.approx(50)


def test_short_series_are_null_unless_all_are_short(mine):
    found = mine("decompose", noise(24), noise(5), season=12)
    assert np.isnan(found["seasonal"]).tolist() == [False] * 24 + [True] * 5
    with pytest.raises(DataError, match="needs 24 periods"):
        mine("decompose", noise(23), season=12)


def test_weekly_co2_with_its_gaps(cli, datasets):
    file = datasets / "timeseries/co2_weekly.csv"
    rows = cli(
        "mine",
        "decompose",
        file,
        "--time",
        "date",
        "--value",
        "co2",
        "--missing",
        "interpolate",
        "--format",
        "json",
    ).json()
    assert (rows[0]["time"], sum(row["is_filled"] for row in rows)) == ("1958-03-29", 59)
    assert np.std([row["residual"] for row in rows]) < 0.5
