"""The cross-sections of a duct, from its faces."""

from dataclasses import dataclass, field

import numpy as np

from foam_agent.geometry.faces import Floats, Geometry
from foam_agent.problem.model import Problem


@dataclass(frozen=True)
class Passage:
    """The areas through which a duct's flow has to pass."""

    entry: float
    exit: float
    way: Floats | None = None
    """From inlet to outlet, where those face each other."""
    places: Floats = field(default_factory=lambda: np.empty(0))
    sections: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def throat(self) -> float:
        return float(min(self.entry, self.exit, self.sections.min(initial=np.inf)))


def passage_of(problem: Problem, geometry: Geometry) -> Passage | None:
    """None for a stream round a body."""
    inlets, outlets = (
        geometry.surface(*(name for name, one in problem.boundaries.items() if one.type in kinds))
        for kinds in (("inlet",), ("outlet", "opening"))
    )
    if geometry.far_field or not (inlets.faces and outlets.faces):
        return None
    way, whole = -inlets.normal, geometry.whole
    if not (inlets.is_flat and outlets.is_flat and outlets.normal @ way > 0.999):
        return Passage(inlets.area, outlets.area)
    reach, (start, end) = whole.corners @ way, (inlets.centre @ way, outlets.centre @ way)
    low, span = reach.min(axis=1), np.ptp(reach, axis=1) + 1e-12 * np.ptp(reach)
    # A section's area is what the faces upstream of it leave open.
    places = np.unique(np.append(np.linspace(start, end, 200), (low + span / 2)[:: len(low) // 200 + 1]))
    places = places[(places > start + 1e-6 * (end - start)) & (places < end - 1e-6 * (end - start))]
    sections = np.array([-np.clip((at - low) / span, 0, 1) @ (whole.area_vectors @ way) for at in places])
    if len(sections) < 2 or sections.min() <= 0:
        return Passage(inlets.area, outlets.area)
    return Passage(inlets.area, outlets.area, way, places, sections)
