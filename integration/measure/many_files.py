"""Measures the peak memory of reading a folder of many small files, and fills the table of docs/reference/inputs.md."""

import tempfile
from pathlib import Path

from measure import ROOT, cli
from measure.commands import execute
from measure.page import Page, Row, table

FORMATS = {"Parquet": "parquet", "CSV": "csv", "CSV under gzip": "csv.gz", "NDJSON": "ndjson"}
FILES = (1_000, 10_000)
ROWS = 100


def peak_mebibytes(extension: str, files: int) -> int:
    """Each file holds the first rows of the Wine table."""
    lines = (ROOT / "integration/data/wine.csv").read_bytes().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        original = folder / f"original.{extension}"
        execute("elmpipe", "convert", "-o", str(original), stdin=b"".join(lines[: 1 + ROWS]))
        content = original.read_bytes()
        (folder / "lake").mkdir()
        for number in range(files):
            (folder / "lake" / f"{number}.{extension}").write_bytes(content)
        convert = ("elmpipe", "convert", "-i", "lake/", "-o", "/dev/null")
        execute("time", "--format=%M", "--output=kibibytes", *convert, folder=folder)
        return round(int((folder / "kibibytes").read_text()) / 1024)


def measure(files: int) -> Row:
    return [f"{files:,}", *(f"{peak_mebibytes(extension, files)} MiB" for extension in FORMATS.values())]


if __name__ == "__main__":
    with cli.one_line_errors("many_files"):
        Page("inputs.md", full=True).put("memory", table(["Files", *FORMATS], map(measure, FILES)))
