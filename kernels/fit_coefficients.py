#!/usr/bin/env python3
"""Print the polynomial coefficients in Math.cpp and Trigonometry.cpp, with their errors.

The lowest power comes first. Needs NumPy and mpmath.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from mpmath import mp
from numpy.typing import NDArray

Vector = NDArray[np.float64]
SAMPLES = 4000
ROUNDS = 400


def fit(
    name: str,
    function: Callable[[float], float],
    interval: tuple[float, float],
    degrees: tuple[int, int],
) -> None:
    """Approximate `function` by P / Q with Q(0) = 1, reweighting towards the largest errors."""
    low, high = interval
    x = low + (high - low) * (1 - np.cos(np.pi * (np.arange(SAMPLES) + 0.5) / SAMPLES)) / 2
    y: Vector = np.array([function(value) for value in x])
    above = x[:, None] ** np.arange(degrees[0] + 1)
    below = x[:, None] ** np.arange(1, degrees[1] + 1)
    system = np.hstack([above / y[:, None], -below])
    scales = np.abs(system).max(axis=0)
    weights, denominator = np.ones(SAMPLES), np.ones(SAMPLES)
    for _ in range(ROUNDS):
        rows = np.sqrt(weights) / denominator
        solution = np.linalg.lstsq(system / scales * rows[:, None], rows, rcond=None)[0] / scales
        p, q = np.split(solution, [degrees[0] + 1])
        denominator = 1 + below @ q
        error = np.abs(above @ p / denominator / y - 1)
        weights = weights * (error + 1e-15)
        weights /= weights.mean()
    print(f"{name}: error {error.max():.1e}")
    for coefficients in (p, [1, *q]) if len(q) else (p,):
        print("  {" + ", ".join(f"{value:.9g}" for value in coefficients) + "}")


def interpolate(
    name: str, function: Callable[[Any], Any], interval: tuple[Any, Any], terms: dict[str, int]
) -> None:
    """At Chebyshev's points, with more digits than float64. `terms` has a count for each type."""
    for dtype, count in terms.items():
        coefficients, error = mp.chebyfit(function, interval, count, error=True)
        print(f"{name} in {dtype}: absolute error {float(error):.1e}")
        rounded = np.array(coefficients[::-1], float).astype(dtype)
        print("  {" + ", ".join(map(str, rounded)) + "}")


def past_linear(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """(f(x) - x) / x^3, as a function of x squared."""
    return lambda square: (function(mp.sqrt(square)) / mp.sqrt(square) - 1) / square


def odd(function: Callable[[float], float]) -> Callable[[float], float]:
    """f(x) / x, as a function of x squared."""
    return lambda square: function(math.sqrt(square)) / math.sqrt(square)


def scaled_erfc(t: float) -> float:
    """erfc(x) exp(x^2) / t, as a function of t = 1 / (1 + x / 2)."""
    x = 2 / t - 2
    return math.erfc(x) * math.exp(x * x) / t


def main() -> None:
    half = math.log(2) / 2
    fit("(exp(r) - 1 - r) / r^2", lambda r: (math.expm1(r) - r) / r**2, (-half, half), (4, 0))
    fit("(2^f - 1) / f", lambda f: math.expm1(f * math.log(2)) / f, (-0.5, 0.5), (4, 0))
    fit("(log(1 + f) - f) / f^2", lambda f: (math.log1p(f) - f) / f**2, (-0.293, 0.415), (8, 0))
    fit("tanh", odd(math.tanh), (0, 9.1**2), (4, 4))
    fit("erf", odd(math.erf), (0, 3.95**2), (5, 5))
    fit("erfc", scaled_erfc, (1 / 6.1, 1), (8, 0))

    mp.dps = 80
    # Each quotient is 0 / 0 at zero.
    tiny, quarter = mp.mpf(10) ** -20, 0.79**2
    interpolate("exp", lambda r: (mp.expm1(r) - r) / r**2, (-half, half + 1e-9), {"f8": 11})
    interpolate("log", past_linear(mp.atanh), (tiny, 0.1716**2), {"f8": 7})
    interpolate("sin", past_linear(mp.sin), (tiny, quarter), {"f4": 3, "f8": 6})
    interpolate("cos", lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, (tiny, quarter), {"f4": 4, "f8": 7})
    interpolate("asin", past_linear(mp.asin), (tiny, 0.25), {"f4": 5, "f8": 12})
    interpolate("atan", past_linear(mp.atan), (tiny, 1), {"f4": 9, "f8": 20})


if __name__ == "__main__":
    main()
