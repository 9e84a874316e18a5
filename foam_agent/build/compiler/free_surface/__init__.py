"""Two fluids that do not mix."""
