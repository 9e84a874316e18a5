"""The native libraries that gmsh and PyVista need, and bubblewrap, installed once and without root."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from foam_agent.files import write_atomically
from foam_agent.openfoam.installation import keyless
from foam_agent.openfoam.provision import install_packages, taking_turn

_PACKAGES = (
    "bubblewrap", "fontconfig", "libgl", "libglu", "libgomp", "mesalib", "xorg-libxcursor", "xorg-libxext",
    "xorg-libxfixes", "xorg-libxft", "xorg-libxinerama", "xorg-libxrender",
)  # fmt: skip


@dataclass(frozen=True)
class Graphics:
    prefix: Path

    @property
    def bubblewrap(self) -> Path:
        return self.prefix / "bin" / "bwrap"

    def environment(self) -> dict[str, str]:
        """A keyless environment in which a child Python can import gmsh and render off screen."""
        # An OpenFOAM that the user has sourced brings libraries of its own, which must not come first.
        return keyless(os.environ) | {"LD_LIBRARY_PATH": str(self.prefix / "lib")}


def find_graphics(home: Path) -> Graphics | None:
    """The libraries, if `provide_graphics` has finished installing them."""
    marker = _marker(home)
    complete = marker.is_file() and tuple(marker.read_text().split()) == _PACKAGES
    return Graphics(marker.parent) if complete else None


def provide_graphics(home: Path, progress: Callable[[str], None] | None = None) -> Graphics:
    prefix = _marker(home).parent
    if find_graphics(home) is None:
        with taking_turn(home / "graphics.lock", progress):
            if find_graphics(home) is None:
                if progress:
                    progress(f"Installing meshing and rendering libraries into {prefix} (400 MB, once)")
                install_packages(prefix, list(_PACKAGES))
                write_atomically(_marker(home), "\n".join(_PACKAGES).encode())
    return Graphics(prefix)


def _marker(home: Path) -> Path:
    return home.absolute() / "graphics" / "packages.txt"
