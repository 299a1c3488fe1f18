"""Print the table of docs/reference/sql.md: the rows a second that `apply`, DuckDB and PostgreSQL label, each on one thread."""

import os
import re
import resource
import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from databases import DuckDB, postgres_server
from support import ROOT, pipe, stream_of

MODELS = {
    "`normalize`, `kmedoids`": "normalize | kmedoids -k 5",
    "With `elm-embed`": "normalize | elm-embed | kmedoids -k 5",
}
ROWS = {"`apply`": 500_000, "DuckDB": 100_000, "PostgreSQL": 20_000}
COLUMNS = 8


def table(rows):
    random = np.random.default_rng(0)
    centers = random.normal(size=(5, COLUMNS)) * 2
    values = centers[np.arange(rows) % 5] + random.normal(size=(rows, COLUMNS))
    return pa.table({f"x{c}": values[:, c] for c in range(COLUMNS)})


def apply_seconds(rows):
    Path("rows.arrows").write_bytes(stream_of(table(rows), 65_536))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    pipe("elmpipe apply m.json -i rows.arrows --threads 1 --drop-vectors >/dev/null")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def summary(database, rows):
    """Load the rows, and return a query that labels them all."""
    database.load("rows", table(rows))
    statement = pipe(f"elmpipe sql m.json --table rows --dialect {database.dialect}").decode()
    return f"SELECT sum(cluster) FROM ({statement}) AS labelled"


def duckdb_seconds(rows):
    database = DuckDB()
    database.query("SET threads = 1")
    query = summary(database, rows)
    start = time.process_time()
    database.query(query)
    return time.process_time() - start


def postgres_seconds(database, rows):
    query = summary(database, rows)
    settings = "SET max_parallel_workers_per_gather = 0; SET client_min_messages = log; SET log_statement_stats = on;"
    statistics = database.psql(stdin=(settings + query).encode()).stderr.decode()
    user, system = re.findall(r"([\d.]+) s user, ([\d.]+) s system", statistics)[-1]
    return float(user) + float(system)


def main():
    os.environ["PATH"] = f"{ROOT / 'bin'}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder, chdir(folder), postgres_server() as postgres:
        timers = {"`apply`": apply_seconds, "DuckDB": duckdb_seconds, "PostgreSQL": partial(postgres_seconds, postgres)}
        print("| Model | Labelled by | Start, seconds | Rows a second |\n|---|---|---|---|")
        for model, pipeline in MODELS.items():
            pipe(f"elmpipe run '{pipeline}' --save-model m.json", stream_of(table(2000)))
            for name, seconds in timers.items():
                start_up = seconds(1)
                rate = ROWS[name] / (seconds(ROWS[name]) - start_up)
                two_digits = float(f"{rate:.2g}")
                print(f"| {model} | {name} | {start_up:.2f} | {two_digits:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
