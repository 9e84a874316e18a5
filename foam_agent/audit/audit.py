"""Set each requirement beside what the finished case holds."""

from collections.abc import Sequence

from foam_agent.audit.assumptions import assumptions
from foam_agent.audit.checkers import check
from foam_agent.checks.findings import Finding
from foam_agent.checks.subject import Subject
from foam_agent.execution.outcome import JobFacts
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change
from foam_agent.problem.ledger import Ledger, LedgerEntry
from foam_agent.problem.requirements import Requirement


def audit(
    case: Case,
    requirements: Sequence[Requirement],
    tutorial: Tutorial | None,
    changes: Sequence[Change],
    job: JobFacts | None = None,
) -> Ledger:
    """The case should be prepared. The changes supply reasons, never evidence that a value is set."""
    subject = Subject(case, requirements, tutorial, changes, job)
    entries = tuple(check(requirement, subject) for requirement in requirements)
    return Ledger(entries=entries, assumptions=tuple(assumptions(subject, entries)))


def unmet_findings(ledger: Ledger) -> list[Finding]:
    return [_finding(entry) for entry in ledger.entries if entry.status == "unmet"]


def _finding(entry: LedgerEntry) -> Finding:
    file, _, inside = entry.where.partition("; ")[0].partition(": ")
    is_file = file == "Allrun" or file.startswith(("0/", "constant/", "system/"))
    place = entry.where or "the case"
    return Finding(
        code="unmet_requirement",
        symptom="requirement",
        message=f'"{entry.requirement.quote}" asks for {entry.wanted}; found in {place}: {entry.found}.',
        file=file if is_file else None,
        entry=inside if is_file and inside else None,
    )
