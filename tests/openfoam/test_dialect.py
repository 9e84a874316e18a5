import pytest

from foam_agent.checks.functions import function_objects
from foam_agent.openfoam.dialect import dialect_of, thermo_file, transport_file
from foam_agent.openfoam.physics import fluid_regions
from support.channel import channel, heated, write
from support.foundation import column_of_water, edit, for_release_10, for_release_13


@pytest.fixture
def case(tmp_path, installation):
    return channel(tmp_path, installation)


def told(case):
    dialect = dialect_of(case.root)
    return dialect and (dialect.fork, dialect.oldest)


def test_each_dialect_is_told_by_its_files(case):
    assert told(case) == ("com", 0)
    assert told(for_release_10(case)) == ("foundation", 10)
    edit(case, "system/controlDict", application="foamRun")
    assert told(case) == ("foundation", 11)


def test_a_module_is_seen_through_windows_line_ends_and_a_syntax_error(case):
    control = for_release_13(case).path("system/controlDict")
    control.write_bytes(control.read_bytes().replace(b"\n", b"\r\n") + b"functions {")
    assert told(case) == ("foundation", 11)


def test_a_banner_outweighs_a_misnamed_file_but_not_a_source_term(case):
    control = for_release_10(case).path("system/controlDict")
    control.write_text(f"/* www.openfoam.com */\n{control.read_text()}")
    assert told(case) == ("com", 0)
    write(case, "constant/fvModels", "")
    assert told(case) == ("foundation", 10)


def test_modules_name_the_program_and_the_regions(case):
    assert for_release_13(case).solver == "foamRun"
    edit(case, "system/controlDict", solver=None, regionSolvers="{ air fluid; fin solid; }")
    assert (case.solver, case.regions, fluid_regions(case)) == ("foamMultiRun", ["air", "fin"], ["air"])


def test_properties_and_function_objects_are_found_where_the_foundation_keeps_them(case):
    assert transport_file(for_release_13(case)) == "constant/physicalProperties"
    assert transport_file(column_of_water(case)) == "constant/phaseProperties"
    write(case, "system/functions", "#includeFunc residuals(p)\ndrag { type forces; }")
    assert list(function_objects(case)) == ["drag"]


def test_a_gas_is_not_taken_for_an_incompressible_fluid(tmp_path, installation):
    case = heated(tmp_path, installation)
    case.path("constant/thermophysicalProperties").rename(tmp_path / "constant/physicalProperties")
    assert thermo_file(case) == "constant/physicalProperties"
    assert not case.has(transport_file(case))
