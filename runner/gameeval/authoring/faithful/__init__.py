"""The check `faithful`: whether a game plays sealed as it does in a plain browser."""
