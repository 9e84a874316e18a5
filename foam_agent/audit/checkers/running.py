"""Where the case runs, and the statements that code cannot check."""

from foam_agent.checks.subject import Check, Subject
from foam_agent.execution.parallel import DECOMPOSITION
from foam_agent.openfoam.script import Script
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import Resources, Statement


def check_resources(requirement: Resources, subject: Subject) -> LedgerEntry:
    stated = requirement.model_dump(exclude={"kind", "quote", "assumed"}, exclude_defaults=True)
    check = Check(
        requirement, ", ".join(f"{name.replace('_', ' ')}: {value}" for name, value in stated.items())
    )
    answers = [_cores(requirement.cores, check, subject)] if requirement.cores else []
    if set(stated) != {"cores"}:
        answers.append(_job(stated, check, subject))
    return check.all_of(answers)


def _job(stated: dict[str, object], check: Check, subject: Subject) -> LedgerEntry:
    if subject.job is None:
        return check.unconfirmed("no Slurm job has solved the case")
    given = subject.job.model_dump(include=set(stated))
    # Slurm turns an account's name to lower case.
    met = all(str(value).lower() == str(stated[name]).lower() for name, value in given.items())
    found = [f"{name.replace('_', ' ')}: {value}" for name, value in given.items()]
    return check.compared(met, "Slurm", ", ".join([f"job {subject.job.id}", *found]))


def _cores(cores: int, check: Check, subject: Subject) -> LedgerEntry:
    case = subject.case
    script = Script.of(case)
    solving = [step for step in script.solve if step.application == case.solver] if script else []
    if not solving:
        return check.unconfirmed("the script does not show how the solver is started", "Allrun")
    if not all(step.parallel for step in solving):
        return check.compared(cores == 1, "Allrun", f"{case.solver} runs on one core")
    ranks = case.number(DECOMPOSITION, "numberOfSubdomains") or 0
    return check.compared(ranks == cores, f"{DECOMPOSITION}: numberOfSubdomains", f"{ranks:g} ranks")


def check_statement(requirement: Statement, _subject: Subject) -> LedgerEntry:
    check = Check(requirement, requirement.quote)
    if requirement.claim:
        return check.entry("models_word", "", requirement.claim)
    return check.unconfirmed(
        "no typed requirement was read from this; a language model can take it (--model)"
    )
