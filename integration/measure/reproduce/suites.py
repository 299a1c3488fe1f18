"""Finds the data sets of each suite."""

from pathlib import Path

import numpy as np

from measure import MeasureError
from measure.data import NOISE, SHIPPED, Dataset, read_csv
from measure.reproduce import generated, published

type Suites = dict[str, dict[str, Dataset]]

SHIPPED_SETS = ("cancer", "iris", "wine")

# Each table of customers, with the outcomes that a user would leave out.
CUSTOMERS = {
    "bank": ["deposit"],
    "cards": [],
    "mall": [],
    "marketing": ["Response"],
    "rfm": [],
    "superstore": [],
    "telco": ["Churn"],
}


def load(folder: Path | None) -> Suites:
    """The public suites in a folder, or else the shipped sets; and the generated suite."""
    if folder is None:
        suites = {"papers": {name: Dataset.read(SHIPPED / f"{name}.csv") for name in SHIPPED_SETS}}
    else:
        suites = {
            "papers": {name: Dataset.read(folder / "papers" / f"{name}.csv") for name in published.BELMKN_SETS},
            "real": _read_all(folder / "real"),
            "shapes": _read_all(folder / "shapes"),
            "customers": _read_customers(folder / "business"),
        } | _read_optional(folder)
    return suites | {"generated": {data.name: data for data in generated.held_out()}}


def _read_optional(folder: Path) -> Suites:
    """The suites of Parquet files that the folder has."""
    patterns = {
        "broad tables": "broad/tables/*.parquet",
        "broad shapes": "broad/shapes/*.parquet",
        "text": "business/news.parquet",
    }
    found = {suite: sorted(folder.glob(pattern)) for suite, pattern in patterns.items()}
    return {suite: {path.stem: Dataset.read_vectors(path) for path in paths} for suite, paths in found.items() if paths}


def _read_customers(folder: Path) -> dict[str, Dataset]:
    """Those that the folder has. No customer has a known class."""
    paths = (folder / f"{name}.csv" for name in CUSTOMERS)
    tables = {path.stem: read_csv(path).drop_columns(CUSTOMERS[path.stem]) for path in paths if path.exists()}
    return {name: Dataset(name, table, np.full(len(table), NOISE)) for name, table in tables.items()}


def _read_all(folder: Path) -> dict[str, Dataset]:
    if not (paths := sorted(folder.glob("*.csv"))):
        raise MeasureError(f"{folder} holds no CSV file; docs/reference/accuracy.md gives the layout of DATA")
    return {path.stem: Dataset.read(path) for path in paths}
