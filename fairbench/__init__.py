"""Benchmarks for fair machine learning with scarce attributes and biased labels."""

import os

__version__ = "0.1.0"

# Otherwise MKL rounds by memory alignment, and so by a run's place in its pack. MKL reads this
# at its first product, so it is set before anything else can run.
os.environ.setdefault("MKL_CBWR", "AUTO")
