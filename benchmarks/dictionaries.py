"""Parse every dictionary under the given folders, and check that an edit and its undoing give the same bytes.

python benchmarks/dictionaries.py [FOLDER ...]    by default, the installed tutorials
"""

import sys
import time
from pathlib import Path

from foam_agent.openfoam.dictionary import Dictionary, read_text
from foam_agent.openfoam.provision import provide_installation
from foam_agent.openfoam.syntax import DictionaryError
from foam_agent.settings import Settings

# These become dictionaries only after m4 or sed has run.
TEMPLATES = {".m4", ".template"}


def round_trips(dictionary: Dictionary) -> bool:
    """The entries' spans tile the text in order, and an entry set and set back changes no byte."""
    ends = [bound for node in dictionary.root.children for bound in (node.start, node.end)]
    name = dictionary.get("FoamFile/object")
    edited = dictionary.set("FoamFile/object", "other").set("FoamFile/object", name) if name else dictionary
    return ends == sorted(ends) and edited.text == dictionary.text


def measure(folder: Path) -> None:
    files = parsed = intact = 0
    seconds = 0.0
    for path in sorted(
        path for path in folder.rglob("*") if path.is_file() and not TEMPLATES & set(path.suffixes)
    ):
        text = read_text(path)
        if "FoamFile" not in text[:3000] or text.startswith("#!"):
            continue
        files += 1
        started = time.process_time()
        try:
            dictionary = Dictionary.parse(text, str(path.relative_to(folder)))
            list(dictionary.triples())
        except DictionaryError as error:
            print(f"  {error}")
            continue
        finally:
            seconds += time.process_time() - started
        parsed += 1
        intact += round_trips(dictionary)
    print(
        f"{folder}: {parsed} of {files} parse ({parsed / files:.2%}) in {seconds:.1f} s of CPU; "
        f"{intact} round-trip"
    )


if __name__ == "__main__":
    for given in sys.argv[1:] or [provide_installation(Settings().home).tutorials]:
        measure(Path(given))
