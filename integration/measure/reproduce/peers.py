"""scikit-learn's clusterers, as a user who has no labels would call them."""

import warnings

from sklearn.cluster import HDBSCAN, AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture

from measure.data import Labels, Matrix

MAX_K = 20

# Well-separated clusters are no fault of the data.
warnings.filterwarnings("ignore", "Graph is not fully connected")


def given_k(x: Matrix, k: int, seed: int) -> dict[str, Labels]:
    methods = {
        "k-means": KMeans(k, n_init=10, random_state=seed),
        "Mixture": GaussianMixture(k, n_init=3, random_state=seed),
        "Ward": AgglomerativeClustering(k),
        "Spectral": SpectralClustering(k, affinity="nearest_neighbors", random_state=seed),
    }
    return {name: method.fit_predict(x) for name, method in methods.items()}


def without_k(x: Matrix, seed: int, max_k: int = MAX_K) -> dict[str, Labels]:
    def silhouette(found: Labels) -> float:
        return float(silhouette_score(x, found, sample_size=2000, random_state=seed))

    mixtures = (GaussianMixture(k, random_state=seed).fit(x) for k in range(1, max_k + 1))
    partitions = (KMeans(k, n_init=3, random_state=seed).fit_predict(x) for k in range(2, max_k + 1))
    return {
        "Mixture + BIC": min(mixtures, key=lambda mixture: mixture.bic(x)).predict(x),
        "k-means + silhouette": max(partitions, key=silhouette),
        "HDBSCAN": HDBSCAN(min_cluster_size=10, copy=True).fit_predict(x),
    }
