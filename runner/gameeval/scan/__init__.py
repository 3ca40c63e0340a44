"""Finds the oracles that a page exposes, by how its values behave."""
