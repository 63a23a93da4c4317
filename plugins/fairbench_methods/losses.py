"""Loss terms that several methods share. Each returns one value a row."""

import torch
from torch import Tensor


def cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    """−Σᵢ targetᵢ · log softmax(logits)ᵢ."""
    return -(target * logits.log_softmax(-1)).sum(-1)


def entropy(logits: Tensor) -> Tensor:
    return cross_entropy(logits, logits.softmax(-1))


def absolute_cosine(a: Tensor, b: Tensor) -> Tensor:
    """|a · b| / (‖a‖ ‖b‖), and 0 where either is zero."""
    squared_norms = (a * a).sum(-1) * (b * b).sum(-1)
    return (a * b).sum(-1).abs() / squared_norms.clamp(min=1e-16).sqrt()


def gaussian_kl(mean: Tensor, log_variance: Tensor) -> Tensor:
    """KL(N(mean, variance) ‖ N(0, I))."""
    return (mean.square() + torch.exp(log_variance) - 1 - log_variance).sum(-1) / 2
