"""Input for a game whose rules are not known. The audit, `check`, `init` and the scanner all use it."""
