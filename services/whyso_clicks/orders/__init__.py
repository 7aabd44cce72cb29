"""Keeps one record for each order, from its statements, purchase clicks and refunds."""
