"""Thin adapters to other tools, each of which is an extra."""
