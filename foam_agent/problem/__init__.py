"""What is asked for: the Problem, requirements, units and materials."""
