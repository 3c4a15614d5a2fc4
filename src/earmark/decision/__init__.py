"""From raw scores to verdicts: gates, normalisation, calibration and thresholds."""
