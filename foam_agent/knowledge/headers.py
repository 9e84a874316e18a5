"""What OpenFOAM's own headers say about a model that a tutorial selects. Not every installation has them."""

import os
import re
from pathlib import Path

from foam_agent.openfoam.dictionary import read_text
from foam_agent.openfoam.installation import Installation

# A class is named as it is selected, or for that and for what kind of thing it is.
_KIND = re.compile(r"(?:(?:Fv|Point)Patch\w*Field|FunctionObject)?\.H$")
_DESCRIPTION = re.compile(r"^Description\s+(.*?)(?:\n\s*\n|\Z)", re.MULTILINE | re.DOTALL)
_MOST_WORDS = 40


class Headers:
    def __init__(self, installation: Installation) -> None:
        self._paths: dict[str, Path] = {}
        self._said: dict[str, str] = {}
        project = installation.variables.get("WM_PROJECT_DIR")
        roots = [Path(project, "src"), *Path(project).glob("include/OpenFOAM*/src")] if project else []
        for folder, _, files in sorted(found for root in roots for found in os.walk(root)):
            for file in sorted(files):
                if file.endswith(".H"):
                    self._paths.setdefault(_KIND.sub("", file).lower(), Path(folder, file))

    def describe(self, name: str) -> str:
        """The opening of its class's description; empty if there is none."""
        if name not in self._said:
            path = self._paths.get(name.lower())
            found = _DESCRIPTION.search(read_text(path)) if path and path.is_file() else None
            self._said[name] = " ".join(found[1].split()[:_MOST_WORDS]) if found else ""
        return self._said[name]
