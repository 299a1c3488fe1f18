"""The recipe for tables beside scikit-learn, on real tables that guided nothing. export.R lists them."""

from collections.abc import Callable
from functools import cache
from statistics import mean, median

import numpy as np
import pyarrow as pa
from sklearn.preprocessing import OneHotEncoder

from measure.commands import clusters, in_parallel, run
from measure.data import Dataset, Matrix, ari
from measure.page import Page, Row, table
from measure.reproduce import packaged, peers
from measure.reproduce.scores import OURS, Scores, best_peer, means
from measure.reproduce.suites import Suites

PREPARATION = "normalize --auto"
RECIPE = f"{PREPARATION} | elm-embed | kmedoids"
SEEDS = (1, 2, 3)
MAX_ROWS = 1000
MIN_CLASS = 5  # rows
TIE = 0.02  # of ARI

SUMMARY = ("Mean ARI", OURS, "Best peer", "Mean lead", "Median lead", "Wins, ties, losses")


def report_given_k(_: Suites, page: Page) -> None:
    _report(page, "Given k", "given-k", _given_k)


def report_choosing_k(_: Suites, page: Page) -> None:
    _report(page, "Choosing k", "choosing-k", _choosing_k)


def _report(page: Page, title: str, section: str, measure: Callable[[Dataset], Scores]) -> None:
    sets = _sets()
    scores = in_parallel(measure, sets)
    overall = means(scores)
    peer = best_peer(overall)
    each_method = [(method, f"{score:z.3f}") for method, score in overall.items()]
    each_set = [
        (data.name, f"{found[OURS]:z.2f}", f"{found[peer]:z.2f}") for data, found in zip(sets, scores, strict=True)
    ]
    page.put(f"held-out-{section}-methods", table(("Method", "Mean ARI"), each_method))
    page.put(f"held-out-{section}", table(("Table", OURS, peer), each_set))
    page.put_rows("held-out", SUMMARY, [(title, *_beside(peer, scores))])


def _beside(peer: str, scores: list[Scores]) -> Row:
    overall = means(scores)
    leads = [found[OURS] - found[peer] for found in scores]
    wins = sum(lead > TIE for lead in leads)
    losses = sum(lead < -TIE for lead in leads)
    return (
        f"{overall[OURS]:.3f}",
        f"{overall[peer]:.3f} ({peer})",
        f"{mean(leads):+z.3f}",
        f"{median(leads):+z.3f}",
        f"{wins}, {len(leads) - wins - losses}, {losses}",
    )


def _given_k(data: Dataset) -> Scores:
    ours = mean(ari(data.classes, clusters(f"{RECIPE} -k {data.k}", data, seed)) for seed in SEEDS)
    scores = {OURS: ours}
    for suffix, x in _preparations(data).items():
        trials = (peers.given_k(x, data.k, seed) for seed in SEEDS)
        scores |= means({peer + suffix: ari(data.classes, found) for peer, found in trial.items()} for trial in trials)
    return scores


def _choosing_k(data: Dataset) -> Scores:
    """The peers get one seed, since each fits every k."""
    ours = mean(ari(data.classes, clusters(RECIPE, data, seed)) for seed in SEEDS)
    scores = {OURS: ours}
    max_k = peers.MAX_K if data.k <= peers.MAX_K else 2 * data.k  # so that a peer can find the true k
    for suffix, x in _preparations(data).items():
        trial = peers.without_k(x, SEEDS[0], max_k)
        scores |= {peer + suffix: ari(data.classes, found) for peer, found in trial.items()}
    return scores


@cache
def _sets() -> list[Dataset]:
    return [_trimmed(data) for data in packaged.tables("held-out")]


def _trimmed(data: Dataset) -> Dataset:
    """The first of the shuffled rows, without the classes that are too small among them to be a cluster."""
    classes = data.classes[:MAX_ROWS]
    rows = np.flatnonzero(np.bincount(classes)[classes] >= MIN_CLASS)
    return Dataset(data.name, data.table.take(rows), classes[rows])


def _preparations(data: Dataset) -> dict[str, Matrix]:
    """The peers get the usual features and also elmpipe's, so that no lead comes from the preparation alone."""
    return {"": _usual_features(data), "†": _our_features(data)}


def _usual_features(data: Dataset) -> Matrix:
    """Z-scores of the numbers, and a 0 or 1 for each category. A blank is the median, or a category of its own."""
    texts = [field.name for field in data.table.schema if pa.types.is_string(field.type)]
    numbers = data.table.drop_columns(texts)
    blocks = []
    if numbers.num_columns:
        blocks.append(Dataset(data.name, numbers, data.classes).standardized())
    if texts:
        values = np.column_stack([data.table[name].fill_null("").to_numpy() for name in texts])
        blocks.append(OneHotEncoder(drop="if_binary", sparse_output=False).fit_transform(values))
    return np.hstack(blocks)


def _our_features(data: Dataset) -> Matrix:
    """The peers cannot skip a row, so even one that is mostly blank is filled."""
    features = run(f"{PREPARATION} --max-blank 1", data.table, SEEDS[0])["features"]
    return np.array(features.to_pylist())
