"""Holds each statement of a request against the finished case."""
