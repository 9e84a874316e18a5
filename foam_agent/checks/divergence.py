"""The signs in a log that a run is lost. Each lies orders of magnitude beyond what a rough start shows."""

from foam_agent.checks.logs import Log, Series

_CONTINUITY_LIMIT = 1e8
_COURANT_LIMIT = 1e5
_GROWTH = 1e4
_STALLED_STEPS = 500


def divergence(log: Log) -> str | None:
    """Why the run is diverging, if it is."""
    if log.not_finite:
        return f"the solution is no longer finite ({' '.join(log.not_finite.split())[:120]})"
    if _blown_up(log.continuity, _CONTINUITY_LIMIT):
        return f"the continuity error has grown to {log.continuity.last:.2g}"
    if _blown_up(log.courant, _COURANT_LIMIT):
        return f"the Courant number has grown to {log.courant.last:.2g}"
    if log.courant.count and log.stalled_steps > _STALLED_STEPS:
        return f"the time step has collapsed, and time stands still at {log.time:g}"
    return None


def _blown_up(series: Series, limit: float) -> bool:
    first = next((value for _, value in series.kept if value > 0), 0.0)
    return series.last > limit and series.last > _GROWTH * first
