import json

import pytest
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import ArtifactFilter, ArtifactFilterFlowRunId

from foam_agent import simulate
from foam_agent.answers.quantity import with_band
from foam_agent.interfaces.cli.summary import print_summary

pytestmark = pytest.mark.usefixtures("prefect_server")


def test_an_answer_reaches_the_record_the_summary_and_prefect(tmp_path, capsys):
    request = (
        "Steady laminar flow through a 0.1 m diameter pipe, 1 m long, on 50 x 12 cells. The inlet has a "
        "parabolic profile with a mean velocity of 0.1 m/s. The density is 1000 kg/m^3 and the dynamic "
        "viscosity is 1 Pa s. Report the pressure drop."
    )
    result = simulate(request, tmp_path, pictures=False)
    assert result.exit_code == 0, result.message
    drop = json.loads((tmp_path / "run.json").read_text())["quantities"]["pressure_drop"]
    assert (drop["value"], drop["unit"]) == (pytest.approx(32 * 0.1 / 0.1**2, rel=0.02), "Pa")
    assert (tmp_path / drop["csv"]).read_text().startswith("iteration,pressure_drop [Pa]")

    print_summary(result)
    assert abs(drop["value"] - 320) < drop["uncertainty"]
    assert f"{with_band(drop['value'], drop['uncertainty'])} Pa" in capsys.readouterr().out
    own = ArtifactFilterFlowRunId(any_=[result.record.link.rpartition("/")[2]])
    with get_client(sync_client=True) as client:
        keys = {each.key for each in client.read_artifacts(artifact_filter=ArtifactFilter(flow_run_id=own))}
    assert "foam-agent-quantities" in keys
