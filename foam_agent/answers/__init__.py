"""The numbers that a request asks for: set up before the solve, and read back after it."""
