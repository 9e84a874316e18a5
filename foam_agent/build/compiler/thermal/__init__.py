"""Heat in fluids and solids: forced, natural and mixed convection, conduction, and both together."""
