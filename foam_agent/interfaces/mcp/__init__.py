"""`foam-agent mcp`: the product as tools for an assistant, whose own model does the reasoning."""
