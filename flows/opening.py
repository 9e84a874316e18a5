"""The settings and the folder that a new run begins with."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from foam_agent.blocks.configuration import resolve_settings
from foam_agent.build.compiler.coverage import refuse_uncovered
from foam_agent.errors import RefusedError
from foam_agent.geometry.volume_files import copy_companions
from foam_agent.meshing.external import mesh_format
from foam_agent.problem.file import paths_of, read_problem, with_paths_from, with_values
from foam_agent.problem.model import Problem
from foam_agent.reading.own_units import units_in
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord
from foam_agent.runs.request import clean_request
from foam_agent.settings import JOB_SETTINGS, Settings, settings_from
from foam_agent.studies.inheritance import earlier_run


def request_or_problem(
    request: str, problem: Problem | Path | None, *, is_alone: bool
) -> tuple[str, Problem | None]:
    """A problem's title stands for its request wherever a run is listed."""
    if problem is None:
        return clean_request(request), None
    if request.strip() or not is_alone:
        raise RefusedError("A problem says everything itself, so it takes no request, --mesh or --from.")
    if isinstance(problem, Problem):
        given, name = with_paths_from(problem, Path.cwd()), "A problem"
    else:
        given, name = read_problem(problem.expanduser()), problem.name
    refuse_uncovered(given)
    return clean_request(given.title or name), given


def run_settings(
    parameters: Mapping[str, Any], origin: Path | None = None, mesh: Path | None = None
) -> Settings:
    """Those of a flow's parameters that are named as settings are its flags.

    Also refuses, before any folder is made, an origin or a mesh that is none.
    """
    flags = {name: value for name, value in parameters.items() if name in Settings.model_fields}
    if origin and mesh:
        raise RefusedError(
            "--from keeps the earlier geometry, so it cannot take --mesh. Start a new run for that."
        )
    if mesh:
        mesh_format(mesh)
    if flags.get("slurm") is None and any(flags.get(name) for name in JOB_SETTINGS):
        flags["slurm"] = True
    earlier = earlier_run(origin) if origin else None
    # A case that was sized for a cluster must not land on its login node for want of a flag.
    if earlier and earlier.settings.get("slurm") and (given := settings_from(**flags)).slurm is not False:
        left_open = {"slurm", "cores", *JOB_SETTINGS} - given.model_fields_set
        flags |= {name: earlier.settings.get(name) for name in left_open}
    return resolve_settings(**flags)


def open_run(out: Path, record: RunRecord, settings: Settings, mesh: Path | None) -> RunFolder:
    record.mesh_file = mesh and mesh.resolve()  # until its copy is whole
    # A run that is killed in its first moment is then resumed with its own settings too.
    record.settings = settings.recorded()
    earlier = earlier_run(record.follows.origin) if record.follows else None
    written = [*record.units, *units_in(record.request), *(earlier.units if earlier else ())]
    record.units = list(dict.fromkeys(written))
    folder = RunFolder.create(
        out, record, outside=record.follows.origin if record.follows else record.mesh_file
    )
    with folder.updating() as record:
        record.mesh_file = _kept(mesh, folder) if mesh else None
        record.problem = _with_own_files(record.problem, folder) if record.problem else None
    return folder


def _kept(path: Path, folder: RunFolder) -> Path:
    copy_companions(path, folder.inputs)
    return folder.keep_input(path)


def _with_own_files(problem: Problem, folder: RunFolder) -> Problem:
    """Each file that the problem names is copied in, so that the run can be repeated without it."""
    paths = paths_of(problem)
    for path in (each for each in paths.values() if not each.exists()):
        raise RefusedError(f"The problem names {path}, and there is no such file")
    # A copy takes the name of the file itself, not that of a link to it.
    if len({path.resolve().name for path in paths.values()}) < len(set(paths.values())):
        raise RefusedError(
            "Two of the problem's files, or those that they link to, have the same name. Rename one."
        )
    kept = {path: _kept(path, folder) for path in set(paths.values())}
    return with_values(problem, {place: kept[path] for place, path in paths.items()})
