"""The peers that run in Python, each in a process of its own so that its memory can be measured.

`python -m measure.bench.peers NAME K...` reads `in`, writes `out`, and prints its wall and CPU seconds. Both are
Arrow streams, or Parquet if NAME ends in `.parquet`.
"""

import sys
import time
from collections.abc import Callable

import kmedoids
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, pairwise_distances, pairwise_distances_argmin, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler

from measure.commands import CORES
from measure.data import Matrix, matrix

REFINEMENTS = 3
SHORTLIST = 32
REFITS = 10
REFIT_ROWS = 5000
SILHOUETTE_ROWS = 3000


def _distance_matrix(x: Matrix) -> Matrix:
    """FasterPAM reads the matrix by columns, so it is several times faster on the transpose, which is the same matrix."""
    distances: Matrix = pairwise_distances(x)
    return distances.T


def fasterpam(table: pa.Table, k: int) -> pa.Table:
    distances = _distance_matrix(matrix(table).astype(np.float32))
    medoids = kmedoids.fasterpam(distances, k, random_state=0, n_cpu=CORES).medoids
    return pa.table({"is_medoid": np.isin(np.arange(len(table)), medoids)})


def sampled_fasterpam(table: pa.Table, k: int, rows: int, seed: int = 0) -> pa.Table:
    """FasterPAM on a random sample, after which each medoid moves a few times to the best row of its cluster."""
    x = matrix(table).astype(np.float32)
    sample = np.random.default_rng(seed).choice(len(x), rows, replace=False)
    distances = _distance_matrix(x[sample])
    medoids = sample[kmedoids.fasterpam(distances, k, random_state=seed, n_cpu=CORES).medoids]
    clusters = pairwise_distances_argmin(x, x[medoids])
    for _ in range(REFINEMENTS):
        for m in range(k):
            members = np.flatnonzero(clusters == m)
            medoids[m] = members[_central(x[members])]
        clusters = pairwise_distances_argmin(x, x[medoids])
    return pa.table({"cluster": clusters, "is_medoid": np.isin(np.arange(len(x)), medoids)})


def _central(x: Matrix) -> int:
    """The row of least total distance to the others, among those nearest to their mean."""
    shortlist = np.argsort(((x - x.mean(axis=0)) ** 2).sum(axis=1))[:SHORTLIST]
    return int(shortlist[cdist(x[shortlist], x).sum(axis=1).argmin()])


def bic_curve(table: pa.Table, max_k: int) -> pa.Table:
    x = matrix(table)
    return pa.table({"bic": [GaussianMixture(k, random_state=0).fit(x).bic(x) for k in range(1, max_k + 1)]})


def scaled_kmeans(table: pa.Table, k: int) -> pa.Table:
    x = np.stack([column.to_numpy() for column in table.columns]).T
    return table.append_column("cluster", [KMeans(k, random_state=0).fit_predict(StandardScaler().fit_transform(x))])


def kmeans_sweep(table: pa.Table, max_k: int) -> pa.Table:
    """What `compare` does for each k: a fit, its silhouette on a sample, and its agreement with ten refits."""
    x = table["features"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    rows = []
    for k in range(2, max_k + 1):
        found = KMeans(k, random_state=0).fit_predict(x)
        agreements = []
        for seed in range(REFITS):
            subset = np.random.default_rng(seed).permutation(len(x))[:REFIT_ROWS]
            agreements.append(adjusted_rand_score(found, KMeans(k, random_state=seed).fit(x[subset]).predict(x)))
        silhouette = silhouette_score(x, found, sample_size=SILHOUETTE_ROWS, random_state=0)
        rows.append({"k": k, "stability": np.mean(agreements), "silhouette": silhouette})
    return pa.Table.from_pylist(rows)


PEERS: dict[str, Callable[..., pa.Table]] = {
    "fasterpam": fasterpam,
    "sampled-fasterpam": sampled_fasterpam,
    "bic-curve": bic_curve,
    "scaled-kmeans": scaled_kmeans,
    "kmeans-sweep": kmeans_sweep,
}

if __name__ == "__main__":
    name, *numbers = sys.argv[1:]
    wall, cpu = time.perf_counter(), time.process_time()
    peer = PEERS[name.removesuffix(".parquet")]
    if name.endswith(".parquet"):
        pq.write_table(peer(pq.read_table("in"), *map(int, numbers)), "out")
    else:
        result = peer(pa.ipc.open_stream(pa.memory_map("in")).read_all(), *map(int, numbers))
        with pa.ipc.new_stream("out", result.schema) as writer:
            writer.write_table(result)
    print(time.perf_counter() - wall, time.process_time() - cpu)
