"""Words become a Problem, by rules or by a model, with no tutorial and no knowledge base."""
