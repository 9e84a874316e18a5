"""The ways in which a case gets its mesh."""
