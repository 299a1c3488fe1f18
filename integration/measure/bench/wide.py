"""Wide rows and many clusters, where a cost that grows faster than it must would show."""

import sys

import numpy as np
import pyarrow as pa

from measure.bench import chain
from measure.bench.tables import put_runs, put_speedup, run_row
from measure.bench.workspace import Workspace
from measure.data import Dataset, Matrix, blobs, matrix
from measure.page import Page, Row

WIDTH = 768
RACE_WIDTH, RACE_K, MANY_K, RACE_BATCH_ROWS = 384, 256, 2000, 4096


def report(space: Workspace, page: Page) -> None:
    _race_faiss(space, page)
    rows: list[Row] = []
    for k in (20, 200):
        direct, embedded = f"kmedoids --metric cosine -k {k}", f"elm-embed | elmpipe kmeans -k {k}"
        rows += _measure(space, _text_embeddings(space.rows(100_000), k), WIDTH, direct, embedded)
    rows += _measure(space, chain.million(space, 200), 16, "kmedoids -k 200", "normalize | elm-embed | kmedoids -k 200")
    put_runs(page, "wide", ["Input", "Accuracy, %"], rows)


def _race_faiss(space: Workspace, page: Page) -> None:
    def total(power: int) -> float:
        return float((space.output()["distance"].to_numpy() ** power).sum())

    count = max(space.rows(100_000), 4 * MANY_K)
    even = matrix(blobs(count, RACE_WIDTH, 1000, spread=2 / 3).table)
    skewed = _skewed_topics(count)
    rows: list[Row] = []
    for name, x, k in (("even", even, RACE_K), ("skewed", skewed, RACE_K), ("skewed", skewed, MANY_K)):
        space.put(_unit_vectors(x), batch_rows=RACE_BATCH_ROWS)
        kmeans = f"elmpipe kmeans -k {k}"
        ours = space.time(kmeans)
        rows.append(run_row(f"`{kmeans}`", ours, name, total(2)))
        peer = space.time_reporting(sys.executable, "-m", "measure.bench.faiss_kmeans", str(k))
        rows.append(run_row("faiss", peer, name, total(2)))
        put_speedup(page, f"`kmeans -k {k}` on wide rows, {name} topics", ours, "faiss", peer)
    put_runs(page, "faiss", ["Topics", "Inertia"], rows)


def _skewed_topics(rows: int) -> Matrix:
    """600 topics in 30 families. The topics' sizes and the coordinates' spreads both fall by a power law."""
    random = np.random.default_rng(0)
    families = random.normal(size=(30, RACE_WIDTH))
    topics = families[random.integers(len(families), size=600)] + random.normal(size=(600, RACE_WIDTH))
    shares = np.arange(1, len(topics) + 1) ** -0.8
    x = topics[random.choice(len(topics), rows, p=shares / shares.sum())]
    x += 1.3 * random.normal(size=x.shape)
    scaled: Matrix = x / np.sqrt(np.arange(1, RACE_WIDTH + 1))
    return scaled


def _text_embeddings(rows: int, k: int) -> Dataset:
    data = blobs(rows, WIDTH, k, spread=0.7)
    return Dataset(data.name, _unit_vectors(matrix(data.table)), data.classes)


def _unit_vectors(x: Matrix) -> pa.Table:
    """One column of float32 unit vectors, as a language model gives."""
    x = x.astype(np.float32, order="C")
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    return pa.table({"embedding": pa.FixedSizeListArray.from_arrays(x.ravel(), x.shape[1])})


def _measure(space: Workspace, data: Dataset, width: int, *pipelines: str) -> list[Row]:
    space.put(data.table)
    shape = f"{len(data.table):,} x {width}"
    return [run_row(f"`{p}`", space.time(p), shape, chain.output_accuracy(space, data)) for p in pipelines]
