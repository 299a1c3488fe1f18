"""The Python package on a real Spark cluster of two executor processes."""

import importlib.util
import os
import shutil
import sys
from datetime import date, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark import TaskContext
from pyspark.errors import ParseException, PythonException
from pyspark.sql import SparkSession
from pyspark.sql import functions as sf

import elmpipe
from elmpipe._spark import even_sample
from rule_cases import CASES, assert_database_agrees
from support import PARTITIONED, PIPELINE, assert_segmented, customers, pipe, read_sorted, run_python, stream_of

LOOPBACK = "127.0.0.1"


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """Start a cluster whose PATH has no elmpipe, and in which a task may fail once."""
    folder = tmp_path_factory.mktemp("spark")
    # Workers write under SPARK_HOME, so give them one outside the environment.
    installed = Path(importlib.util.find_spec("pyspark").origin).parent
    for part in ("bin", "jars", "python"):
        (folder / part).symlink_to(installed / part)
    (folder / "RELEASE").touch()
    path = [entry for entry in os.get_exec_path() if not shutil.which("elmpipe", path=entry)]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("PATH", os.pathsep.join(path))
        patch.setenv("SPARK_HOME", str(folder))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", LOOPBACK)
        patch.setenv("SPARK_LOCAL_HOSTNAME", LOOPBACK)
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.master": "local-cluster[2,1,1024]",
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.ui.enabled": False,
            "spark.ui.showConsoleProgress": False,
            "spark.task.maxFailures": 2,
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
            "spark.cores.max": 2,
            "spark.sql.shuffle.partitions": 4,
            "spark.sql.execution.arrow.maxRecordsPerBatch": 1000,
            "spark.sql.execution.arrow.pyspark.validateSchema.enabled": True,
        }
        session = SparkSession.builder.config(map=settings).getOrCreate()
    session.folder = folder
    yield session
    session.stop()


def collected(frame):
    return frame.toArrow().sort_by("customer_id")


def assert_as_one_process(frame, table, model):
    """Check every value of every column against one run of elmpipe apply."""
    assert collected(frame).to_pydict() == elmpipe.apply(table, model).to_pydict()


def test_two_executors_have_neither_the_program_nor_the_package(spark):
    def look(_):
        yield os.getppid(), shutil.which("elmpipe"), importlib.util.find_spec("elmpipe")

    seen = spark.sparkContext.range(2, numSlices=2).barrier().mapPartitions(look).collect()
    daemons, programs, packages = zip(*seen, strict=True)
    assert len(set(daemons)) == 2
    assert programs == packages == (None, None)


def test_the_recipe(spark, monkeypatch):
    monkeypatch.chdir(spark.folder)  # the JVM resolves relative paths where it started
    today = customers(500, first_id=5000)
    pq.write_table(customers(), "customers.parquet")
    pq.write_table(today, "today.parquet")
    names = run_python("Spark", spark=spark)
    assert_segmented(pq.read_table("labelled").sort_by("customer_id"), 500, first_id=5000)
    assert names["drifted"] == sum(elmpipe.apply(today, elmpipe.Model.load("segments.json"))["drift"].to_pylist())


def test_labels_equal_one_process(spark, model):
    table = customers(60_000)
    labelled = elmpipe.apply(spark.createDataFrame(table).repartition(3), model)
    assert_as_one_process(labelled, table, model)
    assert len(labelled.take(3)) == 3  # which abandons a running process


def test_empty_partitions(spark, model):
    frame = spark.createDataFrame(customers(20)).repartition(6, "plan")
    assert 0 in frame.rdd.glom().map(len).collect()
    assert_as_one_process(elmpipe.apply(frame, model), customers(20), model)
    nothing = elmpipe.apply(frame.where("customer_id < 0"), model)
    assert nothing.collect() == []
    assert nothing.columns[-1] == "drift"


@pytest.mark.parametrize("side", ["input", "output"])
def test_a_task_that_fails_midway_is_retried(spark, model, tmp_path, side):
    def fail_once(batches):
        task = TaskContext.get()
        for i, batch in enumerate(batches):
            if i == 3 and task.attemptNumber() == 0:
                (tmp_path / f"failed-{task.partitionId()}").touch()
                raise OSError("a passing fault")
            yield batch

    table = customers(12_000)
    frame = spark.createDataFrame(table).repartition(2)
    if side == "input":
        labelled = elmpipe.apply(frame.mapInArrow(fail_once, frame.schema), model)
    else:
        labelled = elmpipe.apply(frame, model)
        labelled = labelled.mapInArrow(fail_once, labelled.schema)
    assert_as_one_process(labelled, table, model)
    assert sorted(path.name for path in tmp_path.glob("failed-*")) == ["failed-0", "failed-1"]


def test_a_missing_column_fails_on_the_driver(spark, model):
    with pytest.raises(elmpipe.StageError, match="tenure"):
        elmpipe.apply(spark.createDataFrame(customers(10)).drop("tenure"), model)


def test_a_failed_gate_has_the_labelled_frame(spark, model):
    with pytest.raises(elmpipe.GateError, match="spend") as failure:
        elmpipe.apply(spark.createDataFrame(customers(shift=50_000)), model, max_drift=0.1, drift_by="plan")
    assert failure.value.rows.where("drift").count() == 1000
    assert "plan" in failure.value.report.column_names


def test_a_bad_row_fails_the_task_with_the_stages_message(spark):
    strict = elmpipe.fit(customers(), "normalize --nulls error | kmedoids -k 3")
    frame = spark.createDataFrame(customers(20_000)).coalesce(1)
    frame = frame.withColumn("tenure", sf.when(frame.customer_id != 2500, frame.tenure))
    with pytest.raises(PythonException, match=r"StageError: apply: .*tenure.* missing value"):
        elmpipe.apply(frame, strict).collect()


def test_other_columns_and_null_rows_keep_their_types(spark):
    model = elmpipe.fit(pa.table({"x.y": [0.0, 0.5, 4.0]}), "normalize --method minmax --nulls skip | kmedoids -k 2")
    moment = datetime.fromisoformat("2024-02-29T12:00")
    frame = spark.createDataFrame(
        [(1.0, moment, moment, date(2024, 2, 29), {"a": 1}, ([1, None],), b"\0", "mine"), (None,) * 8],
        "`x.y` double, zoned timestamp, plain timestamp_ntz, day date, map map<string,int>, "
        "nested struct<list:array<int>>, raw binary, features string",
    )
    labelled = elmpipe.apply(frame, model, prefix="e_", executor_binary=shutil.which("elmpipe"))
    assert labelled.schema.fields[:8] == frame.schema.fields
    rows = labelled.collect()
    assert [tuple(row[:8]) for row in rows] == [tuple(row) for row in frame.collect()]
    assert [(row.e_features, row.e_cluster) for row in rows] == [([0.25], 0), (None, None)]


def test_a_small_frame_is_fitted_whole(spark, model):
    fitted = elmpipe.fit(spark.createDataFrame(customers()), PIPELINE)
    assert elmpipe.apply(customers(), fitted).equals(elmpipe.apply(customers(), model))


def test_the_sample_is_even_over_unequal_partitions(spark):
    sizes = [30_000, 0, 8000, 2000]
    parts = [spark.range(0, size, numPartitions=1).select(sf.lit(i).alias("part")) for i, size in enumerate(sizes)]
    frame = parts[0].union(parts[1]).union(parts[2]).union(parts[3])
    drawn = even_sample(frame, 4000)["part"].to_pylist()
    assert [drawn.count(i) for i in range(4)] == pytest.approx([3000, 0, 800, 200], rel=0.2)
    assert even_sample(frame, 4000)["part"].to_pylist() == drawn


def test_a_sampled_fit_finds_groups_that_lie_in_different_partitions(spark, capsys):
    frame = spark.createDataFrame(customers(20_000)).repartitionByRange(4, "visits")
    fitted = elmpipe.fit(frame, PIPELINE, spark_sample=2000)
    assert "of 20000 rows" in capsys.readouterr().err
    assert_segmented(collected(elmpipe.apply(frame, fitted, drop_vectors=True)), 20_000)


@pytest.mark.parametrize(
    ("form", "options"), [("parquet", {}), ("json", {"compression": "gzip"}), ("csv", {"header": True})]
)
def test_a_partitioned_folder_comes_back(spark, tmp_path, form, options):
    writer = spark.createDataFrame(PARTITIONED).write.partitionBy("the place", "year", "day")
    writer.save(str(tmp_path / "lake"), form, **options)
    assert read_sorted("lake") == PARTITIONED.to_pylist()


def test_a_folder_of_json_with_an_empty_part_and_left_out_keys(spark, tmp_path):
    frame = spark.range(3, numPartitions=3).where("id > 0").selectExpr("id AS row", "if(id = 2, 'x', NULL) AS note")
    frame.write.json(str(tmp_path / "lake"))
    assert 0 in [part.stat().st_size for part in Path("lake").glob("part-*")]
    assert read_sorted("lake") == [{"row": 1, "note": None}, {"row": 2, "note": "x"}]


def test_rules_agree_in_spark_sql(spark: SparkSession) -> None:
    session = spark.newSession()
    session.conf.set("spark.sql.ansi.doubleQuotedIdentifiers", "true")
    session.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")  # no rule may depend on it

    def query(table: pa.Table, statement: str) -> list[tuple[object, ...]]:
        pq.write_table(table, "rows.parquet")
        session.read.parquet(str(Path("rows.parquet").resolve())).createOrReplaceTempView("t")
        return [tuple(row) for row in session.sql(statement).collect()]

    for case in CASES.values():
        assert_database_agrees(case, query)


@pytest.mark.parametrize("ansi", ["true", "false"])
def test_rules_fail_where_spark_takes_a_name_for_text(spark: SparkSession, ansi: str) -> None:
    session = spark.newSession()
    session.conf.set("spark.sql.ansi.enabled", ansi)
    rows = pa.table({"plan": ["free", "pro"] * 20, "cluster": [0, 1] * 20})
    pipe("elmpipe rules --case case.sql", stream_of(rows))
    with pytest.raises(ParseException, match="doubleQuotedIdentifiers"):
        session.sql(f"SELECT {Path('case.sql').read_text()} FROM VALUES ('pro') AS t(plan)")
