"""The review service: mines opinions from reviews into cases and profiles."""
