"""Linear filters on grey-level images."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray


def correlate(image: ArrayLike, filters: Sequence[NDArray[np.float64]]) -> NDArray[np.float64]:
    """For each window that fits in the image, its response to each filter, along the last axis."""
    windows = sliding_window_view(np.asarray(image, dtype=float), filters[0].shape)
    return np.tensordot(windows, np.array(filters), axes=([2, 3], [1, 2]))
