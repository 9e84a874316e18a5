"""Problems with heat, from file to band, with the real solvers."""

from pathlib import Path

import pytest

from foam_agent import simulate
from foam_agent.audit.problem import audit_problem
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam.case import Case
from foam_agent.problem.file import parse_problem
from foam_agent.runs.folder import RunFolder

pytestmark = pytest.mark.usefixtures("prefect_server")

FILM = (Path(__file__).parents[2] / "benchmarks" / "problems" / "film-on-plate.yaml").read_text()


def test_a_conjugate_answer_lies_in_its_band_and_the_audit_sees_another_heat(installation, tmp_path):
    result = simulate(out=tmp_path / "run", problem=parse_problem(FILM), pictures=False)
    peak = result.record.quantities["peak"]
    assert result.exit_code == 0
    assert abs(peak.value - (300 + 4000 * 0.001 / 0.15 + 1e6 * 0.004**2 / 4)) <= peak.uncertainty < 0.1
    assert "in plate" in peak.note

    geometry = Geometry.model_validate_json(RunFolder(root=tmp_path / "run").survey_file.read_bytes())
    other = parse_problem(FILM.replace("1 MW", "2 MW").replace("0.15", "0.2"))
    ledger = audit_problem(other, geometry, Case(tmp_path / "run" / "case", installation))
    unmet = {entry.requirement.quote.partition(":")[0] for entry in ledger.entries if entry.status == "unmet"}
    assert unmet == {"regions.plate.heat_density", "regions.oil.fluid.conductivity"}
