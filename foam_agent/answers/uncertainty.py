"""The error that a mesh leaves in an answer, from that answer on coarser meshes.

Where the levels show a plausible order, this is Roache's grid convergence index. Otherwise it follows Eça and
Hoekstra (J. Comput. Phys. 262, 104, 2014): fits of fixed order by least squares, with a larger safety factor.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import brentq

from foam_agent.openfoam.arrays import Floats

SAFETY, WIDE_SAFETY = 1.25, 3.0
ORDERS = (0.5, 2.6)
"""What schemes of first and second order, or a blend of both, show once the mesh is fine enough."""
LEAST_LEVELS = 3
_MOST_LEVELS = 4
_NO_ORDER = 0.25
_HIGHEST_ORDER = 50

Behaviour = Literal["monotonic", "oscillating", "diverging", "unchanged"]


@dataclass(frozen=True)
class MeshError:
    band: float
    """For the finest level's value."""
    behaviour: Behaviour
    order: float | None = None
    extrapolated: float | None = None
    """Given only where the order is plausible."""


def mesh_error(sizes: Sequence[float], values: Sequence[float], noise: float = 0.0) -> MeshError:
    """The levels come coarsest first, and are at least three. Differences under `noise` mean nothing."""
    h, found = np.array(sizes[-_MOST_LEVELS:]) / sizes[-1], np.array(values[-_MOST_LEVELS:])
    coarse_step, step = np.diff(found[-3:])
    if max(abs(coarse_step), abs(step)) <= noise:
        return MeshError(WIDE_SAFETY * float(np.ptp(found[-3:])), "unchanged")
    order = observed_order(h[-3:], found[-3:])
    if order is not None and ORDERS[0] <= order <= ORDERS[1]:
        remaining = step / (h[-2] ** min(order, 2) - 1)
        # The order may be that of two errors mixed, of which the first-order one will outlast the other.
        blend = _fit(h[-3:], found[-3:], (1, 2))[0]
        band = SAFETY * max(abs(remaining), abs(blend))
        return MeshError(float(band), "monotonic", order, float(found[-1] + step / (h[-2] ** order - 1)))
    behaviour: Behaviour = "oscillating" if coarse_step * step <= 0 else "monotonic" if order else "diverging"
    return MeshError(_wide_band(h, found, order), behaviour, order)


def first_order_error(sizes: Sequence[float], values: Sequence[float]) -> float:
    """What is left in the finest value, if the last step is of first order."""
    return abs(values[-1] - values[-2]) / (sizes[-2] / sizes[-1] - 1)


def observed_order(sizes: Floats, values: Floats) -> float | None:
    """Of three levels. None unless their differences keep their sign and shrink."""
    coarse_step, step = np.diff(values)
    if coarse_step * step <= 0:
        return None

    def excess(order: float) -> float:
        coarse, medium, fine = (sizes / sizes[-1]) ** order
        return float((coarse - medium) / (medium - fine) - coarse_step / step)

    if excess(1e-3) >= 0:
        return None
    return float(brentq(excess, 1e-3, _HIGHEST_ORDER)) if excess(_HIGHEST_ORDER) > 0 else _HIGHEST_ORDER


def never_converges(sizes: Sequence[float], values: Sequence[float]) -> bool:
    """Whether each of the last three refinements moved the value the same way, and by no less than before."""
    if len(values) < _MOST_LEVELS:
        return False
    h, found = np.array(sizes[-_MOST_LEVELS:]), np.array(values[-_MOST_LEVELS:])
    steps = np.diff(found)
    orders = (observed_order(h[start : start + 3], found[start : start + 3]) or 0 for start in (0, 1))
    return bool((steps * steps[-1] > 0).all()) and max(orders) < _NO_ORDER


def _wide_band(h: Floats, found: Floats, order: float | None) -> float:
    step, first_order = abs(found[-1] - found[-2]), first_order_error(h.tolist(), found.tolist())
    if order is not None and order > ORDERS[1]:
        # The coarsest level was far off. The last step is then judged as if of first order.
        return float(SAFETY * max(first_order, abs(_fit(h[-3:], found[-3:], (1, 2))[0])))
    models = [(1,), (2,), *([(1, 2)] if len(h) > 3 else [])]
    error, scatter = min((_fit(h, found, powers) for powers in models), key=lambda fit: fit[1])
    if (found[-2] - found[-3]) * (found[-1] - found[-2]) <= 0:
        # Meshes that are not quite alike scatter the answer, and can hide a trend as large as the scatter.
        spread = max(step, np.ptp(found[-3:]) / h[-2] ** 2)
        # Two errors of opposite sign turn the values round too. Only far-apart levels can tell them apart.
        error = max(abs(error), abs(_fit(h[-3:], found[-3:], (1, 2))[0]) if h[-2] > 1.9 else 0)
        return float(max(SAFETY * error + scatter, SAFETY * spread / (h[-2] - 1)))
    return float(WIDE_SAFETY * max(abs(error), first_order) + scatter)


def _fit(h: Floats, found: Floats, powers: tuple[int, ...]) -> tuple[float, float]:
    """The finest value's distance from the fit's limit, and the fit's scatter. Finer levels weigh more."""
    weights = 1 / h / (1 / h).sum()
    terms = np.column_stack([h**power for power in (0, *powers)])
    shifted = found - found[-1]
    factors = np.linalg.lstsq(terms * np.sqrt(weights)[:, None], shifted * np.sqrt(weights), rcond=None)[0]
    spare = max(len(h) - len(factors), 1)
    return float(factors[0]), float(np.sqrt(len(h) * weights @ (terms @ factors - shifted) ** 2 / spare))
