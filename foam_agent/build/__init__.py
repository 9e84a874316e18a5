"""The two builders of a case: the compiler, and the edits to a tutorial."""
