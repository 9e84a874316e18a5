"""What the band of a free surface leaves out, and where its model does not hold."""

import math
from collections.abc import Iterator

from foam_agent.build.compiler.free_surface.regime import free_surface_of
from foam_agent.build.compiler.setup import Setup


def surface_omissions(setup: Setup) -> Iterator[str]:
    if phases := setup.regime.phases:
        yield "drops, films and bubbles that are smaller than a cell"
        if phases.surface_tension:
            yield "the contact angle, which is taken as 90°"
        if not setup.regime.turbulence:
            yield "any turbulence"


def surface_doubts(setup: Setup) -> Iterator[str]:
    if capillary_share(setup) > 0.2 and _touches_wall(setup):
        yield (
            "Surface tension shapes this surface where it meets a wall. "
            "Its contact angle is taken as 90°, which few liquids have."
        )


def capillary_share(setup: Setup) -> float:
    """That of surface tension in what holds the surface in shape, beside gravity."""
    if not ((phases := setup.regime.phases) and phases.surface_tension):
        return 0.0
    surface, (fill, around) = free_surface_of(setup.geometry), phases.densities
    tension = phases.surface_tension * (math.pi / surface.size) ** 2
    return tension / (tension + setup.problem.physics.gravity_size * abs(fill - around))


def _touches_wall(setup: Setup) -> bool:
    walls = setup.geometry.surface(*setup.walls)
    rim = free_surface_of(setup.geometry).border.reshape(-1, 3)[:50]
    return bool(walls.faces) and any(
        walls.distance(point) < 1e-3 * setup.regime.drive.length for point in rim
    )
