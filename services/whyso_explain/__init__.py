"""The explanation service: chooses, compares and words recommendations. It only reads."""
