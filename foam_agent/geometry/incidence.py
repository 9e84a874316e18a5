"""Which way is up for a user's body, and the stream that meets it at an angle of attack."""

import math
from collections.abc import Sequence

import numpy as np

from foam_agent.geometry.faces import Floats

_THINNER = 0.7


def upward(size: Sequence[float], forward: Floats) -> Floats:
    """The axis across the stream along which the body is clearly thinner, as a wing is. Else z, or y."""
    first, second = (axis for axis in range(3) if axis != np.abs(forward).argmax())
    return np.asarray(np.eye(3)[first if size[first] < _THINNER * size[second] else second])


def at_incidence(forward: Sequence[float], up: Sequence[float], angle: float) -> list[float]:
    way = math.cos(angle) * np.array(forward) + math.sin(angle) * np.array(up)
    return [float(each) for each in way.round(12) + 0.0]
