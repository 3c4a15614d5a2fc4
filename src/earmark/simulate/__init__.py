"""What rooms, lines, codecs and processing do to speech, for training and calibration."""
