"""From a flow described in plain words to a checked OpenFOAM result.

The names in `__all__` are the public Python interface. Everything else may change between releases.
"""

import importlib
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foam_agent.errors import FoamAgentError, RefusedError
    from foam_agent.flows.recover import replay, resume
    from foam_agent.flows.simulate import fix, simulate
    from foam_agent.flows.study import refine, sweep
    from foam_agent.problem.model import Problem
    from foam_agent.runs.result import SimulationResult
    from foam_agent.studies.result import StudyResult

__all__ = [
    "FoamAgentError",
    "Problem",
    "RefusedError",
    "SimulationResult",
    "StudyResult",
    "fix",
    "refine",
    "replay",
    "resume",
    "simulate",
    "sweep",
]

# Importing Prefect takes seconds, which `foam-agent --help` and the library should not pay.
_MODULES = {
    "FoamAgentError": "errors",
    "Problem": "problem.model",
    "RefusedError": "errors",
    "SimulationResult": "runs.result",
    "StudyResult": "studies.result",
    "fix": "flows.simulate",
    "refine": "flows.study",
    "replay": "flows.recover",
    "resume": "flows.recover",
    "simulate": "flows.simulate",
    "sweep": "flows.study",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # In a terminal, Prefect otherwise reports its first import and first flow run to its maker.
    os.environ.setdefault("DO_NOT_TRACK", "1")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
