"""The faults that reach a user as one line, with no traceback."""


class FoamAgentError(Exception):
    """The work cannot go on. The message names the cause and, where there is one, the way out."""

    exit_code = 1


class RefusedError(FoamAgentError):
    """The request or an input is at fault, so trying again unchanged cannot help."""

    exit_code = 2


class InstallationError(FoamAgentError):
    """OpenFOAM or another part of the set-up is missing or broken. No edit to a case can mend that."""


class PassingError(FoamAgentError):
    """A fault that may go away by itself, such as a rate limit. Tasks retry on this and on nothing else."""
