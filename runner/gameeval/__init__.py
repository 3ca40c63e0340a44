"""Benchmark agents on browser games, and show that they were never handed the answer.

The names in __init__.pyi are the public API. Everything else in the package may change.
"""

import lazy_loader

# Imported on first use, because pytest loads this package for its plugin in every project that has it.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
