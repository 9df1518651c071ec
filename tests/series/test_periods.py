import numpy as np
import pytest
from scipy.signal import periodogram


@pytest.mark.parametrize(
    ("file", "value", "period"),
    [("airline-passengers", "Passengers", 12), ("monthly-sunspots", "Sunspots", 134.3)],
)
def test_reference_periods(cli, datasets, file, value, period):
    path = datasets / f"timeseries/{file}.csv"
    rows = cli("mine", "periods", path, "--time", "Month", "--value", value, "--format", "json").json()
    assert rows[0]["period"] == pytest.approx(period, abs=0.05)


@pytest.mark.parametrize("count", [100, 101])
def test_the_spectrum_is_scipys(mine, count):
    series = np.random.default_rng(0).normal(size=count).cumsum()
    frequency, power = periodogram(series, detrend="linear", scaling="spectrum")
    found = mine("periods", series, result="spectrum")
    assert found["period"] == pytest.approx(1 / frequency[1:])
    assert found["power"] == pytest.approx(power[1:])


def test_noise_shows_periods_no_more_often_than_significance_allows(mine):
    noise = np.random.default_rng(0).normal(size=(500, 200))
    assert len(mine("periods", noise[0])["s"]) == 0
    assert 25 < len(set(mine("periods", *noise, significance=0.1)["s"])) < 70
    assert len(set(mine("periods", *noise.cumsum(axis=1))["s"])) < 50


def test_lines_and_constants_have_no_period(mine):
    assert len(mine("periods", np.full(100, 0.1), 1e6 + 0.3 * np.arange(100), np.zeros(100), [1, 2])["s"]) == 0


@pytest.mark.parametrize("count", [700, 731, 1000])
def test_planted_periods_are_found_and_harmonics_marked(mine, count):
    time = np.arange(count)
    saturdays, slow = 8.0 * (time % 7 == 5), 4 * np.sin(2 * np.pi * time / 30.4)
    found = mine("periods", saturdays + slow + 0.05 * time + np.random.default_rng(0).normal(size=count))
    assert found["power"].tolist() == sorted(found["power"], reverse=True)
    assert found["period"][~found["is_harmonic"]] == pytest.approx([30.4, 7], rel=0.02)
    assert sorted(found["period"][found["is_harmonic"]]) == pytest.approx([7 / 3, 7 / 2], rel=0.01)
    assert found["harmonic_of"][found["is_harmonic"]] == pytest.approx([7, 7], rel=0.01)


def test_the_airline_has_one_cycle_and_its_harmonics(mine, airline):
    assert mine("periods", airline)["harmonic_of"][1:].tolist() == [12] * 4


def test_series_of_mixed_lengths_keep_their_order_and_their_own_cycles(mine):
    cycles = [(120, 6), (60, 5), (120, 8), (60, 4), (90, 9)]
    noise = np.random.default_rng(0).normal(0, 0.05, 120)
    found = mine("periods", *(np.sin(2 * np.pi * np.arange(n) / period) + noise[:n] for n, period in cycles), top=1)
    assert list(zip(found["s"], found["period"], strict=True)) == list(enumerate(period for _, period in cycles))
