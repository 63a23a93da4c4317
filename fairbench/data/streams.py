"""Named random streams."""

import random

import numpy as np


def stream(seed: int, name: str) -> np.random.Generator:
    """A generator decided by the seed and the name alone, so all methods face the same draws."""
    return np.random.Generator(np.random.SFC64([seed, *name.encode()]))


def seed_global_generators(seed: int) -> int:
    """Reset Python's and NumPy's generators, which an earlier run in the process has moved."""
    drawn = int(stream(seed, "weights").integers(2**32))
    random.seed(drawn)
    np.random.seed(drawn)
    return drawn
