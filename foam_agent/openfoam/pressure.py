"""What a case's pressures are counted from."""

from foam_agent.openfoam.case import Case
from foam_agent.openfoam.materials import BAROTROPIC_LAW, all_materials
from foam_agent.problem.requirements import FieldValue, on_datum


def has_absolute_pressure(case: Case) -> bool:
    """True where a density or a change of phase follows from the pressure. Elsewhere it is gauge."""
    if case.has(BAROTROPIC_LAW) or case.get("constant/transportProperties", "pSat"):
        return True
    return any(each.is_thermo for each in all_materials(case))


def as_case_counts(case: Case, stated: FieldValue) -> list[float]:
    """The stated value, shifted by one atmosphere if it is a pressure on the other datum than the case's."""
    return on_datum(stated, absolute=has_absolute_pressure(case)) if stated.datum else stated.value
