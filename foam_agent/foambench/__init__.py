"""FoamBench: its data sets, reference solutions, metrics and score sheets."""
