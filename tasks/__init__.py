"""The agents, as retryable Prefect tasks over the library."""
