"""Whether a tutorial's case is what the words of a request describe."""
