"""A case's setFieldsDict: the values that it sets everywhere, and those in regions."""

import re
from dataclasses import dataclass

from foam_agent.build.tutorial.editor import Editor, same
from foam_agent.build.tutorial.field_files import plain
from foam_agent.openfoam import values
from foam_agent.openfoam.case import SET_FIELDS_DICT
from foam_agent.openfoam.changes import Edit, NewFile, Reason, header
from foam_agent.openfoam.script import Script, Step

DEFAULTS = "defaultFieldValues"

_SETTING = re.compile(r"(vol\w+FieldValue)\s+(\S+)\s+(\([^()]*\)|[^\s()]+)")


@dataclass(frozen=True)
class SetFields:
    editor: Editor

    @property
    def regions(self) -> list[str]:
        """The paths of those that choose cells."""
        return [f"regions/{index}" for index, kind in enumerate(self._kinds) if kind.endswith("ToCell")]

    @property
    def face_regions(self) -> list[str]:
        return [f"regions/{index}" for index, kind in enumerate(self._kinds) if kind.endswith("ToFace")]

    def kind(self, region: str) -> str:
        return self._kinds[int(region.partition("/")[2])]

    def numbers(self, region: str, *keys: str) -> list[float]:
        return [
            part
            for key in keys
            for part in values.numbers(self.editor.get(SET_FIELDS_DICT, f"{region}/{key}"))
        ]

    def value(self, region: str, name: str) -> list[float]:
        setting = self._settings(region).get(name)
        return values.numbers(setting[1]) if setting else []

    def set_value(self, region: str, name: str, value: list[float] | None, reason: Reason) -> None:
        """Set a field in a region or in DEFAULTS, or leave it out if `value` is None."""
        settings = self._settings(region)
        text = None if value is None else values.to_text(plain(value))
        if same(settings[name][1] if name in settings else None, text):
            return
        if value is None or text is None:
            del settings[name]
        else:
            settings[name] = ("volScalarFieldValue" if len(value) == 1 else "volVectorFieldValue", text)
        lines = "".join(f"    {kind} {field} {own}\n" for field, (kind, own) in settings.items())
        self._edit(self._list(region), f"(\n{lines})", reason)

    def add_region(self, kind: str, shape: dict[str, str], reason: Reason) -> str:
        self._ensure_run(reason)
        region = f"regions/{len(self._kinds)}"
        lines = "".join(f"    {key:<11} {text};\n" for key, text in (shape | {"fieldValues": "()"}).items())
        self._edit(region, f"{kind}\n{{\n{lines}}}", reason)
        return region

    @property
    def can_run(self) -> bool:
        return self.editor.case.has(SET_FIELDS_DICT) or Script.of(self.editor.case) is not None

    @property
    def _kinds(self) -> list[str]:
        if not self.editor.case.has(SET_FIELDS_DICT):
            return []
        written = self.editor.case.dictionary(SET_FIELDS_DICT)
        listing = written.find("regions")
        return [node.key for node in written.children(listing)] if listing else []

    def _list(self, region: str) -> str:
        return region if region == DEFAULTS else f"{region}/fieldValues"

    def _settings(self, region: str) -> dict[str, tuple[str, str]]:
        listed = self.editor.get(SET_FIELDS_DICT, self._list(region)) or ""
        return {name: (kind, text) for kind, name, text in _SETTING.findall(listed)}

    def _edit(self, entry: str, text: str, reason: Reason) -> None:
        self.editor.apply(Edit(file=SET_FIELDS_DICT, entry=entry, value=text, reason=reason))

    def _ensure_run(self, reason: Reason) -> None:
        if not self.editor.case.has(SET_FIELDS_DICT):
            text = f"{header(SET_FIELDS_DICT)}\n{DEFAULTS} ();\n\nregions\n(\n);\n"
            self.editor.apply(NewFile(file=SET_FIELDS_DICT, text=text, reason=reason))
        script = Script.of(self.editor.case)
        if script and not any(step.application == "setFields" for step in script.all_steps):
            self.editor.apply(script.initialising_with(Step(application="setFields")).as_change(reason))
