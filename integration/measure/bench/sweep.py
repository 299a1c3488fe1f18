"""Every command through the shell, Python and Go, on small and large tables, narrow and wide."""

import contextlib
import io
import json
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

import elmpipe
from measure.bench.workspace import Workspace
from measure.commands import execute
from measure.page import Page, Row, table

# Rows and measured columns.
SHAPES = [(1_000, 6), (1_000, 100), (1_000_000, 6), (1_000_000, 100)]
BATCH_VALUES = 2**20
# A call is repeated until it has taken this many seconds in all, or has run this many times.
PATIENCE = 0.5
MOST_RUNS = 5
# Each file is what the command before makes of the one before.
STEPS = {"scaled": "normalize --auto", "embedded": "elm-embed", "clustered": "kmedoids -k 6 --save-model model.json"}


@dataclass
class Call:
    """A command, the file that it reads, and its flags as the fields of a Go struct."""

    command: str
    source: str
    options: dict[str, object] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.command.split()[0]


CALLS = [
    Call("normalize --auto", "raw", {"Auto": True}),
    Call("elm-embed", "scaled"),
    Call("bic-k", "embedded"),
    Call("kmedoids", "embedded"),
    Call("kmedoids -k 6 --min-size 12%", "embedded", {"K": 6, "MinSize": "12%"}),
    Call("kmeans -k 6", "scaled", {"K": 6}),
    Call("som -k 6", "scaled", {"K": 6}),
    Call("outliers", "scaled"),
    Call("compare", "embedded"),
    Call("subdivide", "clustered"),
    Call("score", "clustered"),
    Call("score --stability", "clustered", {"Stability": True}),
    Call("describe", "clustered"),
    Call("rules", "clustered"),
    Call("report", "clustered"),
    Call("apply model.json --drop-vectors", "raw", {"DropVectors": True}),
    Call("apply model.json --drop-vectors --drift-by day", "raw", {"DropVectors": True, "DriftBy": "day"}),
    Call("convert --to csv", "raw"),
]
# These read no rows.
MODEL_COMMANDS = ["name model.json 0=first", "sql model.json --table t"]


def accounts(rows: int, measured: int) -> pa.Table:
    """Six overlapping groups of unequal size. The measurements are correlated, and a third of them are skewed.

    Beside them stand an id, a day, two categories, and a count with blanks.
    """
    random = np.random.default_rng(7)
    groups = random.choice(6, rows, p=[0.35, 0.25, 0.15, 0.12, 0.08, 0.05])
    factors = (1.8 * random.normal(size=(6, 5))[groups] + random.normal(size=(rows, 5))).astype(np.float32)
    columns: dict[str, object] = {
        "id": np.arange(rows),
        "day": pa.array(20_000 + np.arange(rows, dtype=np.int32) * 30 // rows, pa.date32()),
        "plan": np.array(["free", "plus", "team", "business"])[(groups + (random.random(rows) < 0.3)) % 4],
        "region": random.choice([f"region {i}" for i in range(8)], rows),
        "visits": pa.array(random.poisson(2 + 3 * groups), mask=random.random(rows) < 0.03),
    }
    for j in range(measured):
        values = factors @ random.standard_normal(5, np.float32) + random.standard_normal(rows, np.float32)
        columns[f"x{j}"] = np.exp(values / 4) if j % 3 == 0 else values
    return pa.table(columns)


def report(space: Workspace, page: Page) -> None:
    execute("go", "build", "-o", f"{space.folder}/library", "./integration/measure/bench/library")
    warnings.simplefilter("ignore", elmpipe.StageWarning)
    shapes = [(min(rows, space.rows(1_000_000)), measured) for rows, measured in SHAPES]
    commands = [call.command for call in CALLS] + MODEL_COMMANDS
    cells: dict[str, list[str]] = {command: [] for command in commands}
    peaks = dict.fromkeys(commands, 0.0)
    for rows, measured in shapes:
        _prepare(space, accounts(rows, measured))
        for command in commands:
            call = next((call for call in CALLS if call.command == command), None)
            script = f"elmpipe {command} -i {call.source} > out" if call else f"elmpipe {command} > out"
            shell = space.time_script(script, PATIENCE)
            peaks[command] = max(peaks[command], shell.megabytes)
            seconds = [shell.seconds, *([_in_python(space, call), _in_go(space, call)] if call else [])]
            cells[command].append(" / ".join("-" if taken is None else f"{taken:.2f}" for taken in seconds))
    header = ("Command", *(f"{rows:,} x {measured}" for rows, measured in shapes), "Peak MB")
    lines: list[Row] = [(f"`{command}`", *cells[command], round(peaks[command])) for command in commands]
    page.put("sweep", table(header, lines))


def _prepare(space: Workspace, data: pa.Table) -> None:
    space.put(data, batch_rows=BATCH_VALUES // data.num_columns)
    source = (space.folder / "in").replace(space.folder / "raw").name
    for target, command in STEPS.items():
        space.shell(f"elmpipe {command} -i {source} > {target}")
        source = target


def _in_python(space: Workspace, call: Call) -> float | None:
    """The package has no `convert`. Its input is in memory already, and its result stays there."""
    if call.name == "convert":
        return None
    with pa.OSFile(str(space.folder / call.source)) as file:
        data = pa.ipc.open_stream(file).read_all()

    def once() -> float:
        start = time.perf_counter()
        if call.name == "apply":
            model = elmpipe.Model.load(space.folder / "model.json")
            elmpipe.apply(data, model, drop_vectors=True, drift_by="day" if "DriftBy" in call.options else None)
        else:
            elmpipe.run(data, call.command)
        return time.perf_counter() - start

    with contextlib.redirect_stderr(io.StringIO()):  # where the package passes the notes on
        return _median(once)


def _in_go(space: Workspace, call: Call) -> float:
    def once() -> float:
        (space.folder / "out").unlink(missing_ok=True)  # or freeing the last output would be timed
        return float(execute("./library", call.source, call.name, json.dumps(call.options), folder=space.folder))

    return _median(once)


def _median(once: Callable[[], float]) -> float:
    seconds: list[float] = []
    while len(seconds) < MOST_RUNS and sum(seconds) < PATIENCE:
        seconds.append(once())
    return sorted(seconds)[(len(seconds) - 1) // 2]
