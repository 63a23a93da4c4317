"""The public API for torch objectives and backbones."""

from torch import Tensor, nn
from torch.func import functional_call

from fairbench.training.loop import Trained, train
from fairbench.training.noise import Dropout, normal_like
from fairbench.training.objective import Backbone, Batch, Objective, Setup, Terms

__all__ = [
    "Backbone",
    "Batch",
    "Dropout",
    "Objective",
    "Setup",
    "Terms",
    "Trained",
    "call_frozen",
    "masked_mean",
    "normal_like",
    "reverse_gradient",
    "train",
]


def reverse_gradient(x: Tensor, weight: Tensor | float) -> Tensor:
    """The identity, whose gradient is multiplied by `-weight`. It works under `vmap`."""
    return x.detach().lerp(x, -weight)


def call_frozen(module: nn.Module, x: Tensor) -> Tensor:
    """`module(x)`, with a gradient for `x` and none for the module's weights."""
    frozen = {name: each.detach() for name, each in module.named_parameters()}
    out: Tensor = functional_call(module, frozen, (x,))
    return out


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """The mean of the values whose mask is 1, or 0 if there are none."""
    return (values * mask).sum() / mask.sum().clamp(min=1)
