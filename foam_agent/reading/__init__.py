"""The agents' judgement, given by a language model or by rules."""
