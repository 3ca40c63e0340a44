"""The Chrome DevTools Protocol."""
