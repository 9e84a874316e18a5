"""What people take from a solved case: quantities, pictures and the report."""
