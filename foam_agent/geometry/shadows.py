"""How much of a line or a plane some overlapping facets cover."""

import numpy as np
from numpy.typing import NDArray

_LINES = 500


def covered_length(spans: NDArray[np.float64]) -> float:
    """Of the union of intervals, each given by a row of values."""
    starts, ends = spans.min(axis=1), spans.max(axis=1)
    order = np.argsort(starts)
    reached = np.r_[-np.inf, np.maximum.accumulate(ends[order])[:-1]]
    return float(np.maximum(ends[order] - np.maximum(starts[order], reached), 0).sum())


def shadow_area(triangles: NDArray[np.float64], along: NDArray[np.float64]) -> float:
    """The covered length is exact along each of many lines, which lie closer where there are many corners."""
    across = np.cross(along, np.eye(3)[np.abs(along).argmin()])
    across /= np.linalg.norm(across)
    u, v = triangles @ across, triangles @ np.cross(along, across)
    corners = np.unique(v)
    levels = np.unique(np.r_[corners[:: len(corners) // _LINES + 1], np.linspace(v.min(), v.max(), _LINES)])
    low, high, area = v.min(axis=1), v.max(axis=1), 0.0
    for level, width in zip((levels[1:] + levels[:-1]) / 2, np.diff(levels), strict=True):
        cut = (low < level) & (level < high)
        if cut.any():
            heights, places = v[cut] - level, u[cut]
            onward = np.roll(heights, -1, axis=1)
            crosses = (heights < 0) != (onward < 0)
            share = heights[crosses] / (heights - onward)[crosses]
            met = places[crosses] + share * (np.roll(places, -1, axis=1) - places)[crosses]
            area += width * covered_length(met.reshape(-1, 2))
    return float(area)
