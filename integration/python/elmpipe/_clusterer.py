"""A scikit-learn estimator that does not need scikit-learn."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
import numbers
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from . import _features, _pool
from ._data import is_instance, own_columns
from ._pipeline import Pipeline, spell_day, to_flags
from ._process import StageError
from ._run import check_streams, fit_pipeline
from ._summaries import spell_columns, summarize

if TYPE_CHECKING:
    from datetime import date

    import numpy as np
    from numpy.typing import NDArray


@dataclasses.dataclass(eq=False, repr=False)
class Clusterer:
    """Cluster rows with a pipeline such as ``"normalize --auto | elm-embed | kmedoids"``.

    n_clusters is the k of its last clusterer, and random_state the seed of every stage. Each overrides the
    pipeline's own flag. If neither gives a value, k is chosen and the seed is 0.

    X is a table, whose columns are matched by name, or an array, whose columns are matched by position
    and called x0, x1... in the pipeline. It needs NumPy. After `fit` it has these attributes:

    - ``labels_``: each row's cluster, or -1 for a row that has none
    - ``cluster_centers_``: each cluster's mean of each column of X, or NaN for a column without numbers
    - ``n_clusters_``: the number of clusters
    - ``model_``: the fitted `Model`
    - ``n_features_in_`` and, if X had names, ``feature_names_in_``
    """

    pipeline: str = "normalize | elm-embed | kmedoids"
    _: dataclasses.KW_ONLY
    n_clusters: int | None = None
    random_state: int | np.random.RandomState | np.random.Generator | None = None

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> Clusterer:
        """Fit the pipeline. A row counts as sample_weight rows, as under --row-weight. y is ignored."""
        import numpy as np

        from ._tally import Tally

        pipeline = self._with_parameters()
        source = _features.for_fitting(X)
        names = own_columns(source.schema)
        if sample_weight is not None:
            source = _features.with_weights(source, sample_weight)
        tally = Tally(names)
        with _refusing_bad_data(X):
            model = fit_pipeline(source, pipeline, _weight_flags(sample_weight), tally.read)
        if tally.is_empty():
            raise pipeline.lacks_clusterer()
        self.model_ = model
        self.labels_ = tally.labels()
        self.cluster_centers_ = tally.means(max(model._clusters) + 1)
        self.n_features_in_ = len(names)
        self._names = tuple(names)
        if _features.has_names(X):
            self.feature_names_in_ = np.array(names, dtype=object)
        else:
            vars(self).pop("feature_names_in_", None)
        return self

    def predict(self, X: Any, *, as_of: date | str | None = None) -> NDArray[np.int32]:
        """Return the cluster that the fitted model gives each row. A pipeline with --age requires as_of."""
        import numpy as np

        source = self._match(X)
        with _refusing_bad_data(X):
            return np.frombuffer(_pool.predict(self.model_, source, spell_day(as_of)), np.int32)

    def fit_predict(self, X: Any, y: object = None, sample_weight: Any = None) -> NDArray[np.int32]:
        """Fit the pipeline, and return ``labels_``."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def score(self, X: Any, y: object = None, sample_weight: Any = None, *, as_of: date | str | None = None) -> float:
        """Return the mean silhouette of the clusters that the model gives X, or NaN if there is only one.

        It is measured on the features of normalize, or else on the columns that the model reads. Ages count
        back from the fit's date, unless as_of is given, since a search holds out rows of the same day.
        """
        source = self._match(X)
        if sample_weight is not None:
            source = _features.with_weights(source, sample_weight)
        steps = self.model_._steps()
        command = ["score", "--quiet", *_weight_flags(sample_weight)]
        if not any(step["stage"] == "normalize" for step in steps):
            command += to_flags(columns=spell_columns(self.model_.columns))
        fitted_on = next((c["as_of"] for step in steps for c in step["inputs"] if "as_of" in c), None)
        with _refusing_bad_data(X):
            silhouette = summarize(source, self.model_, as_of or fitted_on, command)["silhouette"][0].as_py()
        return math.nan if silhouette is None else float(silhouette)

    @property
    def n_clusters_(self) -> int | None:
        """The number of clusters that were fitted."""
        return self.model_.k

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the arguments with which to make an unfitted copy."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def set_params(self, **params: Any) -> Clusterer:
        """Change arguments. They take effect at the next `fit`."""
        known = self.get_params()
        for name, value in params.items():
            if name not in known:
                raise ValueError(f"Clusterer has no parameter {name!r}; it has {', '.join(known)}")
            setattr(self, name, value)
        return self

    def get_metadata_routing(self) -> Any:
        """Ask for sample_weight, where scikit-learn routes metadata."""
        from sklearn.utils.metadata_routing import MetadataRequest  # only scikit-learn calls this

        request = MetadataRequest(owner=type(self).__name__)
        request.fit.add_request(param="sample_weight", alias=True)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self.get_params().items() if value is not None)
        return f"{type(self).__name__}({', '.join(given)})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags  # only scikit-learn calls this

        return Tags(
            estimator_type="clusterer",
            target_tags=TargetTags(required=False),
            input_tags=InputTags(allow_nan=True),
        )

    @functools.cached_property
    def _names(self) -> tuple[str, ...]:
        """What the model calls the columns of X. fit sets it, but a pickle of an earlier release lacks it."""
        return tuple(getattr(self, "feature_names_in_", (f"x{j}" for j in range(self.n_features_in_))))

    def _with_parameters(self) -> Pipeline:
        pipeline = Pipeline(self.pipeline)
        check_streams(pipeline)
        if pipeline.last.name == "report":
            raise pipeline.lacks_clusterer()
        if self.n_clusters is not None:
            k = _whole_number("n_clusters", self.n_clusters, least=1)
            clusterer = pipeline.clusterer()
            for flag in ("min-k", "max-k") if clusterer.name == "bic-k" else ("k",):
                clusterer.set(flag, k)
        if self.random_state is not None:
            seed = _draw_seed(self.random_state)
            for stage in pipeline.stages:
                if stage.name not in ("apply", "convert"):  # which take no seed
                    stage.set("seed", seed)
        return pipeline

    def _match(self, X: Any) -> pa.RecordBatchReader:
        if not self.__sklearn_is_fitted__():
            raise _not_fitted_error()
        if hasattr(self, "feature_names_in_") and _features.has_names(X):
            return _features.by_name(X)
        return _features.by_position(X, self._names, type(self).__name__)


def _whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise ValueError(f"{name} is {value!r}; give a whole number, {least} or more, or None")
    return int(value)


def _draw_seed(random_state: Any) -> int:
    if is_instance(random_state, "numpy.random", "RandomState") or is_instance(
        random_state, "numpy.random", "Generator"
    ):
        return int.from_bytes(random_state.bytes(4), "little")
    return _whole_number("random_state", random_state, least=0)


def _weight_flags(sample_weight: object) -> list[str]:
    return [] if sample_weight is None else to_flags(row_weight=_features.WEIGHT)


class _BadDataError(StageError, ValueError):
    """scikit-learn expects a ValueError from an estimator that cannot use its data."""


@contextlib.contextmanager
def _refusing_bad_data(X: Any) -> Iterator[None]:
    try:
        yield
    except StageError as error:
        if error.exit_code != 1:
            raise
        rows = f"{X.shape[0]} sample(s)" if hasattr(X, "shape") else "X"
        raise _BadDataError(f"cannot cluster {rows}: {error}") from None


def _not_fitted_error() -> Exception:
    message = "this Clusterer is not fitted yet; call fit first"
    try:
        from sklearn.exceptions import NotFittedError
    except ImportError:
        return ValueError(message)
    error: Exception = NotFittedError(message)
    return error
