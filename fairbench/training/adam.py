"""torch's fused Adam on one tensor. The `Adam` class would add two seconds of imports."""

import torch
from torch import Tensor
from torch.optim.adam import adam


class FusedAdam:
    def __init__(self, weights: Tensor, gradient: Tensor) -> None:
        self._weights, self._gradient = weights, gradient
        self._mean, self._square = torch.zeros_like(weights), torch.zeros_like(weights)
        self._steps = weights.new_zeros(())

    def step(self, learning_rate: float) -> None:
        adam(
            [self._weights],
            [self._gradient],
            [self._mean],
            [self._square],
            max_exp_avg_sqs=[],
            state_steps=[self._steps],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=learning_rate,
            weight_decay=0,
            eps=1e-8,
            maximize=False,
        )
