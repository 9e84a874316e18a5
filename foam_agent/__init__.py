"""From a flow described in plain words to a checked OpenFOAM result."""
