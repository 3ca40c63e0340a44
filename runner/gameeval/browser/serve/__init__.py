"""The loopback server that gives a page its files, and is all of its network."""
