"""Whether a case can run, and whether its results can be trusted."""
