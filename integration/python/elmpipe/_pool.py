"""Keep a process running for each model, since starting one costs far more than labelling a small batch."""

from __future__ import annotations

import contextlib
import os
import queue
import time
import weakref
from collections import OrderedDict

import pyarrow as pa

from . import _frames
from ._model import Model
from ._predictor import Predictor, close_all
from ._process import conclude

#: Beyond so many models, the one that has gone unused for longest loses its process.
_MOST_KEPT = 16
#: The seconds that a call waits for its model's process before it starts a spare one. The call that has the
#: process may be long, or be waiting for this one, as when a lazy table's rows come from predict.
_PATIENCE = 1.0


def predict(model: Model, source: pa.RecordBatchReader, as_of: str | None) -> bytearray:
    """Return each row's cluster as a little-endian int32, or -1. Errors and warnings are those of apply."""
    pieces = _frames.call(source, as_of)
    opening = next(pieces)
    slot = _slot_of(model)
    predictor = slot.take()
    try:
        # A process may have been killed while it was idle. The source cannot be read again, but its opening is kept.
        if predictor is None or not predictor.begin(opening):
            predictor = Predictor(model)
            if not predictor.begin(opening):
                conclude(*predictor.last_words())
        clusters, messages, exit_code = predictor.finish(pieces)
    finally:
        slot.give_back(predictor)
    conclude(messages, exit_code, ["as_of"])
    return clusters


class _Slot:
    """Where a model's process waits between calls.

    A call takes the process out, and so needs no lock that an interrupt could leave held.
    """

    def __init__(self, model: Model) -> None:
        key = id(model)
        slots = _slots
        self._model = weakref.ref(model, lambda _: slots.pop(key, None))
        # None tells the next call to start a process.
        self._idle: queue.SimpleQueue[Predictor | None] = queue.SimpleQueue()
        self._idle.put(None)
        self._given_back = time.monotonic()

    def take(self) -> Predictor | None:
        asked = time.monotonic()
        while True:
            try:
                return self._idle.get(timeout=_PATIENCE)
            except queue.Empty:
                if self._given_back < asked:  # otherwise the calls are quick, and merely many
                    return None
                asked = time.monotonic()

    def give_back(self, predictor: Predictor | None) -> None:
        if predictor is not None and not (predictor.is_idle and self._idle.empty()):
            predictor.close()
            predictor = None
        self._given_back = time.monotonic()
        if self._idle.empty():
            self._idle.put(predictor)


# The slots by their models' ids, with the latest used last. Each step on it is atomic, so it has no lock.
_slots: OrderedDict[int, _Slot] = OrderedDict()


def _slot_of(model: Model) -> _Slot:
    key = id(model)
    slot = _slots.get(key) or _slots.setdefault(key, _Slot(model))
    with contextlib.suppress(KeyError):  # another thread has evicted it, and it lasts for this call alone
        _slots.move_to_end(key)
        while len(_slots) > _MOST_KEPT:
            _slots.popitem(last=False)
    return slot


def _leave_to_parent() -> None:
    """Let go of the parent's pipes, which a fork must neither use nor hold open."""
    close_all()
    _slots.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_to_parent)
