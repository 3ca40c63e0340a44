"""Agents that are a program, and speak JSON Lines."""
