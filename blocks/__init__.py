"""Configuration that can be saved in Prefect and edited in its UI."""
