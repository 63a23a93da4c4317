"""Plain PyTorch, one run at a time: stock autograd, dropout and Adam."""

import torch
from torch import nn
from torch.nn import functional

from fairbench.nn import Batch
from fairbench.training.noise import noise_from


class ReverseGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, weight):
        ctx.weight = weight
        return x.view_as(x)

    @staticmethod
    def backward(ctx, gradient):
        return -ctx.weight * gradient, None


class PlainAl(nn.Module):
    def __init__(self, params, n_features, n_groups):
        super().__init__()
        self.params = params
        self.head = nn.Linear(params.hidden, 1)
        self.tower = nn.Sequential(
            nn.Linear(n_features, params.hidden),
            nn.ReLU(),
            nn.Dropout(params.dropout),
            nn.Linear(params.hidden, params.hidden),
            nn.Dropout(params.dropout),
        )
        self.discriminator = nn.Linear(params.hidden, n_groups)

    def forward(self, x, y, attribute):
        free = self.tower(x)
        loss = functional.binary_cross_entropy_with_logits(self.head(free).squeeze(1), y)
        known = attribute >= 0
        if known.any():
            mean = free.sum(0) / len(free)
            variance = (free * free).sum() / free.numel() - mean.square().mean()
            exposed = (free[known] - mean) * torch.rsqrt(1 + variance)
            logits = self.discriminator(
                ReverseGradient.apply(exposed, self.params.adversarial_weight)
            )
            loss = loss + functional.cross_entropy(logits, attribute[known])
        return loss + self.params.adversary_decay * self.discriminator.weight.square().sum()

    def predict_proba(self, x):
        return torch.sigmoid(self.head(self.tower(x)).squeeze(1))


class PlainObjective(nn.Module):
    """One of fairbench's modules as an ordinary one, with torch's own noise."""

    def __init__(self, objective, params, n_groups):
        super().__init__()
        self.objective, self.params, self.groups = objective, params, torch.arange(n_groups)
        self.weights = {name: getattr(params, name) for name in params.per_run_names()}

    def forward(self, x, y, attribute):
        one_hot = (attribute[:, None] == self.groups).float()
        batch = Batch(x, y, one_hot, one_hot.sum(1), one_hot[:, 1:], attribute, self.weights)
        with noise_from(stock_noise):
            return sum(self.objective(batch).values())

    def predict_proba(self, x):
        return self.objective.predict_proba(x)


def stock_noise(request):
    if request.drop_below is None:
        return torch.randn(request.shape)
    keep = 1 - request.drop_below / 256
    return torch.empty(request.shape).bernoulli_(keep).div_(keep)


def train_plain(model, data, batches):
    """Train on `batches`, a list of tensors of row numbers."""
    x, attribute = torch.tensor(data.x), torch.tensor(data.attribute)
    y = torch.tensor(data.y, dtype=torch.float32)
    optimiser = torch.optim.Adam(model.parameters(), model.params.learning_rate)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for rows in batches:
        optimiser.zero_grad()
        model(x[rows], y[rows], attribute[rows]).backward()
        optimiser.step()
        schedule.step()
    return model.eval()
