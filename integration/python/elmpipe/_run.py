"""Run a pipeline in one process, and gather what it leaves: a table, a page, a model, or a failed gate's report."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

import pyarrow as pa

from ._files import read_table
from ._model import Model
from ._pipeline import Pipeline, Stage
from ._process import GateError, running
from ._program import find_binary
from ._report import Report


def run_pipeline(
    source: pa.RecordBatchReader, pipeline: Pipeline, flags: Sequence[str], keywords: Sequence[str]
) -> pa.Table | Report:
    """Return the pipeline's output. keywords are the caller's, for the messages."""
    if pipeline.last.name == "report":
        return _run_to_page(source, pipeline, flags, keywords)
    check_streams(pipeline)
    table = None
    try:
        with _running(source, pipeline, flags, keywords) as stdout:
            table = pa.ipc.open_stream(stdout).read_all()
    except GateError as error:
        error.rows = table
        if _ends_in_gated_scores(pipeline):
            error.report = table
        raise
    return table


def _run_to_page(
    source: pa.RecordBatchReader, pipeline: Pipeline, flags: Sequence[str], keywords: Sequence[str]
) -> Report:
    with _running(source, pipeline, flags, keywords) as stdout:
        page = stdout.read()
    path = _output_file(pipeline)
    if path is not None and Path(path).is_file():
        with pa.input_stream(path) as written:  # which decompresses by the name, as the program compressed
            page = written.read()
    return Report(page.decode())


def fit_pipeline(
    source: pa.RecordBatchReader,
    pipeline: Pipeline,
    flags: Sequence[str] = (),
    read: Callable[[pa.RecordBatchReader], None] | None = None,
) -> Model:
    """Return the fitted model. If read is given, it reads the pipeline's output to its end."""
    scores = None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        try:
            with _running(source, pipeline, [*flags, f"--save-model={path}"], ["like", "keep_model"]) as stdout:
                if read is not None:
                    read(pa.ipc.open_stream(stdout))
                elif _ends_in_gated_scores(pipeline):
                    scores = pa.ipc.open_stream(stdout).read_all()
                while stdout.read(1 << 20):
                    pass
        except GateError as error:
            error.model = Model.load(path)
            if scores is not None:
                error.report = scores
            raise
        return Model.load(path)


def check_streams(pipeline: Pipeline) -> None:
    """Refuse a pipeline whose output Python would not get, before it has written anything."""
    if not _streams(pipeline):
        raise ValueError("the pipeline would write no Arrow stream for Python to read; leave out -o and --to")


@contextlib.contextmanager
def _running(
    source: pa.RecordBatchReader, pipeline: Pipeline, flags: Sequence[str], keywords: Sequence[str]
) -> Iterator[IO[bytes]]:
    """Give the pipeline's stdout. A failed gate gets the table that it wrote to its --report."""
    gate = _last_gate(pipeline)
    with tempfile.TemporaryDirectory() as folder:
        if gate is not None and gate.name == "apply" and not gate.has("report"):
            gate.set("report", Path(folder, "drift.arrows"))
        command = [find_binary(), "run", *flags, "--", str(pipeline)]
        try:
            with running(command, source.schema, source, keywords) as stdout:
                yield stdout
        except GateError as error:
            path = gate and gate.value("report")
            if path:
                error.report = read_table(path)
            raise


def _last_gate(pipeline: Pipeline) -> Stage | None:
    return next((stage for stage in reversed(pipeline.stages) if stage.has("min") or stage.has("max-drift")), None)


def _ends_in_gated_scores(pipeline: Pipeline) -> bool:
    return pipeline.last.has("min") and not pipeline.last.has("report") and _streams(pipeline)


def _streams(pipeline: Pipeline) -> bool:
    return _output_file(pipeline) is None and pipeline.last.value("to") in (None, "arrow")


def _output_file(pipeline: Pipeline) -> str | None:
    path = pipeline.last.value("o", "output")
    return None if path in ("-", "/dev/stdout") else path
