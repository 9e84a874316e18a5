import pytest

from foam_agent.checks.inspection import inspect_case
from support.channel import channel, heated, write
from support.foundation import edit, for_release_13


@pytest.fixture
def case(tmp_path, installation):
    return for_release_13(channel(tmp_path, installation))


def test_a_sound_case_is_in_doubt_only_for_its_fork(case):
    verdict = inspect_case(case)
    assert (verdict.exit_code, [finding.code for finding in verdict.findings]) == (3, ["other_fork"])
    assert "Foundation 11 or later" in verdict.findings[0].message
    assert "converts a copy for simpleFoam" in verdict.findings[0].message


def test_a_missing_condition_is_an_error_in_either_fork(case):
    edit(case, "0/p", **{"boundaryField/roof": None})
    first = inspect_case(case).findings[0]
    assert (first.severity, first.code, first.subject) == ("error", "missing_patch_field", "roof")


def test_faults_are_placed_in_the_cases_own_files(case):
    edit(case, "constant/physicalProperties", nu="-4e-4")
    write(case, "system/functions", "mean { type surfaceFieldValue; patch intake; }")
    found = {(finding.code, finding.file) for finding in inspect_case(case).findings}
    assert {
        ("impossible_value", "constant/physicalProperties"),
        ("function_patch", "system/functions"),
    } <= found


def test_a_gas_that_cannot_be_converted_is_still_checked(tmp_path, installation):
    case = heated(tmp_path, installation)
    case.path("constant/thermophysicalProperties").rename(tmp_path / "constant/physicalProperties")
    edit(case, "system/controlDict", application="buoyantFoam")
    edit(case, "0/T", internalField="uniform 25")
    assert {"other_fork", "temperature_in_celsius"} <= {
        finding.code for finding in inspect_case(case).findings
    }
