"""Times a pack of `dnn` + `al` runs beside a plain PyTorch loop that trains them one at a time.

Both sides get the same data, network, batch size, number of steps and one core.
"""

import time
from statistics import fmean, median

import torch
import typer

from fairbench.data.dataset import check_table
from fairbench.data.protocol import EncodedSplit
from fairbench.data.scenario import Scenario
from fairbench.nn import Setup, train
from fairbench.plugin import BackboneSpec
from fairbench.registry import Registry
from fairbench_datasets import AdultParams, adult
from fairbench_methods.al import Al
from fairbench_methods.params import AlParams, DnnParams
from plain_al import PlainAl, train_plain


def main(
    runs: int = 10, epochs: int = 6, hidden: int = 256, batch_size: int = 256, repeats: int = 3
):
    torch.set_num_threads(1)
    dataset = check_table(adult.load(AdultParams()))
    splits = [EncodedSplit.draw(dataset, 100 + run) for run in range(runs)]
    data = [split.training_data(Scenario(attribute_ratio=0.1)) for split in splits]
    params = AlParams(backbone="dnn", hidden=hidden, epochs=epochs, batch_size=batch_size)
    dnn = Registry.installed().get(BackboneSpec, "dnn")

    def packed(data):
        models = train(Al, [(Setup.of(each, params, dnn, DnnParams()), each) for each in data])
        return [each.model for each in models]

    def plain(data):
        models = []
        for each in data:
            torch.manual_seed(each.seed)
            orders = [torch.randperm(len(each.y)) for _ in range(epochs)]
            batches = [rows for order in orders for rows in order.split(batch_size)]
            model = PlainAl(params, each.x.shape[1], each.n_groups)
            models.append(train_plain(model, each, batches))
        return models

    def accuracy(model, split):
        predicted = model.predict_proba(torch.tensor(split.validation)).detach().numpy() > 0.5
        return (predicted == dataset.label[split.rows.validation]).mean()

    sides = {"plain loop": plain, "fairbench": packed}
    seconds, accuracies = {name: [] for name in sides}, {}
    for side in sides.values():
        side(data[:1])
    for _ in range(repeats):
        for name, side in sides.items():
            start = time.perf_counter()
            models = side(data)
            seconds[name].append(time.perf_counter() - start)
            accuracies[name] = fmean(map(accuracy, models, splits))
    print(f"{runs} runs, 2 x {hidden}, batch {batch_size}, {epochs} epochs; median of {repeats}")
    for name in sides:
        print(
            f"{name:12}{median(seconds[name]):7.2f} s   validation accuracy {accuracies[name]:.4f}"
        )
    print(f"ratio       {median(seconds['plain loop']) / median(seconds['fairbench']):7.2f}x")


if __name__ == "__main__":
    typer.run(main)
