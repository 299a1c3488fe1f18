"""Runs programs from PATH, on which the Makefile puts bin/ first."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa

from measure import ROOT, MeasureError
from measure.data import NOISE, Dataset, Labels, accuracy

CORES = os.process_cpu_count() or 1


def execute(*command: str, stdin: bytes = b"", folder: Path = ROOT) -> bytes:
    """Returns the output of a command, which must succeed."""
    done = subprocess.run(command, input=stdin, capture_output=True, cwd=folder, check=False)
    if done.returncode:
        raise MeasureError(f"{shlex.join(command)} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def run(pipeline: str, table: pa.Table, seed: int) -> pa.Table:
    """Passes a table through a pipeline. It takes one thread, since many run side by side."""
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
    command = ("elmpipe", "run", pipeline, "--seed", str(seed), "--threads", "1", "--quiet")
    return pa.ipc.open_stream(execute(*command, stdin=stream.getvalue().to_pybytes())).read_all()


def clusters(pipeline: str, data: Dataset, seed: int) -> Labels:
    """The clusters that a pipeline finds. It is never shown the classes. Rows without a cluster count as one more."""
    found: Labels = run(pipeline, data.table, seed)["cluster"].fill_null(NOISE).to_numpy()
    return found


def accuracies(pipeline: str, data: Dataset, seeds: Iterable[int]) -> list[float]:
    return in_parallel(lambda seed: accuracy(data.classes, clusters(pipeline, data, seed)), seeds)


def in_parallel[Job, Result](work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, jobs))
