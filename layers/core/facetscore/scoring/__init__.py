"""From a turn and its facets to scores: prompts, readings, calibration and explanations."""
