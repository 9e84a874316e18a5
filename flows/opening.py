"""The settings and the folder that a new run begins with."""

from pathlib import Path
from typing import Any

from foam_agent.blocks.configuration import resolve_settings
from foam_agent.errors import RefusedError
from foam_agent.meshing.external import mesh_format
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord
from foam_agent.settings import JOB_SETTINGS, Settings, settings_from
from foam_agent.studies.inheritance import earlier_run


def run_settings(origin: Path | None, mesh: Path | None, **flags: Any) -> Settings:
    """Also refuses, before any folder is made, an origin or a mesh that is none."""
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
    folder = RunFolder.create(
        out, record, outside=record.follows.origin if record.follows else record.mesh_file
    )
    if mesh:
        with folder.updating() as record:
            record.mesh_file = folder.keep_input(mesh)
    return folder
