"""The source of a field's initial and boundary values, edited one patch at a time."""

from collections.abc import Mapping
from dataclasses import dataclass

from foam_agent.build.tutorial.editor import Editor, Value, same
from foam_agent.openfoam import values
from foam_agent.openfoam.changes import Edit, Reason
from foam_agent.openfoam.expansion import Tree, as_text
from foam_agent.openfoam.fields import condition_on
from foam_agent.openfoam.inputs import common_name, own_name, starting_fields
from foam_agent.openfoam.mesh import CONSTRAINTS, Patch
from foam_agent.openfoam.patches import patches_for, roles
from foam_agent.openfoam.writing import uniform
from foam_agent.problem.requirements import Boundary, Role

# Where a condition has one of these, its `value` is only a first guess.
IMPOSING_KEYS = (
    "uniformValue",
    "freestreamValue",
    "p0",
    "T0",
    "meanValue",
    "outletValue",
    "fieldInf",
    "UInf",
    "inletVelocity",
    "referenceField",
)
BACKFLOW_KEYS = ("inletValue", "uniformInletValue")
FUNCTION_KEYS = ("uniformValue", "uniformInletValue", "meanValue", "fieldInf")
FIXING_TYPES = ("fixedValue", "prghPressure", "movingWallVelocity")


def uniform_value(text: "str | Tree | None") -> list[float]:
    """The components of a value that is the same everywhere and always; else none."""
    if not isinstance(text, str):
        return []
    bare = text.removeprefix("uniform").removeprefix("constant").strip()
    return values.numbers(bare) if values.value_type(bare) in ("label", "scalar", "vector") else []


def plain(components: list[float]) -> float | list[float]:
    return components[0] if len(components) == 1 else components


def imposing_key(condition: Tree) -> str | None:
    """The entry whose value a condition holds the field to, if there is one."""
    if condition.get("type") == "prghPressure":
        return "p"
    if condition.get("type") == "SRFVelocity":
        return "inletValue"
    if condition.get("type") in FIXING_TYPES:
        return "value"
    return next((key for key in IMPOSING_KEYS if key in condition), None)


def spelt_for(key: str, condition: Tree, value: Value) -> str:
    """A value as that entry takes it: a field, or a function of time."""
    written = str(condition.get(key, "uniform"))
    if key not in FUNCTION_KEYS and written.startswith(("uniform", "nonuniform")):
        return uniform(value)
    is_plain = key == "UInf" or values.numbers(written[:2])
    return values.to_text(value) if is_plain else f"constant {values.to_text(value)}"


@dataclass(frozen=True)
class FieldFile:
    editor: Editor
    name: str
    region: str
    file: str
    prefix: str = ""
    """The way to the field's entries, where a `changeDictionaryDict` holds them."""

    @classmethod
    def of(cls, editor: Editor, name: str, region: str = "") -> "FieldFile | None":
        overrides = f"system/{region}/changeDictionaryDict"
        name = name if region else own_name(editor.case, name)
        if region and name in editor.tree(overrides):
            return cls(editor, name, region, overrides, f"{name}/")
        file = f"0/{region}/{name}" if region else f"0/{name}"
        is_field = editor.case.has(file) and "internalField" in editor.tree(file)
        return cls(editor, name, region, file) if is_field else None

    @classmethod
    def names(cls, editor: Editor, region: str = "") -> list[str]:
        found = starting_fields(editor.case, region)
        found += editor.tree(f"system/{region}/changeDictionaryDict") if region else []
        return sorted(set(found) - {"FoamFile", "boundary"})

    @classmethod
    def called(cls, editor: Editor, name: str) -> list["FieldFile"]:
        """The field in every region, or else its twin in each phase."""
        fields = []
        for region in editor.case.mesh_regions:
            known = cls.names(editor, region)
            names = [name] if name in known else [own for own in known if common_name(own) == name]
            fields += [field for own in names if (field := cls.of(editor, own, region))]
        return fields

    @property
    def dimensions(self) -> tuple[float, ...] | None:
        source = f"0/{self.name}" if self.prefix else self.file
        return values.dimensions(self.editor.get(source, "dimensions"))

    @property
    def internal(self) -> list[float]:
        return uniform_value(self.editor.get(self.file, self.internal_entry))

    @property
    def internal_entry(self) -> str:
        return f"{self.prefix}internalField"

    @property
    def patches(self) -> list[Patch]:
        """Those on which a condition can be chosen."""
        mesh = self.editor.mesh(self.region)
        patches = mesh.facts.patches if mesh else ()
        return [patch for patch in patches if patch.faces and not patch.type.startswith(CONSTRAINTS)]

    def patches_at(self, boundary: Boundary) -> list[Patch]:
        mesh = self.editor.mesh(self.region)
        meant = patches_for(boundary, self.editor.case, mesh.facts, self.region) if mesh else []
        return [patch for patch in meant if not patch.type.startswith(CONSTRAINTS)]

    @property
    def roles(self) -> dict[str, Role | None]:
        mesh = self.editor.mesh(self.region)
        return roles(self.editor.case, mesh.facts, self.region) if mesh else {}

    def sibling(self, *names: str) -> "FieldFile | None":
        """The first of these fields that the same region has."""
        return next(filter(None, (FieldFile.of(self.editor, name, self.region) for name in names)), None)

    def entry(self, patch: Patch) -> str:
        return f"{self.prefix}boundaryField/{patch.name}"

    def is_fixed(self, patch: Patch, key: str) -> bool:
        return self.editor.is_fixed(self.file, f"{self.entry(patch)}/{key}")

    def condition(self, patch: Patch) -> Tree:
        return condition_on(self.editor.tree(self.file, f"{self.prefix}boundaryField"), patch)

    def imposed(self, patch: Patch) -> list[float]:
        condition = self.condition(patch)
        return uniform_value(condition.get(imposing_key(condition) or ""))

    def update(self, patch: Patch, entries: Mapping[str, str], reason: Reason) -> None:
        """Change entries of one patch's condition. A new `type` replaces the whole condition."""
        if reason.is_assumed:
            entries = {key: text for key, text in entries.items() if not self.is_fixed(patch, key)}
        else:
            self.editor.fixed |= {(self.file, f"{self.entry(patch)}/{key}") for key in entries}
        old = self.condition(patch)
        differing = {key: text for key, text in entries.items() if not same(_text(old.get(key)), text)}
        if not differing:
            return
        others = {other: self.condition(other) for other in self.patches if other.name != patch.name}
        internal = self.editor.get(self.file, self.internal_entry)
        if "type" in differing:
            self._write(patch, dict(entries), reason)
        elif self._has_own_entry(patch):
            for key, text in differing.items():
                self._edit(f"{self.entry(patch)}/{key}", text, reason)
        else:
            self._write(patch, {**old, **differing}, reason)
        self._keep(others, internal, patch)

    def set_internal(self, value: Value, reason: Reason, *, boundaries_follow: bool = False) -> None:
        """Change the initial value. Imposed values that are written as `$internalField` stay, unless told."""
        before = {patch: self.condition(patch) for patch in self.patches}
        self.editor.set(self.file, self.internal_entry, uniform(value), reason)
        for patch, condition in before.items():
            key = imposing_key(condition)
            if key and key in condition and (not boundaries_follow or self.is_fixed(patch, key)):
                self._restore(patch, key, as_text(condition[key]))

    def _has_own_entry(self, patch: Patch) -> bool:
        node = self.editor.case.dictionary(self.file).find(self.entry(patch))
        return node is not None and node.key == patch.name and node.form == "dictionary"

    def _restore(self, patch: Patch, key: str, text: str) -> None:
        if same(_text(self.condition(patch).get(key)), text):
            return
        reason = Reason(f"Keep {self.name} on {patch.name}, which shared its value with the initial field")
        if self._has_own_entry(patch):
            self._edit(f"{self.entry(patch)}/{key}", text, reason)
        else:
            self._write(patch, self.condition(patch) | {key: text}, reason)

    def _keep(self, others: Mapping[Patch, Tree], internal: str | None, edited: Patch) -> None:
        """Undo what an edit did to other entries by way of their macros."""
        reason = Reason(f"Keep a value that was written as a copy of the one on {edited.name}")
        if internal and self.editor.get(self.file, self.internal_entry) != internal:
            self._edit(self.internal_entry, internal, reason)
        for patch, condition in others.items():
            if self.condition(patch) != condition:
                self._write(patch, condition, reason)

    def _write(self, patch: Patch, condition: Tree, reason: Reason) -> None:
        self._edit(self.entry(patch), as_text(condition), reason)

    def _edit(self, entry: str, text: str, reason: Reason) -> None:
        self.editor.apply(Edit(file=self.file, entry=entry, value=text, reason=reason))


def _text(value: "str | Tree | None") -> str | None:
    return None if value is None else as_text(value)
