"""Kernels for exponential smoothing: the ETS state space models, and TSB for intermittent demand.

See Hyndman, Koehler, Ord and Snyder, "Forecasting with Exponential Smoothing" (2008), and Teunter, Syntetos and Babai,
"Intermittent demand: linking forecasting to inventory obsolescence" (2011).
"""

from typing import NamedTuple

import numpy as np

from warehouse.engine.arrays import Flags, Floats
from warehouse.engine.compiled import kernel

# An ETS model's parameters. BETA is a share of alpha and GAMMA of 1 - alpha, so that each has fixed bounds.
ALPHA, BETA, GAMMA, PHI, LEVEL, SLOPE = range(6)
N_PARAMETERS = 6
STARTING_ALPHAS = (0.02, 0.2, 0.5, 0.9)
MAX_ITERATIONS = 100
TOLERANCE = 1e-4  # the fit has converged when a step takes less than this share off the sum of squares
TSB_RATES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3)


class Form(NamedTuple):
    """Which of the ETS models. It has a season if it is given more than one seasonal index."""

    relative_errors: bool = False
    has_trend: bool = False
    is_damped: bool = False
    season_multiplies: bool = False


@kernel()
def fit_ets(
    matrix: Floats,
    indices: Floats,
    form: Form,
    rows: Flags,
    parameters: Floats,
    squares: Floats,
    converged: Flags,
    mean: Floats,
    variance: Floats,
) -> None:
    """Fits the form to the chosen rows by maximum likelihood, and forecasts them.

    `indices` (n_series, season) are the initial seasonal states, and `parameters` (n_series, 6) holds a first guess at
    the initial level and slope. Fills in `parameters` and the arrays after it.
    """
    season, errors = np.empty(indices.shape[1]), np.empty(matrix.shape[1])
    for row in range(len(matrix)):
        if not rows[row]:
            continue
        fitted = parameters[row]
        converged[row] = _minimize(matrix[row], indices[row], form, fitted)
        squares[row], level, slope, scale = _smooth(matrix[row], indices[row], form, fitted, season, errors)
        if not squares[row] < np.inf:  # a forecast was not above 0, so there are no relative errors
            squares[row] = np.inf
            continue
        error_variance = squares[row] / len(errors) / scale**2
        # The variance is exact for additive errors, and a first-order approximation for relative ones.
        damping, total_damping, carried, squared_levels = 1.0, 0.0, 0.0, 0.0
        for ahead in range(mean.shape[1]):
            damping *= fitted[PHI]
            total_damping += damping
            base, index = level + total_damping * slope, season[(len(errors) + ahead) % len(season)]
            mean[row, ahead] = base * index if form.season_multiplies else base + index
            variance[row, ahead] = error_variance * (1 + carried)
            if form.relative_errors:
                squared_levels += base**2
                past = squared_levels / (ahead + 1) * (index**2 if form.season_multiplies else 1.0)
                variance[row, ahead] = error_variance * (mean[row, ahead] ** 2 + carried * past)
            weight = fitted[ALPHA] * (1 + fitted[BETA] * total_damping)  # of one error in the forecasts after it
            if (ahead + 1) % len(season) == 0:
                weight += fitted[GAMMA] * (1 - fitted[ALPHA])
            carried += weight**2


@kernel()
def _smooth(
    series: Floats, indices: Floats, form: Form, parameters: Floats, season: Floats, errors: Floats
) -> tuple[float, float, float, float]:
    """Runs the model over a series, and leaves its one-step errors and last seasonal states in those arrays.

    Gives the errors' sum of squares, the last level and slope, and the errors' scale. Relative errors are scaled by the
    forecasts' geometric mean, so that least squares is maximum likelihood for them too.
    """
    alpha, phi, level, slope = parameters[ALPHA], parameters[PHI], parameters[LEVEL], parameters[SLOPE]
    beta, gamma = alpha * parameters[BETA], (1 - alpha) * parameters[GAMMA]
    for position in range(len(season)):
        season[position] = indices[position]
    position, log_product, product = 0, 0.0, 1.0
    for step in range(len(series)):
        slope *= phi
        level += slope
        index = season[position]
        expected = level * index if form.season_multiplies else level + index
        errors[step] = error = series[step] - expected
        season[position] += gamma * (error / level if form.season_multiplies else error)
        if form.season_multiplies:
            error *= 1 / index
        level += alpha * error
        slope += beta * error
        position = position + 1 if position + 1 < len(season) else 0
        if form.relative_errors:
            if not expected > 0:
                return np.inf, level, slope, 1.0
            errors[step] /= expected
            product *= expected
            if not 1e-100 < product < 1e100:  # one logarithm for many steps
                log_product, product = log_product + np.log(product), 1.0
    scale, total = np.exp((log_product + np.log(product)) / len(series)), 0.0
    for step in range(len(series)):
        errors[step] *= scale
        total += errors[step] ** 2
    return total, level, slope, scale


@kernel()
def _minimize(series: Floats, indices: Floats, form: Form, parameters: Floats) -> bool:
    """Levenberg-Marquardt within bounds, from the best of a few starts. Tells whether it converged."""
    lower, upper = np.empty(N_PARAMETERS), np.empty(N_PARAMETERS)  # equal for a parameter that the form lacks
    lower[ALPHA], upper[ALPHA] = 1e-4, 0.9999
    lower[BETA], upper[BETA] = 0.0, 1.0 if form.has_trend else 0.0
    lower[GAMMA], upper[GAMMA] = 0.0, 1.0 if len(indices) > 1 else 0.0
    lower[PHI], upper[PHI] = (0.8, 0.98) if form.is_damped else (1.0, 1.0)
    lower[LEVEL], upper[LEVEL] = -np.inf, np.inf
    lower[SLOPE], upper[SLOPE] = (-np.inf, np.inf) if form.has_trend else (0.0, 0.0)
    parameters[BETA], parameters[GAMMA], parameters[PHI] = 0.05 * upper[BETA], 0.05 * upper[GAMMA], upper[PHI]

    season, errors, trial = np.empty(len(indices)), np.empty(len(series)), parameters.copy()
    least = np.inf
    for alpha in STARTING_ALPHAS:
        trial[ALPHA] = alpha
        total = _smooth(series, indices, form, trial, season, errors)[0]
        if total < least:
            least, parameters[ALPHA] = total, alpha
    if least == np.inf:
        return False

    # The Jacobian has the errors themselves as its last row, so that one product gives the gradient too.
    jacobian, products = np.zeros((N_PARAMETERS + 1, len(series))), np.zeros((N_PARAMETERS + 1, N_PARAMETERS + 1))
    damping = 1e-2
    for _ in range(MAX_ITERATIONS):
        _smooth(series, indices, form, parameters, season, jacobian[-1])
        for each in range(N_PARAMETERS):
            if lower[each] < upper[each]:
                value = parameters[each]
                parameters[each] += 1e-6
                _smooth(series, indices, form, parameters, season, jacobian[each])
                parameters[each] = value
                for step in range(len(series)):
                    jacobian[each, step] = (jacobian[each, step] - jacobian[-1, step]) * 1e6
        _gram(jacobian, products)
        while True:
            _bounded_step(products, damping, parameters, lower, upper, trial)
            total = _smooth(series, indices, form, trial, season, errors)[0]
            if total < least:
                break
            damping *= 8
            if damping > 1e6:  # no step helps
                return True
        for each in range(N_PARAMETERS):
            parameters[each] = trial[each]
        if least - total < TOLERANCE * least or total < 1e-20:
            return True
        least, damping = total, damping / 4
    return False


@kernel(fastmath={"reassoc"})
def _gram(rows: Floats, products: Floats) -> None:
    for one in range(len(rows)):
        for other in range(one + 1):
            total = 0.0
            for step in range(rows.shape[1]):
                total += rows[one, step] * rows[other, step]
            products[one, other] = products[other, one] = total


@kernel()
def _bounded_step(products: Floats, damping: float, start: Floats, lower: Floats, upper: Floats, end: Floats) -> None:
    """Solves the damped normal equations within the bounds, by projected Gauss-Seidel."""
    for each in range(N_PARAMETERS):
        end[each] = start[each]
    for _ in range(12):
        for each in range(N_PARAMETERS):
            if products[each, each] > 0:
                gradient = products[each, -1]
                for other in range(N_PARAMETERS):
                    if other != each:
                        gradient += products[each, other] * (end[other] - start[other])
                moved = start[each] - gradient / (products[each, each] * (1 + damping))
                end[each] = min(max(moved, lower[each]), upper[each])


@kernel()
def fit_tsb(matrix: Floats, weights: Floats, rate: Floats, variance: Floats) -> None:
    """Smooths the chance of a demand and its size apart, at the pair of rates with the least squared error.

    `weights`, shaped like `matrix`, are seasonal factors. Fills in each row's demand per period and error variance.
    """
    for row in range(len(matrix)):
        series, weight = matrix[row], weights[row]
        demands, total = 0, 0.0
        for value in series:
            demands, total = demands + (value != 0), total + value
        variance[row] = np.inf
        for chance_rate in TSB_RATES:
            for size_rate in TSB_RATES:
                chance, size, squares = demands / len(series), total / max(demands, 1), 0.0
                for step in range(len(series)):
                    squares += (series[step] - chance * size * weight[step]) ** 2
                    chance += chance_rate * ((series[step] != 0) - chance)
                    if series[step] != 0:
                        size += size_rate * (series[step] - size)
                if squares / len(series) < variance[row]:
                    rate[row], variance[row] = chance * size, squares / len(series)


@kernel()
def innovations(matrix: Floats, alpha: float) -> Floats:
    """Each row's one-step errors under simple exponential smoothing from a level of 0."""
    errors = np.empty(matrix.shape)
    for row in range(len(matrix)):
        level = 0.0
        for step in range(matrix.shape[1]):
            errors[row, step] = matrix[row, step] - level
            level += alpha * errors[row, step]
    return errors
