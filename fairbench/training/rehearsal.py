"""Trial passes on a copy of a model, to learn what its `forward` does."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from operator import is_
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from fairbench.training.noise import Request, noise_from
from fairbench.training.objective import Batch, Objective


class Rehearsal(NamedTuple):
    term_names: list[str]
    requests: list[Request]
    pure: bool
    """Whether `forward` depends on tensors alone. A stack would freeze or share anything else."""


def rehearse(model: Objective, batch: Batch) -> Rehearsal:
    understudy = deepcopy(model)
    requests: list[Request] = []

    def record(request: Request) -> Tensor:
        requests.append(request)
        return torch.ones(request.shape, device=batch.x.device)

    before, buffers = _python_state(understudy), list(understudy.buffers())
    with noise_from(record), _generators_put_back(batch.x.device):
        first = understudy(batch)
        requests.clear()
        second = understudy(batch)
        unchanged = before == _python_state(understudy)
    if not isinstance(first, dict) or not all(map(_is_scalar, first.values())):
        raise TypeError("forward must return a dict from names to scalar tensors")
    repeats = all(torch.allclose(first[name], second[name], 0, 0, equal_nan=True) for name in first)
    same_buffers = all(map(is_, buffers, understudy.buffers()))
    pure = repeats and same_buffers and unchanged
    return Rehearsal(list(first), requests, pure)


@contextmanager
def _generators_put_back(device: torch.device) -> Iterator[None]:
    python_state, numpy_state = random.getstate(), np.random.get_state()
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        yield
    random.setstate(python_state)
    np.random.set_state(numpy_state)


def _is_scalar(term: object) -> bool:
    return isinstance(term, Tensor) and term.ndim == 0


def _python_state(model: nn.Module) -> object:
    attributes = [
        (name, repr(value))
        for module in model.modules()
        for name, value in vars(module).items()
        if name not in ("_parameters", "_buffers", "_modules")
    ]
    return attributes, random.getstate(), repr(np.random.get_state())
