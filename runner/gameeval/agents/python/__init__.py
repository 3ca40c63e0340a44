"""Agents that are Python classes: `act(step)`, and if they like `start(start)` and `end(step)`."""
