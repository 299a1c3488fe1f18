"""Figures 5 and 6 of the BELMKN paper: accuracy on Iris by hidden nodes and by lambda."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from measure.commands import accuracies
from measure.data import Dataset
from measure.page import Page
from measure.reproduce import published
from measure.reproduce.suites import Suites
from measure.reproduce.systems import Setting

SEEDS = range(1, 11)
# The paper states the nodes, lambda and neighbours, but neither the scaling nor the coordinates.
PAPERS = Setting(scaling="none", hidden=120, tradeoff=1e-4, neighbors=50, dims=1)
DIMS = (1, 2, 3)


def report(suites: Suites, page: Page) -> None:
    iris = suites["papers"]["iris"]
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    left.set(xlabel="--hidden", ylabel="Accuracy on Iris, %")
    right.set(xlabel="--lambda", xscale="log")
    by_hidden = {float(n): PAPERS._replace(hidden=n) for n in range(10, 151, 10)}
    by_lambda = {10.0**power: PAPERS._replace(tradeoff=10.0**power) for power in range(-4, 5)}
    _sweep(left, iris, by_hidden, published.IRIS_BY_HIDDEN)
    _sweep(right, iris, by_lambda, published.IRIS_BY_LAMBDA)
    figure.legend(*left.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    figure.savefig(page.plot_path("sweeps.png"), dpi=90)


def _sweep(axes: Axes, iris: Dataset, settings: Mapping[float, Setting], printed: Mapping[float, float]) -> None:
    """Draws each curve's mean and range over the seeds."""
    for dims in DIMS:
        pipelines = [setting._replace(dims=dims).pipeline(f"som -k {iris.k}") for setting in settings.values()]
        scores = np.array([accuracies(pipeline, iris, SEEDS) for pipeline in pipelines])
        axes.plot(list(settings), scores.mean(axis=1), marker=".", label=f"--dims {dims}")
        axes.fill_between(list(settings), scores.min(axis=1), scores.max(axis=1), alpha=0.15)
    axes.plot(list(printed), list(printed.values()), "k*", markersize=10, label="paper")
