"""The temperatures that a problem states."""

from foam_agent.problem.model import Problem, parts_of


def stated_temperatures(problem: Problem) -> list[float]:
    """Those of the boundaries. A material's own is where it starts, and counts only if time does."""
    has_start = problem.physics.time not in (None, "steady")
    parts = parts_of(problem if has_start else problem.boundaries)
    found = (getattr(part, key, None) for _, part in parts for key in ("temperature", "total_temperature"))
    return [temperature for temperature in found if temperature]
