"""Finding and starting a browser."""
