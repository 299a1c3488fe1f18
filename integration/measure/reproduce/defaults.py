"""The default pipeline beside scikit-learn's methods. Nothing here is tuned against the classes."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import adjusted_rand_score

from measure.commands import clusters, in_parallel
from measure.data import Dataset, accuracy
from measure.page import Page, table
from measure.reproduce import peers
from measure.reproduce.scores import OURS, Scores, means, summary
from measure.reproduce.suites import Suites

SEEDS = (1, 2, 3)
WITHOUT_K = "normalize | elm-embed | bic-k | kmedoids"
SUITES = ("papers", "real", "shapes", "generated")


@dataclass(frozen=True)
class Outcome:
    data: Dataset
    accuracy: Scores  # given k
    ari: Scores  # without k
    chosen_k: int


def given_k(k: int) -> str:
    return f"normalize | elm-embed | kmedoids -k {k}"


def report(suites: Suites, page: Page) -> None:
    outcomes = {suite: in_parallel(_measure, sets.values()) for suite, sets in suites.items() if suite in SUITES}
    accuracies = {suite: means(o.accuracy for o in found) for suite, found in outcomes.items()}
    aris = {suite: means(o.ari for o in found) for suite, found in outcomes.items()}
    page.put("given-k", summary(accuracies, ".1f"))
    page.put("without-k", summary(aris, ".3f"))
    page.put("each-set", _each_set(outcomes))


def _measure(data: Dataset) -> Outcome:
    x = data.standardized()
    told = [{OURS: clusters(given_k(data.k), data, seed)} | peers.given_k(x, data.k, seed) for seed in SEEDS]
    untold = {OURS: clusters(WITHOUT_K, data, SEEDS[0])} | peers.without_k(x, SEEDS[0])
    return Outcome(
        data,
        means({method: accuracy(data.classes, found) for method, found in trial.items()} for trial in told),
        {method: adjusted_rand_score(data.classes, found) for method, found in untold.items()},
        len(np.unique(untold[OURS])),
    )


def _each_set(outcomes: dict[str, list[Outcome]]) -> str:
    rows = [
        (f"{suite}/{o.data.name}", o.data.k, o.accuracy[OURS], o.chosen_k, f"{o.ari[OURS]:.2f}")
        for suite, found in outcomes.items()
        for o in found
    ]
    return table(("Data", "Classes", "Accuracy given k", "k chosen", "ARI"), rows)
