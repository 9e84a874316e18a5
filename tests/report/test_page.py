import base64
import json

import pytest

from foam_agent import simulate
from foam_agent.report.advice import next_steps
from foam_agent.report.study import write_study_report
from foam_agent.runs.folder import RunFolder
from foam_agent.studies.result import PointResult, StudyResult

PROBLEM = """
title: Oil over a ledge <b>
dimensions: 2d
length_unit: cm
regions:
  oil:
    fluid: {density: 900, viscosity: 0.09}
    shape: {type: polygon, points: [[-2, 1], [0, 1], [0, 0], [8, 0], [8, 2], [-2, 2]]}
boundaries:
  feed: {at: x_min, type: inlet, speed: 30 cm/s}
  drain: {at: x_max, type: outlet}
  bed: {at: y_min, type: wall}
answers:
  eddy: {type: reattachment, boundary: bed}
accuracy: 0.01%
mesh: {max_cells: 1500}
"""
BROKEN_WORDS = """() => {
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), broken = [];
  for (let node; (node = walker.nextNode()); ) {
    for (const word of node.parentElement.closest("pre") ? [] : node.data.matchAll(/\\p{L}+/gu)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


@pytest.fixture(scope="module")
def result(tmp_path_factory, prefect_server):
    root = tmp_path_factory.mktemp("report")
    (root / "ledge.yaml").write_text(PROBLEM)
    return simulate(out=root / "run", problem=root / "ledge.yaml")


@pytest.fixture
def page(result, browser):
    page, requested = browser.new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((result.folder / "report.html").as_uri())
    yield page
    page.close()
    assert all(url.startswith(("file:", "data:")) for url in requested)


def test_the_question_and_the_answer_come_first_and_the_audit_last(result, page):
    assert page.inner_text("h1") == "Oil over a ledge <b>"
    value, _, band, unit = page.inner_text(".answer").split()
    eddy = result.record.quantities["eddy"]
    assert (unit, float(value)) == ("cm", pytest.approx(100 * eddy.value, abs=float(band)))
    assert page.locator("h2").all_inner_texts()[:7] == [
        "Before you rely on this",
        "Assumptions that could change the answer",
        "The problem as understood",
        "Pictures",
        "The answer against the mesh",
        "Convergence, balances and y+",
        "Audit",
    ]
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")


def test_the_drawing_names_the_boundaries_and_the_corners(page):
    svg = base64.b64decode(page.get_attribute(".sketch img", "src").partition(",")[2]).decode()
    assert all(f">{text}</text>" in svg for text in ("feed", "drain", "bed", "-2", "8", "x and y in cm"))
    assert "speed 30 cm/s" in page.inner_text("main")


def test_notes_and_balances_are_in_the_users_terms(page):
    assert "hydraulic diameter of 2 cm and 30 cm/s" in page.inner_text("main")
    # 30 cm/s through 1 cm, for a metre of depth.
    assert page.inner_text("td[data-label=In]") == "180 L/min"


def test_the_first_picture_closes_in_on_the_separation(result):
    first = json.loads((result.case / "redraw" / "pictures.json").read_text())[0]
    length = result.record.quantities["eddy"].value
    assert first["marks"]["reattachment"][:2] == pytest.approx([length, 0])
    assert first["window"][0] < 0 < length < first["window"][1] < 3 * length
    assert all(each.file for each in result.record.pictures)


def test_on_a_phone_no_word_is_broken_and_nothing_is_cut_off(page):
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert page.evaluate(BROKEN_WORDS) == []


def test_a_band_that_the_budget_left_wide_has_its_command(result, page):
    (step, *_) = next_steps(result.folder, result.record)
    assert step.command == f"foam-agent resume {result.folder}" == page.inner_text("pre.command")


def test_a_study_has_a_report_that_leads_to_its_points(result, page):
    root = result.folder.parent
    point = PointResult.of({"speed": "<i>30 cm/s"}, result.folder.relative_to(root), result.record)
    write_study_report(StudyResult(kind="sweep", folder=root, state="in_doubt", message="", points=[point]))
    answer = page.inner_text(".answer").removesuffix(" cm")
    page.goto(RunFolder(root=root).report.as_uri())
    assert page.locator(".points td").all_inner_texts()[:3] == ["in doubt", "<i>30 cm/s", answer]
    page.get_by_role("link", name="Details").click()
    assert page.inner_text("h1") == "Oil over a ledge <b>"
