"""The entries of a template that have a name in plain words; see settings.toml."""

import re
from collections.abc import Iterator

from foam_agent.reasoning.rules.glossary import Setting, Subject, settings
from foam_agent.reasoning.rules.template import Template


def fitting_settings(template: Template) -> Iterator[tuple[Setting, Subject]]:
    """Each setting that just one entry fits, with that entry."""
    entries = (*template.entries, *template.start_entries)
    paths = {f"{file}:{path}": (file, path, value) for file, path, value in entries}
    words = (f"{place}={value}" for place, (_, _, value) in paths.items() if value.isidentifier())
    known = "\n".join((*paths, *words, *(f"0/{name}" for name in template.fields)))
    for setting in settings():
        if re.search(setting.beside, known, re.MULTILINE):
            fitting = [paths[place] for place in filter(re.compile(setting.entry).search, paths)]
            if len(fitting) == 1:
                file, path, value = fitting[0]
                yield setting, Subject("entry", value, path, setting.units, file=file)
