"""The players: built-in, Python classes, programs, models and computer use. kinds.py lists them."""
