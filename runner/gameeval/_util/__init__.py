"""Plumbing that knows nothing of games: terminal text, images, JSON differences and exit codes."""
