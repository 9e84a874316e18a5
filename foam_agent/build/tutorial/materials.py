"""Where a case keeps the constants of each of its materials, in either fork's files."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from foam_agent.build.tutorial.editor import Editor
from foam_agent.openfoam.expansion import Tree
from foam_agent.openfoam.materials import (
    GAS_CONSTANT,
    GASES,
    IDEAL_GASES,
    LIGHTEST_LIQUID,
    MATERIAL_FILES,
    listed_phases,
)

_FILES = (*MATERIAL_FILES, "phaseProperties", "thermalProperties")


class Place(NamedTuple):
    file: str
    entry: str


def places(editor: Editor, file: str, key: str, under: str = "") -> list[Place]:
    """The entries of that name that the solver reads: not those of a model that is not selected."""
    if under and not editor.tree(file, under):
        return [Place(file, f"{under}{key}")] if editor.get(file, f"{under}{key}") else []
    return [Place(file, entry) for entry in _entries(editor.tree(file, under), key, under, frozenset())]


def _entries(tree: Tree, key: str, path: str, selected: frozenset[str]) -> Iterator[str]:
    selected |= {value for value in tree.values() if isinstance(value, str)}
    for name, value in tree.items():
        if isinstance(value, str):
            yield from [path + name] if name == key else []
        elif name == key and "value" in value:
            yield f"{path}{name}/value"
        elif name not in ("FoamFile", "thermoType") and (
            not name.endswith("Coeffs") or name.removesuffix("Coeffs") in selected
        ):
            yield from _entries(value, key, f"{path}{name}/", selected)


@dataclass(frozen=True)
class Material:
    editor: Editor
    name: str
    """Its phase or region; empty in a case of one material."""
    sources: tuple[Place, ...]
    """Each file, with the path under which this material's entries lie."""

    def find(self, *keys: str) -> Place | None:
        for key in keys:
            for file, under in self.sources:
                # The fluid that carries particles has its name after each keyword.
                carrier = self.editor.get(file, "continuousPhase")
                own = places(self.editor, file, f"{key}.{carrier}", under) if carrier else []
                if found := own or places(self.editor, file, key, under):
                    return found[0]
        return None

    def number(self, *keys: str) -> float | None:
        place = self.find(*keys)
        return self.editor.number(*place) if place else None

    @property
    def thermo_file(self) -> str | None:
        return next((file for file, _ in self.sources if self.editor.tree(file, "thermoType")), None)

    def thermo(self, aspect: str) -> str:
        return (self.thermo_file and self.editor.get(self.thermo_file, f"thermoType/{aspect}")) or ""

    @property
    def is_solid(self) -> bool:
        return "Solid" in self.thermo("type") or self.find("E") is not None

    @property
    def is_ideal_gas(self) -> bool:
        return self.thermo("equationOfState") in IDEAL_GASES

    @property
    def is_liquid(self) -> bool:
        return not self.is_solid and (self.number("rho", "rho0") or 0) > LIGHTEST_LIQUID

    @property
    def gas_constant(self) -> float | None:
        weight = self.number("molWeight")
        return GAS_CONSTANT / weight if weight and self.is_ideal_gas else None

    @property
    def heat_capacity(self) -> float | None:
        """At constant pressure."""
        at_volume = self.number("Cv")
        return self.number("Cp", "Cp0") or (at_volume and at_volume + (self.gas_constant or 0))


def materials_of(editor: Editor) -> list[Material]:
    found = []
    for region in editor.case.mesh_regions:
        folder = f"constant/{region}/" if region else "constant/"
        files = [folder + name for name in _FILES if editor.case.has(folder + name)]
        phases = list(_phases(editor, folder, files))
        found += phases or [Material(editor, region, tuple(Place(file, "") for file in files))]
    return [material for material in found if material.sources]


def _phases(editor: Editor, folder: str, files: list[str]) -> Iterator[Material]:
    listing = next((file for file in files if "phases" in editor.tree(file)), None)
    if listing is None:
        return
    listed = editor.get(listing, "phases") or ""
    nested = "{" in listed
    for name in listed_phases(listed):
        own = [Place(file, "") for stem in _FILES if editor.case.has(file := f"{folder}{stem}.{name}")]
        shared = [Place(file, f"{name}/") for file in files if editor.tree(file, name)]
        yield Material(
            editor, name, (*own, *shared, *([Place(listing, f"phases/{name}/")] if nested else []))
        )


def materials_for(editor: Editor, phase: str | None) -> list[Material]:
    """The materials that the user means. With no phase named, that is the liquid or else the fluid."""
    materials = materials_of(editor)
    word = (phase or "").lower()
    named = [material for material in materials if word and word == material.name.lower()]
    named = named or [material for material in materials if word and word in material.name.lower()]
    if named or len(materials) == 1:
        return named or materials
    if word == "solid":
        return [material for material in materials if material.is_solid]
    fluids = [material for material in materials if not material.is_solid]
    liquids = [material for material in fluids if material.is_liquid]
    if word in GASES:
        fitting = [material for material in fluids if material not in liquids]
    elif word in ("", "fluid"):
        fitting = liquids or fluids
    else:
        # In a case with solids, a name that it lacks may as well be a metal's.
        fitting = liquids if word == "liquid" or fluids == materials else []
    return fitting if len(fitting) == 1 else []
