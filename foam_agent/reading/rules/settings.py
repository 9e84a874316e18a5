"""The entries of a template that have a name in plain words; see settings.toml."""

import re
from collections.abc import Iterator

from foam_agent.reading.rules.glossary import Setting, Subject, settings
from foam_agent.reading.rules.template import Template


def fitting_settings(template: Template) -> Iterator[tuple[Setting, Subject]]:
    """Each setting that the template has, with its first entry."""
    return ((setting, entries[0]) for setting, entries in _fitting(template))


def entries_like(subject: Subject, template: Template) -> list[Subject]:
    """The entry, and those that go with it in the other injectors."""
    return next((entries for _, entries in _fitting(template) if entries[0] == subject), [subject])


def _fitting(template: Template) -> Iterator[tuple[Setting, list[Subject]]]:
    entries = (*template.entries, *template.start_entries)
    paths = {f"{file}:{path}": (file, path, value) for file, path, value in entries}
    words = (f"{place}={value}" for place, (_, _, value) in paths.items() if value.isidentifier())
    known = "\n".join((*paths, *words, *(f"0/{name}" for name in template.fields)))
    for setting in settings():
        is_barred = setting.unless and re.search(setting.unless, known, re.MULTILINE)
        if is_barred or not re.search(setting.beside, known, re.MULTILINE):
            continue
        fitting = [paths[place] for place in filter(re.compile(setting.entry).search, paths)]
        if len({file for file, _, _ in fitting} if setting.every else fitting) == 1:
            yield (
                setting,
                [Subject("entry", value, path, setting.units, file=file) for file, path, value in fitting],
            )
