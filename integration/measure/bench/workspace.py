"""The scratch folder in which commands are timed. Each reads the file `in` and writes the file `out`."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from measure.commands import execute
from measure.data import Dataset, blobs

SHELL = ("bash", "-o", "pipefail", "-c")
BATCH_ROWS = 65_536
MOST_RUNS = 5
PATIENCE = 8  # seconds, after which a command is not run again


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process


class Workspace:
    def __init__(self, folder: Path, scale: float, data: Path | None) -> None:
        self.folder, self.scale = folder, scale
        source = Dataset.read(data / "large" / "letter.csv") if data else blobs(20_000, 16, 26, spread=1)
        rows = self.rows(len(source.table))
        self.letter = Dataset.of(source.name, source.standardized()[:rows], source.classes[:rows])

    def rows(self, full: int) -> int:
        return round(full * self.scale)

    def put(self, table: pa.Table, copies: int = 1, batch_rows: int = BATCH_ROWS) -> None:
        with pa.ipc.new_stream(self.folder / "in", table.schema) as writer:
            for _ in range(copies):
                writer.write_table(table, batch_rows)

    def output(self) -> pa.Table:
        with pa.ipc.open_stream(pa.OSFile(str(self.folder / "out"))) as reader:
            return reader.read_all()

    def megabytes(self, name: str) -> int:
        return round((self.folder / name).stat().st_size / 2**20)

    def shell(self, script: str) -> None:
        execute(*SHELL, script, folder=self.folder)

    def time(self, pipeline: str, setup: str = "") -> Cost:
        """Times whole processes. The input comes through a pipe, so that it cannot be read twice."""
        return self.time_script(f"{setup}\ncat in | {pipeline} > out")

    def time_script(self, script: str, patience: float = PATIENCE) -> Cost:
        return _median(lambda: self._once(*SHELL, script)[0], patience)

    def time_peer(self, name: str, *numbers: int) -> Cost:
        return self.time_reporting(sys.executable, "-m", "measure.bench.peers", name, *map(str, numbers))

    def time_reporting(self, *command: str) -> Cost:
        """Times a peer that prints its own wall and CPU seconds, which leave out its start-up."""

        def once() -> Cost:
            cost, printed = self._once(*command)
            seconds, cpu_seconds = map(float, printed.split())
            return Cost(seconds, cpu_seconds, cost.megabytes)

        return _median(once)

    def _once(self, *command: str) -> tuple[Cost, bytes]:
        (self.folder / "out").unlink(missing_ok=True)  # or freeing the last output would be timed
        start = time.perf_counter()
        # A direct child's peak memory would start from this process's own, so GNU time stands between.
        printed = execute("time", "--format=%U %S %M", "--output=usage", *command, folder=self.folder)
        seconds = time.perf_counter() - start
        user, system, kilobytes = map(float, (self.folder / "usage").read_text().split())
        return Cost(seconds, user + system, kilobytes / 1024), printed


def _median(once: Callable[[], Cost], patience: float = PATIENCE) -> Cost:
    """The run of median wall time, with the highest peak of any run."""
    costs: list[Cost] = []
    while len(costs) < MOST_RUNS and sum(cost.seconds for cost in costs) < patience:
        costs.append(once())
    return sorted(costs)[(len(costs) - 1) // 2]._replace(megabytes=max(cost.megabytes for cost in costs))
