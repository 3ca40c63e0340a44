"""The gate and the twin check, for any environment. They need no browser.

The names in __init__.pyi are the public API. Everything else in the package may change.
"""

import lazy_loader

# Imported on first use, because a command that needs only `errors` should start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
