"""Stream record batches through one elmpipe process.

Spark's executors get this module by value, so it imports nothing else of the package.
"""

from __future__ import annotations

import contextlib
import errno
import io
import itertools
import re
import subprocess
import sys
import tempfile
import threading
import traceback
import warnings
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import IO, Any, cast

import pyarrow as pa

_EXIT_GATE = 3
#: What follows the stage's name in a line that is a warning.
_WARNING = "warning: "
#: A user's text, which a message puts in double quotes, or else a flag.
_TEXT_OR_FLAG = re.compile(r'"(?:[^"\\]|\\.)*"|\B--([a-z]+(?:-[a-z]+)*)')
#: The flags that `apply` takes as keywords.
APPLY_KEYWORDS = ("prefix", "drop_vectors", "max_drift", "drift_by", "drift_window", "as_of", "keep_model")


class StageError(RuntimeError):
    """elmpipe failed. The text is what it wrote to stderr."""

    def __init__(self, message: str, exit_code: int = 1) -> None:
        super().__init__(message)
        #: 1 for bad data, 2 for bad usage, 3 for a failed gate; minus the signal if one killed it.
        self.exit_code = exit_code


class GateError(StageError):
    """A gate failed: ``max_drift``, or ``score --min``. The work was done all the same, and its results are here."""

    #: What the call would have returned, if that is a table.
    rows: Any = None
    #: What the gate judged: the drift of each column, or the scores.
    report: pa.Table | None = None
    #: What `fit` would have returned.
    model: Any = None


class StageWarning(UserWarning):
    """A stage doubts its input or its result."""


def conclude(messages: str, exit_code: int, keywords: Sequence[str] = ()) -> None:
    """Raise what a failed command wrote to stderr. Pass on the warnings and the notes of any other.

    A flag that the caller takes as one of the keywords is named as that. Any other belongs in a pipeline's text.
    """

    def respell(match: re.Match[str]) -> str:
        keyword = (match[1] or "").replace("-", "_")
        return f"`{keyword}`" if keyword in keywords else match[0]

    messages = _TEXT_OR_FLAG.sub(respell, messages)
    if exit_code < 0:
        messages += f"elmpipe: killed by signal {-exit_code}"
    if exit_code != 0:
        kind = GateError if exit_code == _EXIT_GATE else StageError
        raise kind(messages.strip(), exit_code) from None
    for line in io.StringIO(messages):
        stage, _, message = line.partition(": ")
        if message.startswith(_WARNING):
            warnings.warn(f"{stage}: {message.removeprefix(_WARNING).rstrip()}", StageWarning, _level_of_caller())
        else:
            sys.stderr.write(line)


def _level_of_caller() -> int:
    """Return the stacklevel at which a warning points to the user's own line."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe(1)))
    ours = itertools.takewhile(lambda module: module.partition(".")[0] in ("elmpipe", "contextlib"), modules)
    return 1 + len(list(ours))


def call(command: Sequence[str]) -> bytes:
    """Return the output of a command that reads nothing from stdin."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    conclude(done.stderr.decode(errors="replace"), done.returncode)
    return done.stdout


@contextlib.contextmanager
def piped(
    command: Sequence[str], schema: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatchReader]:
    """Give a reader of the output of an ``apply`` command, which the caller reads to its end."""
    with running(command, schema, batches, APPLY_KEYWORDS) as stdout:
        yield pa.ipc.open_stream(stdout)


@contextlib.contextmanager
def running(
    command: Sequence[str], schema: pa.Schema, batches: Iterable[pa.RecordBatch], keywords: Sequence[str] = ()
) -> Iterator[IO[bytes]]:
    """Give the command's stdout, which the caller reads to its end.

    Another thread feeds the command, which would otherwise block on a full pipe. Its messages go to
    a file for the same reason.
    """
    unreadable = None
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        feeding = _start_feeding(process, schema, batches)
        try:
            with cast("IO[bytes]", process.stdout) as stdout:
                yield stdout
        except (pa.ArrowInvalid, OSError) as error:
            unreadable = error  # a failed stage spoils its stream, and says why on stderr
        except BaseException:
            process.kill()
            raise
        finally:
            exit_code = process.wait()
        # A gate may end the command in the middle of a source, whose next batch could be long in coming.
        if exit_code != _EXIT_GATE or feeding.done():
            feeding.result()
        log.seek(0)
        conclude(log.read().decode(errors="replace"), exit_code, keywords)
    if unreadable is not None:
        raise unreadable


def _start_feeding(
    process: subprocess.Popen[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> Future[None]:
    """Feed on a daemon thread, so that a stream which is left half read cannot keep Python from exiting."""
    feeding: Future[None] = Future()

    def feed() -> None:
        try:
            _feed(process, schema, batches)
            feeding.set_result(None)
        except BaseException as error:  # noqa: BLE001 (the future raises it again)
            feeding.set_exception(error)

    threading.Thread(target=feed, daemon=True).start()
    return feeding


def _feed(process: subprocess.Popen[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    with ignoring_closed_pipe(), cast("IO[bytes]", process.stdin) as stdin:
        writer = pa.ipc.new_stream(stdin, schema)
        for batch in _killing_on_error(process, batches):
            writer.write_batch(batch)
            stdin.flush()
        writer.close()


@contextlib.contextmanager
def ignoring_closed_pipe() -> Iterator[None]:
    """Let a write fail because the command has ended, since its exit code tells the rest."""
    try:
        yield
    except OSError as error:
        # Windows reports a pipe whose reader has gone as EINVAL.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise


def _killing_on_error(process: subprocess.Popen[bytes], batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Keep the command from taking the rows before a failure for the whole input."""
    try:
        yield from batches
    except Exception:
        process.kill()
        raise
