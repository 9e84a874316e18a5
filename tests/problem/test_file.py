import json
import math
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from foam_agent import Problem, RefusedError
from foam_agent.problem.file import parse_problem, problem_text, read_problem, stated_values
from foam_agent.problem.sources import Source
from support.garbling import SEEDS, garbled_problem
from support.problems import SLOT

ROOT = Path(__file__).parents[2]
FILES = sorted([*ROOT.glob("benchmarks/problems/*.yaml"), *ROOT.glob("examples/*.yaml")])


def meaning(problem):
    return problem.model_dump(exclude={"sources", "title"})


def test_values_are_held_in_si_units():
    problem = parse_problem(SLOT.replace("0.2 m/s", "12 m/min") + "accuracy: 2%")
    assert problem.regions["oil"].shape.to == (0.04, 0.004)
    assert (problem.boundaries["inlet"].speed, problem.accuracy) == (0.2, 0.02)
    assert problem.sources["boundaries.inlet.speed"] == Source(kind="stated", line=9)


def test_python_takes_the_same_keys_and_units():
    assert meaning(Problem(**yaml.safe_load(SLOT))) == meaning(parse_problem(SLOT))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_shipped_problem_loads_fits_the_schema_and_comes_back_as_it_was(file):
    problem = read_problem(file)
    jsonschema.validate(json.loads(json.dumps(yaml.safe_load(file.read_text()))), Problem.model_json_schema())
    assert stated_values(parse_problem(problem_text(problem))) == stated_values(problem)
    assert stated_values(Problem.model_validate_json(problem.model_dump_json())) == stated_values(problem)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + SLOT.replace("\n", "\r\n").encode(),
        ("# My slot\n\n---\n" + SLOT.replace("\n", "  \n\n")).encode(),
        SLOT.replace("type: inlet", "Type: Inlet").replace("x_min", "X_MIN").replace("2d", "2D").encode(),
        SLOT.replace(" ", "\u00a0").encode(),
        SLOT.replace("0.2 m/s", '"0,2 m/s"').replace("0.09 Pa s", "9e-2").encode(),
    ],
)
def test_a_file_as_people_save_it_means_the_same(saved, tmp_path):
    (tmp_path / "slot.yaml").write_bytes(saved)
    assert meaning(read_problem(tmp_path / "slot.yaml")) == meaning(parse_problem(SLOT))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("speed", "sped", 9, "nearest valid choice is 'speed'"),
        ("type: outlet", "type: outlt", 10, "nearest valid choice is 'outlet'"),
        ("x_max", "x_mx", 10, "nearest valid choice is 'x_max'"),
        ("to: outlet", "to: outlets", 12, "nearest valid choice is 'outlet'"),
        ("0.2 m/s", "0.2 kg", 9, "a speed is needed"),
        ("0.2 m/s", "0,2 m/s", 9, "decimal comma"),
        ("0.2 m/s", '"1,234 m/s"', 9, "could mean 1234 or 1.234"),
        ("0.2 m/s", ".nan", 9, "a speed"),
        ("0.2 m/s", "0.2 m/s, flow_rate: 1", 9, "not both"),
        ("[40, 4]", "[40, 0]", 7, "no size along y"),
        ("[40, 4]", "[40, 4], turn: {angle: 30}", 7, "30 deg or 30 rad"),
        ("density: 900, ", "", 6, "needs a density"),
        ("unit: mm", "unit: kg", 3, "not a unit of length"),
        ("  outlet: {", "  inlet: {", 10, "given twice"),
        ("  loss:", "  ../loss:", 12, "cannot be a name"),
        ("title: Oil in a slot", "version: 99", 1, "newer Foam-Agent"),
        ("title: Oil", "Oil", 2, "A title needs"),
    ],
)
def test_a_mistake_gets_its_line_and_its_cause(old, new, line, cause):
    with pytest.raises(RefusedError, match=f"line {line}: ") as refusal:
        parse_problem(SLOT.replace(old, new))
    assert cause in str(refusal.value)


def test_a_pressure_keeps_its_datum_through_the_file():
    problem = parse_problem(SLOT.replace("type: outlet", "type: outlet, pressure: 2 bara"))
    pressure = parse_problem(problem_text(problem)).boundaries["outlet"].pressure
    assert (pressure.absolute, pressure.gauge) == (200_000, 98_675)


def test_an_assumption_stays_one_until_its_value_is_changed():
    problem = parse_problem(SLOT)
    note = Source(kind="assumed", value=stated_values(problem)["boundaries.inlet.speed"], reason="none given")
    text = problem_text(problem.model_copy(update={"sources": {"boundaries.inlet.speed": note}}))
    assert parse_problem(text).sources["boundaries.inlet.speed"].kind == "assumed"
    assert (
        parse_problem(text.replace("speed: 0.2", "speed: 0.3")).sources["boundaries.inlet.speed"].kind
        == "stated"
    )


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12)),
        "a: &a [*a]",
        "a: " + "[" * 5000,
        "#" * 400_000,
        f"a: &a {{? {'x' * 100_000}: 1}}\nb: [{'*a, ' * 1000}]",
    ],
    ids=["aliases", "a cycle", "nesting", "size", "a long key, many times"],
)
def test_a_file_past_the_limits_is_refused(text):
    with pytest.raises(RefusedError, match="limit"):
        parse_problem(text)


@pytest.mark.parametrize("path", ["~no-such-user/part.step", "a" * 5000])
def test_a_path_that_cannot_be_is_no_file(path):
    box = "{type: box, from: [0, 0], to: [40, 4]}"
    with pytest.raises(RefusedError, match="line 7: there is no file"):
        parse_problem(SLOT.replace("2d", "3d").replace(box, f"{{type: file, path: {path}}}"))


def test_escapes_give_the_characters_that_json_means_or_a_refusal():
    assert parse_problem(SLOT.replace("Oil in a slot", json.dumps("𝜈 🙂"))).title == "𝜈 🙂"
    with pytest.raises(RefusedError, match="not valid YAML"):
        parse_problem(SLOT.replace("Oil in a slot", r'"\UFFFFFFFF"'))


_PIECES = [
    *"{}[]:,-&*!|>'\"#\n\t",
    "",
    "null",
    "1e999",
    "-1",
    "0",
    "true",
    "[]",
    "{}",
    "!!python/name:os.system",
]


@given(st.sampled_from(FILES), st.data())
def test_a_damaged_file_loads_or_is_refused(file, data):
    text = file.read_text()
    start = data.draw(st.integers(0, len(text)))
    damaged = (
        text[:start] + data.draw(st.sampled_from(_PIECES)) + text[start + data.draw(st.integers(0, 12)) :]
    )
    try:
        problem = parse_problem(damaged, folder=file.parent)
    except RefusedError as refusal:
        assert "problem.yaml" in str(refusal)
    else:
        assert math.isfinite(problem.accuracy)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_garbled_problem_is_refused_or_comes_back_as_it_was(seed):
    try:
        problem = parse_problem(garbled_problem(seed), folder=ROOT / "examples")
    except RefusedError as refusal:
        assert "problem.yaml" in str(refusal) and len(str(refusal)) < 1000
    else:
        assert meaning(parse_problem(problem_text(problem))) == meaning(problem)
