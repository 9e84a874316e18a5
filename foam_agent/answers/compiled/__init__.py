"""The answers of a Problem: measured while its case is solved, and read when they have settled."""
