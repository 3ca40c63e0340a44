"""One episode: its set-up, its steps and its score, and the driver that plays one through."""
