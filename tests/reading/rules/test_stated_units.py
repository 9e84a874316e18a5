"""From the request's words to the case's files: inches, multiples, gauge pressures and phases."""

import re

import pytest

from foam_agent.errors import RefusedError
from foam_agent.openfoam.inputs import prepared_field
from foam_agent.protocols import Context
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.rules.reasoner import RulesReasoner
from support.applying import (
    HEATED_BOX,
    OUTLET,
    SHOCK_TUBE,
    STEP,
    applied,
    fluid,
    held,
    initial,
    on,
)
from support.auditing import prepared, statuses

BEND = "compressible/rhoSimpleFoam/squareBend"
HEATER = "heatTransfer/chtMultiRegionFoam/multiRegionHeater"
TRANSPORT = "constant/transportProperties"


@pytest.fixture(scope="module")
def read(knowledge):
    def read(path, request):
        tutorial = knowledge.tutorial(path)
        reading = RulesReasoner().read(Context(request, knowledge.case(tutorial), tutorial))
        return with_unclaimed_numbers(request, reading.requirements)

    return read


@pytest.mark.parametrize(
    ("request_", "diameter", "length"),
    [
        ("Flow in a 3 in diameter tube, 4 ft long", 0.0762, 1.2192),
        ('Flow in a 3/8" pipe, 20" long', 0.009525, 0.508),
        ("Flow in a 10 mm ID tube, 30 in long", 0.01, 0.762),
        ("Pipe, D = 20 mm, L = 10D", 0.02, 0.2),
        ("Flow in a pipe of 1/2 inch diameter, 50 diameters long", 0.0127, 0.635),
        ("Flow in a pipe of radius 1 cm, L/D = 40", 0.02, 0.8),
        ("Flow in a pipe of diameter 20 mm. Inlet 1 m/s. L = 15 D.", 0.02, 0.3),
    ],
)
def test_a_pipe_has_the_stated_size(read, request_, diameter, length):
    sizes = {each.kind: getattr(each, "size", None) for each in read(STEP, request_)}
    assert (sizes["domain"], sizes["extent"], "statement" in sizes) == (diameter, length, False)


def test_a_multiple_of_no_known_size_is_reported(read):
    assert any(each.kind == "statement" and "10D" in each.quote for each in read(STEP, "A pipe, L = 10D"))


@pytest.mark.parametrize(
    "size", ["2 in OD pipe", "tube, outer diameter 12 mm", "DN50 pipe", '1" schedule 40 pipe']
)
def test_an_outside_or_nominal_diameter_is_not_taken_for_the_bore(read, size):
    found = read(STEP, f"Flow in a {size}, 1 m long")
    assert not any(each.kind == "domain" and each.size for each in found)
    assert any(
        each.kind in ("statement", "case_kind") and re.search("OD|outer|DN|sch", each.quote) for each in found
    )


@pytest.mark.parametrize(
    ("request_", "viscosity"),
    [
        ("air at 3 barg and 20 °C", 3.82e-6),
        ("air at a gauge pressure of 3 bar", 3.82e-6),
        ("air, outlet at 3 barg", 3.82e-6),
        ("air at -0.5 barg", 2.98e-5),
        ("water at 100 °C", None),
        ("water (liquid) at 100 °C", 2.94e-7),
        ("steam at 99 °C", 2.03e-5),
        ("water vapour at 100 °C", 2.05e-5),
        ("water at 0 °C", 1.792e-6),
        ("water at 150 °C, outlet pressure 10 bar absolute", 1.99e-7),
        ("water at 120 °C", None),
        ("water at -10 °C", None),
        ("SG 0.8, viscosity 4 cP", 5e-6),
    ],
)
def test_a_fluid_is_taken_in_its_state_or_asked_about(read, template, request_, viscosity):
    case, stated = template(STEP), read(STEP, request_)
    if viscosity is None:
        with pytest.raises(RefusedError, match="Is the water"):
            applied(case, *stated)
    else:
        applied(case, *stated)
        assert case.number(TRANSPORT, "nu") == pytest.approx(viscosity, rel=0.01)


def test_water_that_starts_above_boiling_is_asked_about(template):
    with pytest.raises(RefusedError, match="liquid or a gas"):
        applied(template(HEATED_BOX), fluid("water"), initial("T", 400, unit="K"))


@pytest.mark.parametrize(
    ("path", "request_", "field", "patch", "pascals"),
    [
        (BEND, "outlet at 0.3 barg", "p", "outlet", 131325),
        (BEND, "outlet at 0 psig", "p", "outlet", 101325),
        (BEND, "outlet at 1.2 bara", "p", "outlet", 120000),
        (STEP, "density 1000 kg/m3, outlet at 102325 Pa absolute", "p", "outlet", 1),
        (STEP, "density 1000 kg/m3, outlet at 2 kPag", "p", "outlet", 2),
    ],
)
def test_a_boundarys_pressure_is_put_on_the_cases_datum(
    read, template, path, request_, field, patch, pascals
):
    case, stated = template(path), read(path, request_)
    applied(case, *stated)
    assert held(case, field, patch) == pytest.approx([pascals])
    assert set(statuses(case, *stated)) == {"confirmed"}


def test_gauge_and_absolute_regions_start_on_one_datum(read, template):
    case, stated = template(SHOCK_TUBE), read(SHOCK_TUBE, "left 30 psig, right 14.7 psia")
    applied(case, *stated)
    cells = prepared_field(prepared(case), "p").internal
    assert (cells.max(), cells.min()) == pytest.approx((308168, 101353), rel=1e-5)
    assert set(statuses(case, *stated)) == {"confirmed"}


def test_a_gauge_value_that_was_written_as_absolute_is_unmet(template):
    case = template(BEND)
    applied(case, on(OUTLET, "p", 2e5, unit="Pa"))
    assert statuses(case, on(OUTLET, "p", 2e5, unit="Pa", datum="gauge")) == ["unmet"]


@pytest.mark.parametrize(("value", "given", "datum"), [(2e5, None, "gauge"), (301325, "gauge", "absolute")])
def test_another_readers_datum_follows_its_quote(value, given, datum):
    stated = on(OUTLET, "p", value, unit="Pa", datum=given).model_copy(update={"quote": "outlet 2 barg"})
    assert [each.datum for each in with_unclaimed_numbers("outlet 2 barg", [stated])] == [datum]


@pytest.mark.parametrize(("name", "viscosity"), [("water", 1.002e-3), ("ethanol", 1.194e-3)])
def test_a_named_liquid_goes_to_the_liquid_region(template, name, viscosity):
    case = template(HEATER)
    air = case.text("constant/topAir/thermophysicalProperties")
    applied(case, fluid(name))
    found = case.number("constant/bottomWater/thermophysicalProperties", "mixture/transport/mu")
    assert found == pytest.approx(viscosity, rel=0.005)
    assert case.text("constant/topAir/thermophysicalProperties") == air
