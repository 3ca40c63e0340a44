"""Plays twin worlds in a browser, to test a policy or a stored run. The checks are in the projections."""
