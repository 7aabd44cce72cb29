"""Builds the answers to requests, from what the layers below have chosen, compared and counted."""
