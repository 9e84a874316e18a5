"""Usage: python -m redraw [OUT [CASE [--wait]]]. Prints one line of JSON for each picture.

With --wait it loads what it can, and draws once a line arrives on its input.
"""

import json
import sys
from pathlib import Path

from .drawing import Drawing
from .figures import draw
from .scenes import flat_plotter
from .source import Source


def main(out: str = "pictures", case: str = ".") -> int:
    source, failures = Source(Path(case) / "case.foam"), 0
    Path(out).mkdir(parents=True, exist_ok=True)
    for entry in json.loads((Path(case) / "redraw" / "pictures.json").read_bytes()):
        drawing, fault = Drawing(**entry), ""
        try:
            draw(drawing, source, Path(out) / drawing.file)
        except Exception as error:  # noqa: BLE001  # whatever VTK raises for one picture, the others are drawn
            fault, failures = str(error) or type(error).__name__, failures + 1
        print(json.dumps({"file": drawing.file, "fault": fault}), flush=True)
    return min(failures, 1)


if __name__ == "__main__":
    if sys.argv[3:] == ["--wait"]:
        flat_plotter().screenshot()
        if not sys.stdin.readline():
            sys.exit()
    sys.exit(main(*sys.argv[1:3]))
