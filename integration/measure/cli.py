"""The command line of a program that is made of parts, each of which can run alone."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from measure import ROOT, MeasureError
from measure.page import Page

type Parts[Context] = Mapping[str, Callable[[Context, Page], None]]


def parser[Context](name: str, parts: Parts[Context]) -> argparse.ArgumentParser:
    def chosen(text: str) -> Parts[Context]:
        names = text.replace(",", " ").split()
        if unknown := [part for part in names if part not in parts]:
            raise argparse.ArgumentTypeError(f"there is no part {unknown[0]!r}; choose from {', '.join(parts)}")
        return {part: parts[part] for part in names}

    flags = argparse.ArgumentParser(name)
    flags.add_argument(
        "--data", type=Path, help="the folder of public data sets that docs/reference/accuracy.md describes"
    )
    flags.add_argument("--only", type=chosen, default=parts, help=f"some of {','.join(parts)}")
    return flags


def run_parts[Context](parts: Parts[Context], context: Context, page: Page) -> None:
    for name, part in parts.items():
        print(f"== {name}", flush=True)
        start = time.monotonic()
        part(context, page)
        print(f"== {name} took {time.monotonic() - start:.0f} s", flush=True)
    print(f"The tables are in {page.path.relative_to(ROOT)}")


@contextmanager
def one_line_errors(name: str) -> Iterator[None]:
    try:
        yield
    except MeasureError as error:
        sys.exit(f"{name}: {error}")
