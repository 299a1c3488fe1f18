"""The whole default chain: against scikit-learn, as the rows grow tenfold, and on a tiny table."""

import shutil

import pyarrow as pa
import pyarrow.parquet as pq

from measure.bench.sweep import accounts
from measure.bench.tables import put_runs, put_speedup, run_row
from measure.bench.workspace import Workspace
from measure.data import SHIPPED, Dataset, accuracy, blobs
from measure.page import Page

K = 10
CHAIN = f"normalize | elm-embed | kmedoids -k {K} --drop-vectors"
IN_ONE_PROCESS = f"elmpipe run '{CHAIN}'"
CHOOSING = "elmpipe run 'normalize | elm-embed | kmedoids --drop-vectors' -i in --to parquet -o out"
SCORED = "normalize --label class | elm-embed | bic-k | kmedoids | score"


def million(space: Workspace, k: int = K) -> Dataset:
    return blobs(space.rows(1_000_000), 16, k)


def output_accuracy(space: Workspace, data: Dataset) -> float:
    return accuracy(data.classes, space.output()["cluster"].to_numpy())


def _parquet_accuracy(space: Workspace, data: Dataset) -> float:
    return accuracy(data.classes, pq.read_table(space.folder / "out", columns=["cluster"])["cluster"].to_numpy())


def report_against_scikit_learn(space: Workspace, page: Page) -> None:
    """The chain chooses k itself, and scikit-learn is told it."""
    rows = []
    for count, columns in ((space.rows(1_000_000), 16), (space.rows(50_000), 500), (2_000, 16)):
        data = blobs(count, columns, K)
        rounded = [column.to_numpy().astype(float).round(3) for column in data.table.columns]
        pq.write_table(pa.table(rounded, data.table.column_names), space.folder / "in")
        shape = f"{count:,} x {columns}"
        ours = space.time_script(CHOOSING)
        rows.append(run_row("elmpipe", ours, shape, _parquet_accuracy(space, data)))
        peer = space.time_peer("scaled-kmeans.parquet", K)
        rows.append(run_row("scikit-learn", peer, shape, _parquet_accuracy(space, data)))
        put_speedup(page, f"The default chain, choosing k, on {shape}", ours, "scikit-learn, told k", peer)
    put_runs(page, "chain", ["Input", "Accuracy, %"], rows)


def report_compare(space: Workspace, page: Page) -> None:
    space.put(accounts(space.rows(20_000), 30))
    ours = space.time("elmpipe run 'normalize --auto | elm-embed | compare --max-k 10'")
    space.shell("elmpipe normalize --auto < in > out && mv out in")
    peer = space.time_peer("kmeans-sweep", 10)
    put_runs(page, "compare", [], [run_row("elmpipe", ours), run_row("scikit-learn", peer)])
    put_speedup(page, "`compare --max-k 10`", ours, "scikit-learn", peer)


def report_growth(space: Workspace, page: Page) -> None:
    data = million(space)
    rows = []
    for copies in (1, 10):
        space.put(data.table.append_column("class", [data.classes]), copies)
        cost = space.time(SCORED)
        [score] = space.output().to_pylist()
        rows.append(run_row(f"{score['rows']:,} rows", cost, score["k"], 100.0 * score["accuracy"]))
    put_runs(page, "growth", ["k chosen", "Accuracy, %"], rows)


def report_latency(space: Workspace, page: Page) -> None:
    shutil.copy(SHIPPED / "iris.csv", space.folder / "in")
    pipe, run = space.time(SCORED), space.time(f"elmpipe run '{SCORED}'")
    put_runs(page, "latency", [], [run_row("The shell pipe", pipe), run_row("`elmpipe run`", run)])
