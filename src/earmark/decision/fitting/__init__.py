"""Fitting a calibration to labelled material. Nothing here is needed to verify."""
