"""The default pipeline on the broad suites: how right it is, and how repeatable."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from statistics import mean

import numpy as np
import pyarrow as pa
from sklearn.metrics import adjusted_rand_score

from measure.commands import in_parallel, run
from measure.data import NOISE, Dataset, Labels, ari
from measure.page import Page, Row, table
from measure.reproduce import peers
from measure.reproduce.scores import OURS, Scores, means, summary
from measure.reproduce.suites import Suites

DEFAULT = "normalize | elm-embed | kmedoids"
REFITS = 3
REFIT_SHARE = 0.8

type Clusterer = Callable[[pa.Table, int], Labels]  # of rows and a seed


def report(suites: Suites, page: Page) -> None:
    aris: dict[str, Scores] = {}
    rows: list[Row] = []
    for suite in ("broad tables", "broad shapes"):
        if suite not in suites:
            continue
        sets = suites[suite].values()
        name = f"{len(sets)} {suite}"
        aris[name] = means(in_parallel(_beside_peers, sets))
        alone = means(in_parallel(_alone, sets))
        rows.append((name, *(f"{value:.3f}" for value in alone.values())))
    if rows:
        page.put("broad", summary(aris, ".3f"))
        page.put("broad-refits", table(("Suite", *alone), rows))


def _beside_peers(data: Dataset) -> Scores:
    """Each method's ARI given k."""
    ours = mean(ari(data.classes, _labels(f"{DEFAULT} -k {data.k}", data.table, seed)) for seed in (0, 1))
    told = peers.given_k(data.standardized(), data.k, seed=0)
    return {OURS: ours} | {peer: ari(data.classes, found) for peer, found in told.items()}


def _alone(data: Dataset) -> Scores:
    given_k = partial(_labels, f"{DEFAULT} -k {data.k}")
    without_k = partial(_labels, DEFAULT)
    return {
        "ARI without k": ari(data.classes, without_k(data.table, 0)),
        "Agreement of refits, given k": _agreement(given_k, data.table),
        "Agreement of refits, without k": _agreement(without_k, data.table),
    }


def _labels(pipeline: str, rows: pa.Table, seed: int) -> Labels:
    found: Labels = run(pipeline, rows, seed)["cluster"].to_numpy()
    return found


def _agreement(clusterer: Clusterer, rows: pa.Table) -> float:
    """The mean ARI between fits on different subsets, with different seeds, over the rows that both saw."""
    fits = np.full((REFITS, len(rows)), NOISE)
    for seed, fit in enumerate(fits):
        order = np.random.default_rng(seed).permutation(len(rows))
        subset = np.sort(order[: int(REFIT_SHARE * len(rows))])
        fit[subset] = clusterer(rows.take(subset), seed)
    scores = []
    for first, second in combinations(fits, 2):
        shared = (first != NOISE) & (second != NOISE)
        scores.append(float(adjusted_rand_score(first[shared], second[shared])))
    return mean(scores)
