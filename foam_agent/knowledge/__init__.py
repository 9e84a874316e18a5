"""What the installed tutorials and commands teach."""
