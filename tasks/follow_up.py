"""In place of the Architect and the Meshing Agent, for a run that changes an earlier one or a user's case."""

import re
import shutil
from dataclasses import replace

from foam_agent.build.tutorial import Baseline
from foam_agent.build.tutorial.models import adapt_models
from foam_agent.checks.findings import Finding
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.meshing.agent import mesh_case
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.meshing.specification import of_kind
from foam_agent.openfoam.adoption import adopt
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import NewFile, apply_changes
from foam_agent.openfoam.inputs import is_steady
from foam_agent.problem.ledger import Ledger
from foam_agent.problem.requirements import Model
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.follow_up import Alteration
from foam_agent.runs.history import rebuild_case
from foam_agent.runs.record import MeshChoice, RunRecord
from foam_agent.studies import carrying
from foam_agent.studies.inheritance import earlier_run, inherit
from foam_agent.studies.precedence import merge
from foam_agent.studies.reading import read_change, refuse_if_empty
from foam_agent.studies.scaling import cell_count, scale_cells, use_blocks
from foam_agent.tasks.input_writer import is_mesh_input, write_files
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step

_FITTING = ("extent", "cells", "refinement", "model")
"""All that may be done to a user's own geometry. A shape that it lacks is reported, not built."""
_TIED_TO_THE_MESH = re.compile(r"fvOptions|MRFProperties|porosityProperties|dynamicMeshDict")


@agent_step
def follow(run: Run) -> Alteration:
    """Take the earlier case and ledger, and read what is to change."""
    with run.stage("architect") as record:
        assert record.follows
        follows, case, ledger = record.follows, run.case, _start_from_origin(run, record)
        ensure_mesh(case, run.settings.time_limit)
        model = run.reasoner if run.settings.model else None
        change = follows.given or read_change(
            record.request, case, record.tutorial, record.requirements, model
        )
        refuse_if_empty(change)
        merged = merge(case, record.requirements, ledger, change.requirements, record.request)
        record.requirements = merged.requirements
        follows.change = change.model_copy(update={"requirements": tuple(merged.stated)})
        follows.superseded, follows.reshapes = merged.superseded, merged.reshapes
        record.edits += apply_changes(case, change.edits)
        _adapt(run, record)
    announce("Plan", f"{case.solver} from {follows.origin}, with {len(record.requirements)} requirements")
    return follows.change


def _start_from_origin(run: Run, record: RunRecord) -> Ledger:
    assert record.follows
    origin = record.follows.origin
    if earlier := earlier_run(origin):
        record.edits = inherit(RunFolder(root=origin), earlier, run.folder, run.case)
        carrying.carry_over(earlier, record)
        return earlier.ledger
    shutil.rmtree(run.folder.template, ignore_errors=True)
    notes = adopt(origin, Case(run.folder.template, run.installation))
    rebuild_case(run.folder, run.case, [])
    record.source_case = origin
    announce("Copy", " ".join([f"{origin} stays as it is.", *notes]))
    return Ledger()


def _adapt(run: Run, record: RunRecord) -> None:
    assert record.follows
    was_steady, stated = is_steady(run.case), record.follows.change.requirements
    if of_kind(Model, stated):
        current = [each for each in record.requirements if each.kind != "time_control" or each in stated]
        record.edits += adapt_models(run.case, current, run.knowledge)
    if is_steady(run.case) == was_steady:
        carrying.hold_end_time(record, run.case)
    else:
        carrying.drop_time_controls(record)


@agent_step
def remesher(run: Run) -> None:
    """The earlier mesh stays, unless the change bears on it."""
    with run.stage("mesher") as record:
        assert record.follows
        factor, earlier_edits = record.follows.change.refinement, len(record.edits)
        meshed = MeshingCase(run.case, record.requirements, run.settings)
        meshed.build()
        record.baseline = Baseline.of(run.case)
        write_files(run, record, is_mesh_input)
        if record.source_case and (record.follows.reshapes or factor != 1):
            use_blocks(meshed)
            record.edits += meshed.changes
            record.baseline = Baseline.of(run.case)
        if record.follows.reshapes:
            _reshape(run, record)
        if factor != 1:
            _scale(run, record, factor)
        is_new = len(record.edits) > earlier_edits
        if is_new and record.meshing and record.meshing.pathway == "gmsh":
            # The same commands now build another mesh, which the time step has to be fitted to afresh.
            record.baseline = record.baseline.model_copy(update={"mesh_steps": 0})
        meshed.build()
    announce("Mesh", f"{cell_count(run.case):,} cells{'' if is_new else ', as before'}")


def _reshape(run: Run, record: RunRecord) -> None:
    context = run.context(record)
    if record.source_case:
        context = replace(
            context, requirements=[each for each in record.requirements if each.kind in _FITTING]
        )
    meshing = mesh_case(
        context,
        run.mesher,
        mesh_file=run.folder.root / record.mesh_file if record.mesh_file else None,
        settings=run.settings,
        anew=record.meshing is not None and record.meshing.pathway == "gmsh",
    )
    record.edits += meshing.changes
    lost = [
        Finding(
            code="lost_with_mesh",
            symptom="mesh",
            severity="doubt",
            message=f"{change.file} referred to the earlier mesh, and the new one does without it.",
        )
        for change in meshing.changes
        if isinstance(change, NewFile) and change.text is None and _TIED_TO_THE_MESH.search(change.file)
    ]
    reason = meshing.reason.replace("The tutorial's mesh", "The earlier mesh")
    record.meshing = MeshChoice(pathway=meshing.pathway, reason=reason, findings=(*meshing.findings, *lost))


def _scale(run: Run, record: RunRecord, factor: float) -> None:
    meshed = MeshingCase(run.case, record.requirements, run.settings)
    quote = f"cells {factor:.3g} times as fine" if factor > 1 else f"cells {1 / factor:.3g} times as coarse"
    scale_cells(meshed, factor, f"Requested: {quote}")
    record.edits += meshed.changes
    if cells := cell_count(run.case):
        carrying.restate_cells(record, cells, quote)
    earlier = record.meshing or MeshChoice(pathway="blockMesh", reason="")
    findings = (*earlier.findings, *meshed.findings)
    record.meshing = earlier.model_copy(
        update={"reason": f"The earlier mesh, with {quote}.", "findings": findings}
    )
