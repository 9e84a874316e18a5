"""Read a domain's shape, its bodies and the roles of its boundaries from a request."""

from collections.abc import Sequence

from foam_agent.reasoning.protocols import Context, FailedScript


class RulesMesher:
    def gmsh_script(self, context: Context, failures: Sequence[FailedScript]) -> str | None:
        """Rules write no code."""
        return None
