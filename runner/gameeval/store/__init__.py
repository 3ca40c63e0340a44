"""The run folder: its layout, its records, and reading and writing them."""
