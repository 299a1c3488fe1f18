"""Print a table of docs/reference/speed.md: the time of `predict`, beside that of scikit-learn."""

import os
import statistics
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import elmpipe
from support import ROOT

PIPELINES = ["normalize | kmeans -k 5", "normalize | elm-embed | kmedoids -k 5"]
SHAPES = [(100, 8), (100, 200), (10_000, 8), (1_000_000, 8)]
FITTED_ROWS = 5000
TURNS = 5
TURN_SECONDS = 0.1


def frame(x: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(x).add_prefix("c")


KINDS: dict[str, Callable[[np.ndarray], Any]] = {
    "NumPy": lambda x: x,
    "pandas": frame,
    "Polars": lambda x: pl.DataFrame(pa.table(frame(x))),
    "Arrow": lambda x: pa.table(frame(x)).replace_schema_metadata(),
}


def rows(count: int, columns: int, seed: int) -> np.ndarray:
    centers = np.random.default_rng(0).normal(size=(5, columns)) * 2
    return centers[np.arange(count) % 5] + np.random.default_rng(seed).normal(size=(count, columns))


def milliseconds(estimators: list[Any], data: Any) -> list[float]:
    """Return each estimator's median time for a call. They take turns, so that a busy machine slows all alike."""
    times: list[list[float]] = [[] for _ in estimators]
    for _ in range(TURNS):
        for estimator, own in zip(estimators, times, strict=True):
            estimator.predict(data)
            end = time.perf_counter() + TURN_SECONDS
            while (start := time.perf_counter()) < end:
                estimator.predict(data)
                own.append(time.perf_counter() - start)
    return [1000 * statistics.median(own) for own in times]


def main() -> None:
    os.environ["PATH"] = f"{ROOT / 'bin'}{os.pathsep}{os.environ['PATH']}"
    warnings.simplefilter("ignore", elmpipe.StageWarning)
    print("| Rows x columns | " + " | ".join(KINDS) + " |\n|---" + "|---" * len(KINDS) + "|")
    for count, columns in SHAPES:
        cells = []
        for convert in KINDS.values():
            fitted, batch = convert(rows(FITTED_ROWS, columns, 1)), convert(rows(count, columns, 2))
            estimators = [elmpipe.Clusterer(f"{pipeline} --quiet") for pipeline in PIPELINES]
            estimators.append(make_pipeline(StandardScaler(), KMeans(5, random_state=0)))
            times = milliseconds([estimator.fit(fitted) for estimator in estimators], batch)
            cells.append(" / ".join(f"{float(f'{taken:.2g}'):g}" for taken in times))
        print(f"| {count:,} x {columns} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
