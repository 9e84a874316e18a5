"""The shapes of a problem as measured faces with names. Nothing here knows OpenFOAM."""
