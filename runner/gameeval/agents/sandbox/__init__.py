"""Agents that run in bubblewrap, out of sight of the run folder, the games and other processes."""
