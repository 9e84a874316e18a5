"""Widens the bands of the answers that a poorly captured bow shock bears on."""

from foam_agent.answers.compiled.measuring import meshed
from foam_agent.answers.measuring import Answers
from foam_agent.build.compiler.gas.stagnation import stagnation_bias
from foam_agent.build.compiler.setup import Setup
from foam_agent.openfoam.case import Case


def with_bow_shock(answers: Answers, setup: Setup, case: Case) -> Answers:
    if not setup.regime.has_shocks:
        return answers
    now, quantities = meshed(setup, case).last_fields(), dict(answers.quantities)
    for name, quantity in answers.quantities.items():
        if bias := stagnation_bias(setup, now, quantity.value or 0, quantity.unit):
            share = bias / abs(quantity.value or 1)
            note = f"the band includes the {share:.1%} by which the nose misses its stagnation state"
            quantities[name] = quantity.model_copy(
                update={"bias": quantity.bias + bias, "note": "; ".join(filter(None, [quantity.note, note]))}
            )
    return Answers(quantities, answers.findings)
