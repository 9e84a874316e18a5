"""From the words of a follow-up or a sweep to a changed Problem."""
