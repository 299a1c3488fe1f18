"""The generated tables of a manual page, each between <!-- begin NAME --> and <!-- end NAME -->."""

import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from measure import ROOT, MeasureError

type Row = Sequence[str | int | float]


def table(header: Row, rows: Iterable[Row]) -> str:
    """A Markdown table. Floats get one decimal."""
    return "\n".join([_line(header), "|" + "---|" * len(header), *map(_line, rows)])


def _line(row: Row) -> str:
    cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell).replace("|", "\\|") for cell in row)
    return f"| {' | '.join(cells)} |"


def _section(name: str) -> str:
    return rf"(?s)(?P<begin><!-- begin {name} -->\n)(?P<text>.*?)(?P<end><!-- end {name} -->)"


class Page:
    """A page of docs/reference with its longer tables, which are in docs/figures/NAME-*.md.

    Unless the run is a full one, it writes to copies of these files, whose tables start empty.
    """

    def __init__(self, name: str, full: bool) -> None:
        docs = ROOT / "docs"
        stem = Path(name).stem
        originals = [docs / "reference" / name, *sorted(docs.glob(f"figures/{stem}-*.md"))]
        folder = docs if full else ROOT / ".cache" / "pages" / stem
        self.path = folder / "reference" / name
        self._files = [folder / original.relative_to(docs) for original in originals]
        if not full:
            shutil.rmtree(folder, ignore_errors=True)
            for original, copy in zip(originals, self._files, strict=True):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(re.sub(_section(r"[\w-]+"), r"\g<begin>\g<end>", original.read_text()))

    def put(self, section: str, text: str) -> None:
        self._replace(section, text)
        print(f"\n{text}\n", flush=True)

    def put_rows(self, section: str, header: Row, rows: Sequence[Row]) -> None:
        """Adds rows to a table that several parts share, replacing those with the same first cell."""
        _, found = self._find(section)
        lines = [*found["text"].strip().splitlines()[2:], *map(_line, rows)]
        latest = {line.split(" | ")[0]: line for line in lines}
        self._replace(section, "\n".join([table(header, []), *latest.values()]))
        print(f"\n{table(header, rows)}\n", flush=True)

    def plot_path(self, name: str) -> Path:
        folder = self.path.parents[1] / "figures" / "plots"
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    def _find(self, section: str) -> tuple[Path, re.Match[str]]:
        for path in self._files:
            if found := re.search(_section(section), path.read_text()):
                return path, found
        raise MeasureError(f"{self.path} has lost the markers of its {section!r} table; restore them")

    def _replace(self, section: str, text: str) -> None:
        path, found = self._find(section)
        path.write_text(f"{found.string[: found.start('text')]}\n{text}\n\n{found.string[found.end('text') :]}")
