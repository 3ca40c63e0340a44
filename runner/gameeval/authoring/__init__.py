"""The commands for a game's author: `init`, `probe` and `check`."""
