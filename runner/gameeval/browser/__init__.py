"""Chromium, its pages, and the runtime that seals a game in one. Nothing here knows a manifest."""
