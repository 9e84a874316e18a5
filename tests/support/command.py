"""The installed command, run as a user runs it."""

import os
import subprocess
import sys
from pathlib import Path

FOAM_AGENT = Path(sys.executable).with_name("foam-agent")


def foam_agent(*arguments, cwd=None, **variables):
    finished = subprocess.run(
        [FOAM_AGENT, *arguments],
        cwd=cwd,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert "Traceback" not in finished.stderr, finished.stderr
    return finished
