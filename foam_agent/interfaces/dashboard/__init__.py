"""A read-only monitoring page over the runs and benchmark batches in the registry."""
