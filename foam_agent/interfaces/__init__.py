"""The ways in which people and programs reach the flows."""
