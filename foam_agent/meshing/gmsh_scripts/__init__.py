"""Scripts that run in the sandbox. Each stands alone, and imports nothing of this project."""
