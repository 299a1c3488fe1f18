"""The Python package on Arrow data."""

import errno
import io
import itertools
import os
import shlex
import signal
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pytest

import elmpipe
from elmpipe._process import piped
from support import PIPELINE, ROOT, assert_segmented, bash, customers, pipe, stream_of, table_of


def test_run_equals_the_shell_pipe_and_shows_its_notes(capsys):
    assert elmpipe.run(customers(), PIPELINE).equals(table_of(pipe(PIPELINE, stream_of(customers()))))
    assert "customer_id" in capsys.readouterr().err


def test_model_files_are_those_of_the_commands(model):
    pipe(f"{PIPELINE} --save-model shell.json", stream_of(customers()))
    assert elmpipe.Model.load("shell.json") == model
    Path("saved.json").write_text("old")
    model.save("saved.json")
    assert Path("saved.json").read_bytes() == Path("shell.json").read_bytes()
    assert sorted(os.listdir()) == ["saved.json", "shell.json"]


def test_apply_streams_more_than_the_pipes_hold(model):
    table = customers(200_000)
    assert_segmented(elmpipe.apply(table.to_reader(1000), model), 200_000)


def test_a_model_with_ages_needs_the_day():
    def orders(day):
        return pa.table({"last": [day - timedelta(days=100 * (i % 3) + i % 5) for i in range(90)]})

    fitted_on = date(2020, 1, 1)
    clusterer = elmpipe.Clusterer(f"normalize --age last --as-of {fitted_on} | kmeans -k 3").fit(orders(fitted_on))
    expected = clusterer.labels_.tolist()
    today = datetime.now(UTC).date()
    assert clusterer.predict(orders(today), as_of="today").tolist() == expected
    assert elmpipe.apply(orders(today), clusterer.model_, as_of=today, max_drift=0)["cluster"].to_pylist() == expected
    with pytest.raises(elmpipe.StageError, match="give `as_of` YYYY-MM-DD"):
        elmpipe.apply(orders(today), clusterer.model_)
    with pytest.raises(elmpipe.StageError, match="give `as_of` YYYY-MM-DD"):
        clusterer.predict(orders(today))


def test_messages_name_a_keyword_or_else_a_flag_of_the_pipeline(
    model: elmpipe.Model, capsys: pytest.CaptureFixture[str]
) -> None:
    with pytest.raises(elmpipe.StageError, match='`columns`: the input has no column "--label"'):
        elmpipe.describe(customers(), model, columns="--label")
    with pytest.raises(elmpipe.StageError, match='--columns: the input has no column "none"'):
        elmpipe.run(customers(), "normalize --columns none")
    elmpipe.rules(customers(), model, sample=100)
    notes = capsys.readouterr().err
    assert "fitting the rules on 100 of" in notes
    assert "`sample` changes it" in notes


def test_apply_options_and_no_rows(model):
    labelled = elmpipe.apply(customers().slice(0, 0), model, prefix="-x ", drop_vectors=True)
    assert labelled.num_rows == 0
    assert labelled.column_names[5:] == ["-x cluster", "-x distance", "-x is_medoid", "-x drift"]


@pytest.mark.parametrize("call", [elmpipe.run, elmpipe.fit])
@pytest.mark.parametrize(
    ("pipeline", "exit_code", "message"),
    [
        ("normalize | kmedoid", 2, 'no command "kmedoid"'),
        ("normalize --nulls error | kmedoids -k 3", 1, "normalize: .*gap"),
        (f"{PIPELINE} | score --min silhouette=0.999", 3, "score: .*silhouette"),
    ],
)
def test_a_failure_has_the_message_and_exit_code(call, pipeline, exit_code, message):
    table = customers().append_column("gap", pa.array([None, 1.5] * 500))
    with pytest.raises(elmpipe.StageError, match=message) as failure:
        call(table, pipeline)
    assert failure.value.exit_code == exit_code


def test_a_stage_that_stops_reading_gives_its_message_and_no_broken_pipe(model):
    with pytest.raises(elmpipe.StageError, match="tenure"):
        elmpipe.apply(customers(200_000).drop_columns("tenure").to_reader(1000), model)


def fail_writes_to_the_command(monkeypatch: pytest.MonkeyPatch, code: int) -> None:
    class FailingPipe(io.FileIO):
        def write(self, _: object) -> int:
            raise OSError(code, os.strerror(code))

    start = subprocess.Popen

    def start_with_failing_pipe(command: list[str], **streams: int) -> subprocess.Popen[bytes]:
        process = start(command, **streams)
        with process.stdin as real:
            process.stdin = FailingPipe(os.dup(real.fileno()), "w")
        return process

    monkeypatch.setattr(subprocess, "Popen", start_with_failing_pipe)


def test_a_closed_pipe_as_windows_reports_it_gives_the_message(monkeypatch: pytest.MonkeyPatch) -> None:
    table = customers()
    fail_writes_to_the_command(monkeypatch, errno.EINVAL)
    with pytest.raises(elmpipe.StageError, match='no command "kmedoid"'):
        elmpipe.run(table, "kmedoid")


def test_any_other_failed_write_is_raised(monkeypatch: pytest.MonkeyPatch) -> None:
    table = customers()
    fail_writes_to_the_command(monkeypatch, errno.EIO)
    with pytest.raises(OSError, match=os.strerror(errno.EIO)):
        elmpipe.run(table, PIPELINE)


def test_fit_also_saves_the_model_that_the_pipeline_names() -> None:
    model = elmpipe.fit(customers(), f"{PIPELINE} --save-model own.json")
    assert elmpipe.Model.load("own.json") == model


def test_a_damaged_model_is_refused():
    Path("cut.json").write_text('{"format": "elmpipe-model"')
    with pytest.raises(elmpipe.StageError, match="damaged"):
        elmpipe.apply(customers(), elmpipe.Model.load("cut.json"))


@pytest.mark.parametrize("flag", ["--to csv", "-o out.csv"])
def test_a_pipeline_without_arrow_output_is_refused(flag):
    with pytest.raises(ValueError, match="no Arrow stream"):
        elmpipe.run(customers(), f"{PIPELINE} {flag}")
    assert os.listdir() == []


def test_a_failing_source_gives_no_result(model):
    def batches():
        yield from customers().to_batches(100)
        raise ValueError("the source broke")

    for call, argument in [(elmpipe.run, PIPELINE), (elmpipe.fit, PIPELINE), (elmpipe.apply, model)]:
        with pytest.raises(pa.ArrowException, match="the source broke"):
            call(pa.RecordBatchReader.from_batches(customers().schema, batches()), argument)


def test_a_reader_that_gives_up_ends_the_process_and_the_feeding():
    batch = customers().to_batches()[0]
    with pytest.raises(KeyboardInterrupt), piped(["elmpipe", "convert"], batch.schema, itertools.repeat(batch)):
        raise KeyboardInterrupt


def test_a_killed_process_is_an_error():
    command = ["sh", "-c", "elmpipe convert; kill -KILL $$"]
    with pytest.raises(elmpipe.StageError, match="killed by signal 9") as failure:  # noqa: SIM117
        with piped(command, customers().schema, customers().to_batches()) as output:
            output.read_all()
    assert failure.value.exit_code == -signal.SIGKILL


def test_a_missing_program_names_the_remedy(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(FileNotFoundError, match="make install"):
        elmpipe.run(customers(), PIPELINE)


def test_it_installs_from_the_clone_and_leaves_pyspark_unimported():
    source = shlex.quote(str(ROOT / "integration/python"))
    bash(f"python -m pip install --no-index --no-build-isolation --no-deps --target . {source}")
    assert Path("elmpipe/py.typed").exists()
    script = (
        "import sys, elmpipe, pyarrow\n"
        "table = pyarrow.table({'x': [1.0, 1.1, 9.0]})\n"
        "labelled = elmpipe.apply(table, elmpipe.fit(table, 'kmedoids -k 2'))\n"
        "print(labelled['cluster'].to_pylist(), 'pyspark' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[0, 0, 1] False\n"
    version = subprocess.check_output([sys.executable, "-c", "import elmpipe; print(elmpipe.__version__)"], text=True)
    assert Path(f"elmpipe-{version.strip()}.dist-info").exists()
    assert version.strip() == elmpipe.__version__


def test_returned_tables_hold_the_models_only_on_request(model: elmpipe.Model) -> None:
    def has_models(schema: pa.Schema) -> bool:
        return b'"centers"' in schema.metadata[b"elmpipe"]

    assert not has_models(elmpipe.run(customers(), PIPELINE).schema)
    assert not has_models(elmpipe.apply(customers(), model).schema)
    assert not has_models(elmpipe.apply_stream(customers(), model).read_all().schema)
    assert has_models(elmpipe.run(customers(), PIPELINE, keep_model=True).schema)
    assert has_models(elmpipe.run(customers(), f"{PIPELINE} --keep-model").schema)
    assert has_models(elmpipe.apply(customers(), model, keep_model=True).schema)
    assert has_models(elmpipe.apply_stream(customers(), model, keep_model=True).read_all().schema)


def test_a_name_like_a_formula_comes_back_as_it_was_given(model: elmpipe.Model) -> None:
    assert model.named({1: "=top", 2: "'=top"}).names == {1: "=top", 2: "'=top"}
