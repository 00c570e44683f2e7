"""The small calculations on NumPy arrays. They stand apart for the reason that `calculations.py` gives."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def spreads(table: Floats) -> Floats:
    """The standard deviation of each column. It is exactly 0 for a constant one, whatever the rounding."""
    return np.where(np.ptp(table, axis=0) > 0, np.std(table, axis=0), 0.0)


def ratios_or_zero(numerators: Floats, denominators: Floats) -> Floats:
    """Divide two arrays, and give 0 wherever the denominator is 0."""
    ratios = np.zeros(numerators.shape)
    np.divide(numerators, denominators, out=ratios, where=denominators != 0)
    return ratios


def columns_of_smallest(table: Floats, count: int) -> NDArray[np.intp]:
    """For each row, the columns of its `count` smallest values. Equal values keep their order."""
    return np.argsort(table, axis=1, kind="stable")[:, :count]
