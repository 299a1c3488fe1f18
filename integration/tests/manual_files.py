"""The files that the examples of the manual and of --help read."""

import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from support import ROOT, bash, customers, segments

ROWS = 600
FROM_CUSTOMERS = r"""
    set -euo pipefail
    gzip --keep customers.csv
    elmpipe run 'normalize --auto | elm-embed | kmedoids -k 3' -i customers.parquet \
        --save-model segments.json -o labelled.arrows
    duckdb warehouse.db -c "CREATE TABLE customers AS FROM 'customers.parquet'"
    mkdir -p lake/day=2024-03-01 lake/day=2024-03-02
    cp customers.parquet lake/day=2024-03-01/
    cp today.parquet lake/day=2024-03-02/
"""


def dated_customers(first_id: int) -> pa.Table:
    rows = customers(ROWS, first_id)
    last_orders = [date(2026, 1, 30) - timedelta(days=row % 90) for row in range(ROWS)]
    rows = rows.set_column(rows.column_names.index("spend"), "spend", rows["spend"].cast(pa.float64()))
    return rows.append_column("last_order", pa.array(last_orders))


def shops(random: np.random.Generator) -> pa.Table:
    places = {"lat": random.uniform(48, 54, ROWS), "lon": random.uniform(6, 14, ROWS)}
    return pa.table(places | {"visits": random.integers(1, 5, ROWS)})


def text_vectors(random: np.random.Generator) -> pa.Table:
    topics = segments(range(ROWS))
    vectors = random.normal(size=(3, 64))[topics] + random.normal(size=(ROWS, 64))
    return pa.table(
        {
            "headline": [f"Story {row} on topic {topic}" for row, topic in enumerate(topics)],
            "embedding": [json.dumps(vector) for vector in vectors.round(3).tolist()],
        }
    )


def write_all() -> None:
    """Write them into the working folder."""
    random = np.random.default_rng(0)
    known = dated_customers(first_id=0)
    later = dated_customers(first_id=5000)
    numbers = ["visits", "spend", "tenure"]
    pq.write_table(known, "customers.parquet")
    pq.write_table(later, "today.parquet")
    pq.write_table(known.select(numbers), "payments.parquet")
    pq.write_table(later.select(numbers), "new-payments.parquet")
    pyarrow.csv.write_csv(known, "customers.csv")
    pyarrow.csv.write_csv(known.select(numbers), "measurements.csv")
    pyarrow.csv.write_csv(shops(random), "shops.csv")
    pyarrow.csv.write_csv(text_vectors(random), "vectors.csv")
    Path("integration").mkdir()
    Path("integration/data").symlink_to(ROOT / "integration/data")
    bash(FROM_CUSTOMERS)
