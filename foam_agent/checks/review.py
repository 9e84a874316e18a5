"""An analyst's review of a user's own case: what lets it run, even converge, to a wrong answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from foam_agent.checks.coefficients import coefficient_faults
from foam_agent.checks.controls import Controls
from foam_agent.checks.convergence import UNSTEADY
from foam_agent.checks.determinacy import determinacy_faults
from foam_agent.checks.findings import Finding
from foam_agent.checks.inflow import inflow_faults, real_inflow_faults
from foam_agent.checks.magnitudes import magnitude_faults, reached_speed_faults
from foam_agent.checks.reading import UNREADABLE, distinct, gather
from foam_agent.checks.stored import Start, times_with_fields
from foam_agent.checks.surfaces import surface_faults
from foam_agent.checks.verdict import Verdict
from foam_agent.checks.wall_treatment import wall_treatment
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.scales import scales
from foam_agent.openfoam.snapshot import MissingValuesError, Snapshot

_STALLING = ("pressure_start", "pressure_levels", "over_determined", "under_determined")


def review(case: Case, *, solved: bool) -> list[Finding]:
    """Of a meshed case. A file that cannot be read is left to the preflight, which asks the solver."""
    found = gather(case, *(partial(_region, start, solved=solved) for start in Start.all_of(case)))
    return [finding for finding in found if finding.symptom != "syntax"]


def with_causes(verdict: Verdict, findings: Sequence[Finding]) -> Verdict:
    """The verdict with these findings for its own, where one explains or outweighs another."""
    if verdict.state == "converged":
        # A poor start does no harm to a steady solution that was reached.
        findings = [
            each.model_copy(update={"severity": "warning"}) if each.code == "pressure_start" else each
            for each in findings
        ]
    summary, cause = verdict.summary, next((each for each in findings if each.code in _STALLING), None)
    if cause and verdict.state == "plateaued":
        summary = summary.replace(UNSTEADY, f", probably for a fault in {cause.file}")
        findings = [
            each.model_copy(update={"message": summary}) if each.code == "plateaued" else each
            for each in (cause, *findings)
            if each.code != "backflow"
        ]
    return verdict.model_copy(update={"summary": summary, "findings": tuple(distinct(findings))})


def last_snapshot(case: Case, region: str) -> Snapshot | None:
    times = times_with_fields(case)
    return (
        Snapshot(case, region, times[max(times)]) if times and max(times) > Controls.of(case).start else None
    )


def _region(start: Start, *, solved: bool) -> Iterator[Finding]:
    if not start.mesh:
        return
    own = scales(start.case, start.mesh.facts, start.region)
    checks: list[Callable[[], Iterator[Finding]]] = [partial(surface_faults, start)]
    checks += [
        partial(check, start, own)
        for check in (determinacy_faults, inflow_faults, magnitude_faults, coefficient_faults)
    ]
    if solved and (now := last_snapshot(start.case, start.region)) and not now.has_moved:
        checks += [
            partial(real_inflow_faults, start, now),
            partial(reached_speed_faults, start, own, now),
            partial(wall_treatment, now),
        ]
    for check in checks:
        with suppress(MissingValuesError, *UNREADABLE):
            yield from check()
