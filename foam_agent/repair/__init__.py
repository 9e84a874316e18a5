"""Mending a case that failed."""
