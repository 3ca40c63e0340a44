"""Runs: many episodes, played by any number of workers, into a folder that can be resumed."""
