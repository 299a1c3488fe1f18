"""What the Python package takes as data, its streaming apply, and what a Model shows."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pytest

import elmpipe
from support import PIPELINE, ROOT, TIMEOUT, assert_segmented, customers, matrix, segments

LAZY = {
    "LazyFrame": lambda: pl.scan_parquet("customers.parquet").with_columns(pl.col("plan").cast(pl.Categorical)),
    "Dataset": lambda: ds.dataset("customers.parquet"),
    "Scanner": lambda: ds.dataset("customers.parquet").scanner(batch_size=100),
}


@pytest.mark.usefixtures("customer_files")
@pytest.mark.parametrize("kind", LAZY)
def test_lazy_tables(kind):
    assert_segmented(elmpipe.apply(LAZY[kind](), elmpipe.fit(LAZY[kind](), PIPELINE)))


def test_a_lazy_frame_without_rows(model):
    assert elmpipe.apply(pl.DataFrame(customers()).lazy().filter(False), model).num_rows == 0


@pytest.mark.parametrize("dtype", ["float32", ">f8", "int64", object])
def test_a_matrix(dtype):
    labelled = elmpipe.run(matrix().astype(dtype), "normalize --columns x0,x1,x2 | kmedoids -k 3")
    assert labelled["cluster"].to_pylist() == segments(range(1000))


def test_structured_and_masked_arrays():
    records = np.array([(1.5, "a")], dtype=[("spend", "f8"), ("plan", "U4")])
    assert elmpipe.run(records, "convert").to_pylist() == [{"spend": 1.5, "plan": "a"}]
    masked = np.ma.masked_equal([[1, -9]], -9)
    assert elmpipe.run(masked, "convert").to_pylist() == [{"x0": 1, "x1": None}]


@pytest.mark.parametrize("data", ["rows.csv", Path("rows.csv"), None, [[1, 2]], {"x": [1]}, pd.Series([1.0])], ids=repr)
def test_anything_else_is_a_type_error(data, model):
    for call, argument in [(elmpipe.run, PIPELINE), (elmpipe.fit, PIPELINE), (elmpipe.apply, model)]:
        with pytest.raises(TypeError, match=f"cannot read a {type(data).__name__}; give a pyarrow Table"):
            call(data, argument)


def test_max_drift(model):
    assert_segmented(elmpipe.apply(customers(), model, max_drift=0.1))
    with pytest.raises(elmpipe.StageError, match="spend") as failure:
        elmpipe.apply(customers(shift=50_000), model, max_drift=0)
    assert failure.value.exit_code == 3


def test_a_stream_fails_its_gate_after_the_last_batch(model):
    stream = elmpipe.apply_stream(customers(shift=50_000).to_reader(500), model, max_drift=0.1)
    assert [stream.read_next_batch().num_rows for _ in range(2)] == [500, 500]
    with pytest.raises(elmpipe.StageError, match="max_drift"):
        stream.read_next_batch()


def test_an_endless_stream_is_labelled_as_it_comes(model):
    batch = customers().to_batches()[0]
    stream = elmpipe.apply_stream(pa.RecordBatchReader.from_batches(batch.schema, itertools.repeat(batch)), model)
    for labelled in itertools.islice(stream, 3):
        assert_segmented(labelled)


def test_python_exits_though_a_stream_is_half_read():
    script = (
        "import elmpipe, pyarrow\n"
        "table = pyarrow.table({'x': [1.0, 1.1, 9.0] * 1_000_000})\n"
        "stream = elmpipe.apply_stream(table.to_reader(1000), elmpipe.fit(table[:3], 'kmedoids -k 2'))\n"
        "print(stream.read_next_batch().num_rows)"
    )
    package = ROOT / "integration/python"
    assert subprocess.check_output([sys.executable, "-B", "-c", script], cwd=package, timeout=TIMEOUT) == b"1000\n"


def test_a_model_shows_k_columns_and_names(model):
    named = model.named({0: "loyal", 2: 'new, "small"'})
    assert (named.k, named.columns) == (3, ["visits", "spend", "tenure"])
    assert named.names == {0: "loyal", 2: 'new, "small"'}
    assert model.names == {}
    assert elmpipe.apply(customers(10), named)["segment"].to_pylist()[4:9:2] == ["loyal", "1", 'new, "small"']
    assert repr(model) == (
        "Model('normalize | elm-embed | kmedoids', k=3, columns=['visits', 'spend', 'tenure'], names={})"
    )
    assert elmpipe.fit(customers(), "normalize | bic-k --max-k 3").k is None
    assert "damaged" in repr(elmpipe.Model(b"{"))
    with pytest.raises(elmpipe.StageError, match="no cluster 3"):
        model.named({3: "none"})
