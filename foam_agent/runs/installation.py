"""`openfoam.json`: the installation that a run's case is written for. The run stays with it."""

from pathlib import Path

from pydantic import BaseModel

from foam_agent.checks.findings import Finding
from foam_agent.files import write_atomically
from foam_agent.runs.folder import RunFolder

_FILE = "openfoam.json"


class InstallationUsed(BaseModel, frozen=True):
    version: str
    root: Path | None = None
    notes: tuple[str, ...] = ()
    """Why it is not the user's own, and what was done to a case to run it there."""
    foreign_code: str = ""
    """What a case from elsewhere runs beside OpenFOAM's own programs. With any, all runs in the sandbox."""

    @classmethod
    def of(cls, folder: RunFolder) -> "InstallationUsed | None":
        """None until one is chosen. A run of an earlier release knows only the version."""
        if (file := folder.root / _FILE).is_file():
            return cls.model_validate_json(file.read_bytes())
        version = folder.load().openfoam_version if folder.record_file.is_file() else ""
        return cls(version=version) if version else None

    def save(self, folder: RunFolder) -> None:
        write_atomically(folder.root / _FILE, self.model_dump_json(indent=2).encode())

    @property
    def findings(self) -> list[Finding]:
        notes = [("other_openfoam", note) for note in self.notes]
        if self.foreign_code:
            note = (
                f"The case has code of its own ({self.foreign_code}), so it runs with no network and no "
                "home folder, unless FOAM_AGENT_ALLOW_UNCONFINED=true."
            )
            notes.append(("confined", note))
        return [
            Finding(code=code, symptom="installation", severity="warning", message=note)
            for code, note in notes
        ]
