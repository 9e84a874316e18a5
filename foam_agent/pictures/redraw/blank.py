"""Telling a picture from an empty background."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_LEAST_INK = 0.002


def is_blank(pixels: NDArray[Any], margin: float = 0.0) -> bool:
    """`margin` is the share of each side to ignore, where a title or a colour bar may be all there is."""
    rows, columns = (round(margin * size) for size in pixels.shape[:2])
    inner = pixels[rows : len(pixels) - rows, columns : pixels.shape[1] - columns, :3].astype(int)
    # A background may be a gradient from top to bottom, so each row is compared with its own first pixel.
    ink = np.abs(inner - inner[:, :1]).max(axis=2) > 12
    return bool(ink.mean() < _LEAST_INK)
