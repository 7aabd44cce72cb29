"""Turning what was computed into English that says no more than it shows."""
