"""What comes back from a training."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Outcome:
    training_id: str
    scores: Arrays = field(default_factory=dict)
    """The probability of label 1 for each row of the validation and test splits."""
    losses: Arrays = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    traceback: str = ""
