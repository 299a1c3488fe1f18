"""Labelling a Parquet, CSV or NDJSON file, against DuckDB merely copying it."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from measure.bench.workspace import Workspace
from measure.data import blobs
from measure.page import Page, Row, table

TITLES = {"parquet": "Parquet", "csv": "CSV", "ndjson": "NDJSON"}
CONVERSIONS = [("parquet", "parquet"), ("parquet", "csv"), ("csv", "parquet"), ("ndjson", "parquet")]


def customers(rows: int) -> pa.Table:
    """An id, two columns of text, and twelve of numbers with three decimals."""
    measured = blobs(rows, 12, 10).table
    plans = np.random.default_rng(0).choice(["free", "plus", "business"], rows)
    numbers = {f"x{j}": column.to_numpy().astype(float).round(3) for j, column in enumerate(measured.columns)}
    emails = [f"user{i}@example.com" for i in range(rows)]
    return pa.table({"id": np.arange(rows), "plan": plans, "email": emails, **numbers})


def orders(rows: int) -> pa.Table:
    """Times, codes, categories, free text and nulls, with few numbers."""
    random = np.random.default_rng(0)
    words = np.array(["".join(random.choice(list("etaoinshrdlucm"), random.integers(3, 9))) for _ in range(3000)])
    phrases = words[random.zipf(1.3, (rows, 5)) % len(words)]
    return pa.table(
        {
            "at": pa.array(1_700_000_000_000_000 + random.integers(5_000_000, size=rows).cumsum(), pa.timestamp("us")),
            "due": pa.array(random.integers(19_000, 20_000, rows, "int32"), pa.date32(), random.random(rows) < 0.1),
            "order": [f"A-{code}" for code in random.integers(10**11, 10**12, rows)],
            "city": phrases[:, 0],
            "status": pa.array(random.choice(["new", "paid", "sent"], rows), mask=random.random(rows) < 0.05),
            "note": pa.array([", ".join(phrase) for phrase in phrases[:, 1:]], mask=random.random(rows) < 0.6),
            "items": pa.array(random.poisson(3, rows), mask=random.random(rows) < 0.02),
            "price": random.lognormal(3, 1, rows).round(2),
            "score": random.normal(size=rows),
            "gift": random.random(rows) < 0.1,
        }
    )


TABLES: dict[str, tuple[Callable[[int], pa.Table], int]] = {
    "Customers": (customers, 2_000_000),
    "Orders": (orders, 1_000_000),
}


def duckdb_copy(source: str, target: str) -> str:
    return f"duckdb -c \"COPY (FROM 'in.{source}') TO 'out' (FORMAT {target})\""


def report(space: Workspace, page: Page) -> None:
    runs: list[Row] = []
    sizes: list[Row] = []
    for name, (make, rows) in TABLES.items():
        data = make(space.rows(rows))
        pq.write_table(data, space.folder / "in.parquet")
        pyarrow.csv.write_csv(data, space.folder / "in.csv")
        space.shell("duckdb -c \"COPY (FROM 'in.parquet') TO 'in.ndjson' (FORMAT json)\"")
        space.shell("elmpipe run 'normalize | elm-embed | kmedoids' -i in.parquet --save-model model.json > /dev/null")
        for source, target in CONVERSIONS:
            files = f"-i in.{source} --to {target} -o out"
            ours = space.time_script(f"elmpipe apply model.json --drop-vectors {files}")
            copy = space.time_script(f"elmpipe convert {files}")
            peer = space.time_script(duckdb_copy(source, target))
            seconds = (f"{cost.seconds:.2f}" for cost in (ours, copy, peer))
            work = f"{name}, {TITLES[source]} to {TITLES[target]}"
            runs.append((work, *seconds, round(ours.megabytes), round(peer.megabytes)))
        space.shell("elmpipe convert -i in.parquet -o ours.parquet")
        space.shell(duckdb_copy("parquet", "parquet"))
        sizes.append((name, *map(space.megabytes, ("ours.parquet", "out", "in.parquet"))))
    header = ("Work", "`apply`, s", "`convert`, s", "DuckDB, s", "`apply`, peak MB", "DuckDB, peak MB")
    page.put("files", f"{table(header, runs)}\n\n{table(('Parquet, MB', 'elmpipe', 'DuckDB', 'pyarrow'), sizes)}")


def report_partitions(space: Workspace, page: Page) -> None:
    """Time the writing of Hive folders. Each run gets a new folder, so that removing the last one is not timed."""
    data = customers(space.rows(2_000_000))
    runs: list[Row] = []
    for count in (30, 1000, 5000):
        keys = np.random.default_rng(0).integers(count, size=len(data))
        pq.write_table(data.append_column("k", pa.array(keys)), space.folder / "in.parquet")
        space.shell("mkdir lakes")
        ours = space.time_script("elmpipe convert -i in.parquet -o lakes/$$ --partition-by k")
        peer = space.time_script(
            "duckdb -c \"COPY (FROM 'in.parquet') TO 'lakes/$$' (FORMAT parquet, PARTITION_BY k)\""
        )
        space.shell("rm -r lakes")
        for name, cost in (("elmpipe", ours), ("DuckDB", peer)):
            runs.append((f"{count:,}", name, cost.seconds, cost.cpu_seconds, round(cost.megabytes)))
    page.put("partitions", table(("Partitions", "Writer", "Seconds", "CPU seconds", "Peak MB"), runs))
