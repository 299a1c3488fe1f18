"""Seeded data of the kinds that the public sets lack, on which the recipes are compared."""

import numpy as np
import pyarrow as pa

from measure.data import Dataset, matrix


def as_list(data: Dataset) -> Dataset:
    """The same rows in one list column, as text vectors usually come."""
    x = matrix(data.table)
    return Dataset(data.name, pa.table({"x": pa.FixedSizeListArray.from_arrays(x.ravel(), x.shape[1])}), data.classes)


def topics(k: int, seed: int) -> Dataset:
    """Unit vectors around k topics in families of five. The topics' sizes and the positions' spreads fall by a power law."""
    random = np.random.default_rng(seed)
    rows = 5000
    width = 256
    families = random.normal(size=(k // 5, width))
    centres = np.repeat(families, 5, axis=0) + random.normal(size=(k, width))
    shares = np.arange(1, k + 1) ** -0.5
    classes = random.choice(k, rows, p=random.permutation(shares / shares.sum()))
    x = random.normal(centres[classes], 2) / np.arange(1, width + 1) ** 0.25
    return Dataset.of(f"{k} topics", x / np.linalg.norm(x, axis=1, keepdims=True), classes)


def baskets(seed: int) -> Dataset:
    """Counts of 40 products in 2,000 baskets of four tastes. A basket has about 30 items, and some have far more."""
    random = np.random.default_rng(seed)
    tastes = random.dirichlet(np.full(40, 0.3), size=4)
    common = random.dirichlet(np.ones(40))
    classes = random.integers(len(tastes), size=2000)
    sizes = random.lognormal(np.log(15), 0.8, (len(classes), 1))
    return Dataset.of("baskets", random.poisson(sizes * (tastes[classes] + common)).astype(float), classes)


def towns_and_coast(seed: int) -> Dataset:
    """Three towns, and a curved coast to their south, across the date line."""
    random = np.random.default_rng(seed)
    classes = random.integers(4, size=1200)
    towns = random.normal([(-15, 177), (-14, 180), (-15, 183)], 0.4)
    east = random.uniform(-5, 5, len(classes))
    coast = np.column_stack([east**2 / 12 - 19, 180 + east])
    middles = np.where(classes[:, None] == 3, coast, towns[classes % 3])
    lat, lon = random.normal(middles, 0.15).T
    return Dataset("map", pa.table({"lat": lat, "lon": (lon + 180) % 360 - 180}), classes)
