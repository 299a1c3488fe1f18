"""The calls that say what the clusters are: describe, rules and report."""

from __future__ import annotations

import contextlib
import csv
import io
import os
import shlex
from collections.abc import Sequence
from datetime import date
from typing import Any, TypeAlias

import pyarrow as pa

from ._data import Data, to_reader
from ._model import Model, check_model
from ._pipeline import Pipeline, spell_day, to_flags
from ._report import Report
from ._run import run_pipeline

#: One column or several, each by its name or a pattern.
Columns: TypeAlias = str | Sequence[str] | None

#: The flags that a summary's messages may name, and that its function takes as keywords.
_KEYWORDS = ("columns", "exclude", "label", "row_weight", "sample", "as_of", "value", "examples", "keep_model")


def describe(
    data: Data,
    model: Model | None = None,
    *,
    columns: Columns = None,
    exclude: Columns = None,
    label: str | None = None,
    row_weight: str | None = None,
    stability: bool = False,
    examples: str | None = None,
    sample: int | None = None,
    as_of: date | str | None = None,
) -> pa.Table:
    """Return a row for each cluster and column, as ``elmpipe describe`` does.

    The clusters are those that the model gives the data or, without one, those in its ``cluster`` column.
    """
    flags = _column_flags(columns, exclude, label, row_weight)
    flags += to_flags(stability=stability, examples=examples, sample=sample)
    return summarize(to_reader(data), model, as_of, ["describe", *flags])


def rules(
    data: Data,
    model: Model | None = None,
    *,
    max_rules: int | None = None,
    case: str | os.PathLike[str] | None = None,
    columns: Columns = None,
    exclude: Columns = None,
    label: str | None = None,
    row_weight: str | None = None,
    sample: int | None = None,
    as_of: date | str | None = None,
) -> pa.Table:
    """Return a few rules that tell the clusters apart, in words and in SQL, as ``elmpipe rules`` does.

    The clusters are those that the model gives the data or, without one, those in its ``cluster`` column.
    case names a file that gets the rules as one CASE expression.
    """
    flags = _column_flags(columns, exclude, label, row_weight)
    flags += to_flags(max_rules=max_rules, case=case and os.fspath(case), sample=sample)
    return summarize(to_reader(data), model, as_of, ["rules", *flags])


def report(
    data: Data,
    model: Model | None = None,
    *,
    title: str | None = None,
    value: Columns = None,
    columns: Columns = None,
    exclude: Columns = None,
    label: str | None = None,
    row_weight: str | None = None,
    stability: bool = False,
    examples: str | None = None,
    sample: int | None = None,
    as_of: date | str | None = None,
) -> Report:
    """Return the page of ``elmpipe report``, which shows in a notebook and can be saved.

    The clusters are those that the model gives the data or, without one, those in its ``cluster`` column.
    """
    flags = _column_flags(columns, exclude, label, row_weight)
    flags += to_flags(title=title, value=spell_columns(value), stability=stability, examples=examples, sample=sample)
    page: Report = summarize(to_reader(data), model, as_of, ["report", *flags])
    return page


def summarize(source: pa.RecordBatchReader, model: Model | None, as_of: date | str | None, summary: list[str]) -> Any:
    """Run the command of a summary, after the model if there is one."""
    commands = [summary]
    with contextlib.ExitStack() as files:
        if model is not None:
            check_model(model)
            path = files.enter_context(model._as_file())
            flags = to_flags(prefix=_free_prefix(source.schema, model), as_of=spell_day(as_of))
            commands.insert(0, ["apply", path, *flags])
        elif as_of is not None:
            raise TypeError("as_of is for a model's ages, but no model is given")
        return run_pipeline(source, Pipeline(" | ".join(map(shlex.join, commands))), (), _KEYWORDS)


def _free_prefix(schema: pa.Schema, model: Model) -> str | None:
    """Return a prefix if the model's columns could clash with the data's own, such as a ``distance``."""
    outputs = (column["name"] for step in model._steps() for column in step["outputs"] or [])
    endings = ("drift", "segment", *(name.casefold() for name in outputs))
    return "elmpipe:" if any(name.casefold().endswith(endings) for name in schema.names) else None


def spell_columns(columns: Columns) -> str | None:
    """Spell a flag's list of columns, which is a line of CSV."""
    if columns is None:
        return None
    line = io.StringIO()
    csv.writer(line).writerow([columns] if isinstance(columns, str) else columns)
    return line.getvalue().removesuffix("\r\n")


def _column_flags(columns: Columns, exclude: Columns, label: str | None, row_weight: str | None) -> list[str]:
    excluded = spell_columns(exclude) or None
    return to_flags(columns=spell_columns(columns), exclude=excluded, label=label, row_weight=row_weight)
