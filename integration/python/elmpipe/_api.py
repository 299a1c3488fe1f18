"""The calls that fit and label, each for whatever holds the rows."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import pyarrow as pa

from ._data import Data, is_spark, to_reader
from ._files import read_table
from ._model import Model, check_model
from ._pipeline import Pipeline, spell_day, to_flags
from ._process import GateError, piped
from ._program import find_binary
from ._run import fit_pipeline, run_pipeline

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_SPARK_SAMPLE = 100_000


def run(data: Data, pipeline: str, *, keep_model: bool = False) -> Any:
    """Return what a pipeline such as ``"normalize --auto | elm-embed | kmedoids"`` makes of the data.

    That is a table or, if the pipeline ends in ``report``, a `Report`. The table's metadata has the fitted
    models, which hold values of the rows, only with keep_model.
    """
    parsed = Pipeline(pipeline)
    # The program refuses a second value for a flag, and the pipeline may give this one itself.
    flags = [] if not keep_model and parsed.last.has("keep-model") else [f"--keep-model={keep_model}"]
    return run_pipeline(to_reader(data), parsed, flags, ["keep_model"])


def fit(
    data: Data | DataFrame, pipeline: str, *, like: Model | None = None, spark_sample: int = _SPARK_SAMPLE
) -> Model:
    """Fit a pipeline such as ``"normalize --auto | elm-embed | kmedoids"``.

    With like, an older model, the clusters keep its numbers and names as far as they can.

    Of a Spark DataFrame, about spark_sample rows are drawn evenly from all partitions, and fitted
    on the driver. Other data is streamed to the pipeline whole.
    """
    parsed = Pipeline(pipeline)
    find_binary()  # before a costly sample
    with contextlib.ExitStack() as files:
        if like is not None:
            check_model(like, "like")
            parsed.clusterer().set("like", files.enter_context(like._as_file()))
        if is_spark(data):
            from . import _spark

            data = _spark.even_sample(data, spark_sample)
        return fit_pipeline(to_reader(data), parsed)


@overload
def apply(
    data: DataFrame,
    model: Model,
    *,
    prefix: str = ...,
    drop_vectors: bool = ...,
    max_drift: float | None = ...,
    drift_by: str | None = ...,
    as_of: date | str | None = ...,
    executor_binary: str | os.PathLike[str] | None = ...,
) -> DataFrame: ...
@overload
def apply(
    data: Data,
    model: Model,
    *,
    prefix: str = ...,
    drop_vectors: bool = ...,
    max_drift: float | None = ...,
    drift_by: str | None = ...,
    drift_window: int | None = ...,
    as_of: date | str | None = ...,
    keep_model: bool = ...,
) -> pa.Table: ...
def apply(
    data: Data | DataFrame,
    model: Model,
    *,
    prefix: str = "",
    drop_vectors: bool = False,
    max_drift: float | None = None,
    drift_by: str | None = None,
    drift_window: int | None = None,
    as_of: date | str | None = None,
    keep_model: bool = False,
    executor_binary: str | os.PathLike[str] | None = None,
) -> pa.Table | DataFrame:
    """Append the model's columns and ``drift``, as ``elmpipe apply`` does.

    A Spark DataFrame gives a lazy DataFrame, labelled on the executors. They are sent the model and
    the driver's elmpipe, or executor_binary if they are of another platform. Other data gives a
    pyarrow Table, whose metadata has the model only with keep_model.

    Above max_drift, it raises a `GateError`, which has the labelled rows and the drift of each column.
    drift_by names a column whose values' rows are judged apart. drift_window judges every so many rows, and
    a window that fails is the last to be labelled. A Spark DataFrame is judged at once, by an even sample of
    all its partitions.

    A model that was fitted with ``normalize --age`` requires as_of: a date, "YYYY-MM-DD" or "today".
    """
    check_model(model)
    flags = _apply_flags(prefix, drop_vectors, as_of, keep_model)
    judging = _drift_flags(max_drift, drift_by, drift_window)
    if not is_spark(data):
        return _read_all(_labelled(to_reader(data), model, flags, judging))
    if drift_window is not None:
        raise TypeError("a Spark DataFrame's rows have no order for drift_window; give drift_by")
    from . import _spark

    def on_executors(labelled: pa.Table) -> DataFrame:
        return _spark.apply(data, labelled.schema, Path(executor_binary or find_binary()), model, flags)

    on_driver = _spark.even_sample(data, _SPARK_SAMPLE, "judging") if judging else data.limit(0).toArrow()
    try:
        return on_executors(_read_all(_labelled(on_driver.to_reader(), model, flags, judging)))
    except GateError as error:
        error.rows = on_executors(error.rows)
        raise


def apply_stream(
    data: Data,
    model: Model,
    *,
    prefix: str = "",
    drop_vectors: bool = False,
    max_drift: float | None = None,
    drift_by: str | None = None,
    drift_window: int | None = None,
    as_of: date | str | None = None,
    keep_model: bool = False,
) -> pa.RecordBatchReader:
    """Do as `apply` does, but give each batch as soon as it is labelled, in constant memory.

    A failed gate is raised after the last batch, or after the window that failed, and has no rows.
    Dropping the reader early ends the program.
    """
    check_model(model)
    flags = _apply_flags(prefix, drop_vectors, as_of, keep_model)
    return _labelled(to_reader(data), model, flags, _drift_flags(max_drift, drift_by, drift_window))


def _apply_flags(prefix: str, drop_vectors: bool, as_of: date | str | None, keep_model: bool) -> list[str]:
    return to_flags(prefix=prefix, drop_vectors=drop_vectors, as_of=spell_day(as_of), keep_model=keep_model)


def _drift_flags(max_drift: float | None, drift_by: str | None, drift_window: int | None) -> list[str]:
    return to_flags(max_drift=max_drift, drift_by=drift_by, drift_window=drift_window)


def _labelled(source: pa.RecordBatchReader, model: Model, flags: list[str], judging: list[str]) -> pa.RecordBatchReader:
    def schema_then_batches() -> Iterator[Any]:
        with model._as_file() as path:
            report = Path(path).with_name("drift.arrows")
            reporting = [f"--report={report}"] if judging else []
            command = [find_binary(), "apply", path, *flags, *judging, *reporting]
            try:
                with piped(command, source.schema, source) as output:
                    yield output.schema
                    yield from output
            except GateError as error:
                error.report = read_table(report)
                raise

    stream = schema_then_batches()
    return pa.RecordBatchReader.from_batches(next(stream), stream)


def _read_all(labelled: pa.RecordBatchReader) -> pa.Table:
    batches: list[pa.RecordBatch] = []
    try:
        batches.extend(labelled)
    except GateError as error:
        error.rows = pa.Table.from_batches(batches, labelled.schema)
        raise
    return pa.Table.from_batches(batches, labelled.schema)
