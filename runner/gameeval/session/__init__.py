"""Episodes that the caller steps, from a loop of its own."""
