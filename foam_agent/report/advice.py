"""What to try after a run that did not end well, by the kind of fault."""

from foam_agent.checks.findings import Symptom, errors
from foam_agent.runs.record import RunRecord

_BY_HAND = "Mend the file that is named above in case/, then run `foam-agent fix` on that folder."
_BY_SYMPTOM: dict[Symptom, str] = {
    "syntax": _BY_HAND,
    "missing_file": _BY_HAND,
    "missing_entry": _BY_HAND,
    "dimensions": "Give each value in the request with its unit.",
    "patch_name": "Name boundaries by their role or side, such as the inlet or the top wall.",
    "boundary_type": "State the condition on each boundary, and leave the flow an outlet.",
    "solver_or_script": "Name the solver in the request, or check the steps in case/Allrun.",
    "mesh": "State the sizes and cell counts, simplify the shape, or bring a mesh with `--mesh`.",
    "divergence": "Check the speeds, sizes and viscosity. Then try a smaller time step, a finer mesh or, "
    "at a high Reynolds number, a turbulence model.",
    "time_out": "Raise FOAM_AGENT_TIME_LIMIT and run `foam-agent resume`, or use fewer cells or more cores.",
    "requirement": "Reword what the ledger shows as unmet, naming the boundary and the unit.",
    "physics": "Check that the models suit the flow's Reynolds and Mach numbers.",
    "incomplete": "Read the end of the solver's log, and check the disk's free space.",
    "installation": "Run `foam-agent doctor`.",
}


def things_to_try(record: RunRecord) -> list[str]:
    if record.state == "interrupted":
        return ["Run `foam-agent resume` on this run's folder."]
    if record.state == "refused":
        return ["Change the request as the message says, and run it again."]
    if record.state != "failed":
        return []
    symptoms = [finding.symptom for finding in errors(record.findings)]
    advice = list(dict.fromkeys(_BY_SYMPTOM[symptom] for symptom in symptoms if symptom in _BY_SYMPTOM))
    if not symptoms:
        advice.append("Remove the cause that the message names, then run `foam-agent resume` on the folder.")
    elif record.reasoner == "rules":
        advice.append(
            "Give a language model with `--model`: it can repair faults that the rules do not know."
        )
    if record.iterations and len(record.iterations) == record.settings.get("max_iterations"):
        advice.append("Allow more repairs with `--max-iterations`.")
    return advice or [_BY_HAND]
