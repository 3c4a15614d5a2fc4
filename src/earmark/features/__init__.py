"""Front ends: pure array functions from samples to frames of features."""
