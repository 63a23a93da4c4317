"""LAFTR: an adversary whose group-normalised L1 objective bounds the parity gap."""

import torch
from torch import nn

from fairbench.nn import Batch, Setup, Terms, reverse_gradient
from fairbench_methods.autoencoder import mlp
from fairbench_methods.erm import Erm


class Laftr(Erm):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        width = self.backbone.width
        # Unbounded, the representation would beat the adversary by saturating it.
        self.adversary = nn.Sequential(
            nn.LayerNorm(width, elementwise_affine=False),
            mlp(width, setup.params.adversary_hidden, setup.n_groups),
        )
        self.decoder = self.backbone.new_decoder(width + setup.n_groups)

    def forward(self, batch: Batch) -> Terms:
        z, weights = self.tower(batch.x), batch.weights
        members = batch.attribute * (batch.y[:, None] if self.params.constraint == "opp" else 1)
        guessed = self.adversary(reverse_gradient(z, weights["fairness_weight"])).softmax(-1)
        errors = (members * (1 - guessed)).sum(0) / members.sum(0).clamp(min=1)
        decoded = self.decoder(torch.cat([z, batch.attribute], dim=-1))
        error = self.backbone.reconstruction_error(decoded, batch).mean()
        return {
            "task": self.backbone.task_loss(z, batch),
            "adversarial": errors.sum(),
            "reconstruction": weights["reconstruction_weight"] * error,
        }
