"""The one folder whose files an assistant may name."""

from dataclasses import dataclass
from pathlib import Path

from foam_agent.errors import RefusedError
from foam_agent.geometry.mesh_files import refuse
from foam_agent.meshing.external import mesh_format
from foam_agent.runs.folder import RunFolder, fresh_folder


def inside(root: Path, name: Path | str) -> Path:
    """The real path, if neither the name nor a link on its way leads out of `root`."""
    try:
        path = (root / name).resolve()
    except (ValueError, RuntimeError) as error:
        raise RefusedError(f"{str(name)[:200]!r} is not a usable path") from error
    if not path.is_relative_to(root.resolve()):
        raise RefusedError(f"{name} leads out of {root}")
    return path


@dataclass(frozen=True)
class Workspace:
    root: Path

    def folder(self, case: str) -> RunFolder:
        """Where the case is, or is about to be."""
        if case in ("", "..") or Path(case).name != case:
            raise RefusedError(f"{case[:200]!r} is not a case's id. `status` with no case lists them.")
        return RunFolder(root=inside(self.root, Path("runs", case)))

    def existing(self, case: str) -> RunFolder:
        if not (folder := self.folder(case)).record_file.is_file():
            raise RefusedError(f"There is no case {case[:200]!r}. `status` with no case lists them.")
        for part in folder.root.iterdir():
            inside(folder.root, part.name)
        return folder

    def cases(self) -> list[str]:
        """Newest first."""
        records = inside(self.root, "runs").glob("*/run.json")
        return [
            path.parent.name
            for path in sorted(records, key=lambda path: -path.stat().st_mtime)
            if not path.parent.is_symlink()
        ]

    def new_case(self, name: str | None, request: str) -> str:
        if name and self.folder(name).root.exists():
            raise RefusedError(f"runs/{name} exists already, and nothing is overwritten. Give another name.")
        return name or fresh_folder(request).name

    def job_folder(self, case: str) -> Path:
        """Apart from the run's own, which has to be empty when a run starts."""
        return inside(self.root, Path(".foam-agent", self.folder(case).root.name))

    def confined(self, name: Path | str) -> Path:
        """A file or a whole folder of the workspace."""
        path = inside(self.root, name)
        for part in path.rglob("*") if path.is_dir() else ():
            inside(self.root, part)
        return path

    def mesh(self, name: str, *, or_cad: bool = False) -> Path:
        path = self.confined(name)
        if mesh_format(path) in ("step", "iges") and not or_cad:
            refuse(path, "a tutorial's case takes no CAD file. Give it to run_request, or export it as STL")
        return path
