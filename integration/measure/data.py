"""Labelled data sets, and how well a clustering matches their classes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import adjusted_rand_score, contingency_matrix

from measure import ROOT, MeasureError

SHIPPED = ROOT / "integration" / "data"
NOISE = -1  # the class of a point that belongs to no cluster

type Matrix = NDArray[np.floating]
type Labels = NDArray[np.integer]


@dataclass(frozen=True)
class Dataset:
    name: str
    table: pa.Table  # without the classes
    classes: Labels

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads a CSV file and shuffles it, so that no method gains from rows sorted by class."""
        table = read_csv(path)
        if "class" not in table.column_names:
            raise MeasureError(f'{path} needs a column named "class" that holds the known classes')
        table = table.take(np.random.default_rng(0).permutation(len(table)))
        classes = np.unique(table["class"].to_pylist(), return_inverse=True)[1]
        return cls(path.stem, table.drop_columns("class"), classes)

    @classmethod
    def read_vectors(cls, path: Path) -> Self:
        """Reads a Parquet file with a list column "x" and a column "class". Numbered classes stay as they are."""
        try:
            table = pyarrow.parquet.read_table(path, columns=["x", "class"])
        except (OSError, pa.ArrowInvalid) as error:
            raise MeasureError(
                f"cannot read {path}; docs/reference/accuracy.md gives the layout of DATA: {error}"
            ) from error
        x = table["x"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
        classes = table["class"].to_numpy()
        if not pa.types.is_integer(table["class"].type):
            classes = np.unique(classes, return_inverse=True)[1]
        return cls.of(path.stem, x, classes)

    @classmethod
    def of(cls, name: str, x: Matrix, classes: Labels) -> Self:
        return cls(name, pa.table({f"x{j}": column for j, column in enumerate(x.T)}), classes)

    @property
    def k(self) -> int:
        return len(set(self.classes) - {NOISE})

    def complete(self) -> Self:
        """The rows that lack no value."""
        keep = ~np.isnan(matrix(self.table)).any(axis=1)
        return type(self)(self.name, self.table.filter(keep), self.classes[keep])

    def filled(self) -> Self:
        """Every row, with its column's median for a missing value."""
        x = matrix(self.table)
        return self.of(self.name, np.where(np.isnan(x), np.nanmedian(x, axis=0), x), self.classes)

    def standardized(self) -> Matrix:
        """The z-scores of the columns that vary."""
        x = matrix(self.filled().table)
        x = x[:, np.ptp(x, axis=0) > 0]
        scores: Matrix = (x - x.mean(axis=0)) / x.std(axis=0)
        return scores


def read_csv(path: Path) -> pa.Table:
    try:
        return pyarrow.csv.read_csv(path, convert_options=pyarrow.csv.ConvertOptions(strings_can_be_null=True))
    except (OSError, pa.ArrowInvalid) as error:
        raise MeasureError(
            f"cannot read {path}; docs/reference/accuracy.md gives the layout of DATA: {error}"
        ) from error


def matrix(table: pa.Table) -> Matrix:
    return np.column_stack([column.cast(pa.float64()).to_numpy() for column in table.columns])


def blobs(rows: int, dims: int, k: int, spread: float = 5, seed: int = 0) -> Dataset:
    """Gaussian clusters of unit variance, whose centres have the deviation `spread`."""
    random = np.random.default_rng(seed)
    centres, classes = random.normal(0, spread, (k, dims)), random.integers(k, size=rows)
    return Dataset.of(f"{k} blobs in {dims}-D", centres[classes] + random.normal(size=(rows, dims)), classes)


def ari(classes: Labels, found: Labels) -> float:
    """The adjusted Rand index. Points that the set marks as noise are clustered, but not scored."""
    scored = classes != NOISE
    return float(adjusted_rand_score(classes[scored], found[scored]))


def accuracy(classes: Labels, found: Labels) -> float:
    """The percentage of rows that are right when each cluster stands for a different class, at best."""
    counts = contingency_matrix(classes, found)
    return float(100 * counts[linear_sum_assignment(counts, maximize=True)].sum() / len(classes))
