"""Plays a stored episode again, to verify it or to make a GIF of it."""
