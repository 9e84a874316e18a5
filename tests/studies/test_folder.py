import pytest

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord
from foam_agent.studies.fingerprint import fingerprint
from foam_agent.studies.folder import Study, StudyFolder
from foam_agent.studies.planning import planned_points, request_to_plan
from foam_agent.studies.result import StudyResult


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    ("source", "changed"),
    [("own", "own/0/U"), ("run", "run/case/constant/transportProperties"), ("duct.msh", "duct.msh")],
)
def test_a_study_does_not_go_on_from_an_input_that_has_changed(source, changed, tmp_path):
    def opened():
        origin = tmp_path / source
        study = Study(kind="sweep", request="A duct", origin=origin, fingerprint=fingerprint(origin))
        return StudyFolder.open(tmp_path / "study", study)

    for file in (changed, "own/system/controlDict", "run/case/system/controlDict", "run/run.json"):
        write(tmp_path / file, "first")
    folder = opened()
    for result in ("own/0.5/U", "own/log.icoFoam", "run/case/0.5/U", "run/run.json"):
        write(tmp_path / result, "solved since")
    assert opened() == folder
    write(tmp_path / changed, "other")
    with pytest.raises(RefusedError, match="has changed since"):
        opened()


def test_only_the_studys_own_outdated_plots_are_removed(tmp_path):
    folder = StudyFolder(root=tmp_path)
    for name in ("drag.png", "lift.png", "mine.png"):
        write(folder.plots / name, "")
    for names in (("drag.png", "lift.png"), ("drag.png",)):
        plots = [folder.plots / name for name in names]
        folder.write(StudyResult(kind="sweep", folder=tmp_path, state="done", message="", plots=plots))
    assert sorted(plot.name for plot in folder.plots.iterdir()) == ["drag.png", "mine.png"]


def test_no_point_starts_from_a_case_whose_preparation_was_interrupted(tmp_path):
    base = RunFolder.create(tmp_path, RunRecord(request="A duct", state="interrupted"))
    with pytest.raises(FoamAgentError, match="could not be prepared") as raised:
        planned_points(Study(kind="sweep", request="A duct"), base, case=None, settings=None)
    assert raised.value.exit_code == 1


def test_the_first_point_completes_a_request_that_leaves_out_what_is_varied():
    request = "Water flows past a 1 cm sphere. Report the drag coefficient."
    study = Study(kind="sweep", request=request, points=({"Re": "10"}, {"Re": "30"}))
    assert request_to_plan(study) == f"{request}\nRe = 10"
    whole = study.model_copy(update={"request": f"{request} The speed is 1 mm/s."})
    assert request_to_plan(whole) == whole.request


def test_points_that_were_solved_to_one_accuracy_do_not_pass_for_another(tmp_path):
    def opened(**settings):
        return StudyFolder.open(tmp_path, Study(kind="sweep", request="A duct", settings=settings))

    assert opened(accuracy=None, cores=1) == opened(cores=2)
    with pytest.raises(RefusedError, match="another accuracy"):
        opened(accuracy=0.01)
