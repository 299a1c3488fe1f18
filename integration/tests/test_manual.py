"""Every code block of the manual, and every example of --help, runs as it stands.

A new block needs no new test: it runs here, among the files of manual_files.py, unless OWN_TESTS names another test for it.
"""

import re
import shutil
import subprocess
import textwrap
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import pytest

import manual_files
from support import ROOT, TIMEOUT, bash

INTERPRETERS = {
    "sh": ["bash", "-euo", "pipefail", "-c"],
    "bash": ["bash", "-euo", "pipefail", "-c"],
    "python": ["python", "-c"],
    "sql": ["duckdb", "-bail", "warehouse.db", "-c"],
}
OUTPUT_LANGUAGE = "text"

# These tests check results too. Each takes every block of that language in its page, or fails on one that it does not know.
OWN_TESTS = {
    ("README.md", "sh"): "e2e/examples_test.go",
    ("docs/guide/tutorial.md", "sh"): "e2e/examples_test.go",
    ("docs/guide/choosing.md", "sh"): "e2e/choosing_test.go",
    ("docs/reference/library.md", "go"): "e2e/manual_test.go",
    ("docs/guide/integrations.md", "bash"): "tests/test_recipes.py",
    ("docs/guide/integrations.md", "python"): "tests/test_recipes.py",
    ("docs/guide/jobs.md", "bash"): "tests/test_jobs.py",
    ("docs/reference/install.md", "bash"): "tests/test_dist.py",
}

# The only exemption is for blocks of such lines, which install, test or measure. Of a make target, only its existence is tested.
EXEMPT_LINE = re.compile(r"(?:\w+=\S+ )*(?:make (?P<target>[\w-]+)|pip install)[^&|;#]*(?:#.*)?")
FENCED = re.compile(r"^ *```(?P<language>[^\n]*)\n(?P<code>.*?)^ *```", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    page: str
    line: int
    language: str
    code: str

    def __str__(self) -> str:
        return f"{self.page}:{self.line}"


def pages() -> list[Path]:
    return sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks() -> list[Block]:
    """Return the manual's code blocks, less those that show output."""
    found = []
    for page in pages():
        text = page.read_text("utf-8")
        for fenced in FENCED.finditer(text):
            line = text.count("\n", 0, fenced.start()) + 1
            code = textwrap.dedent(fenced["code"])
            found.append(Block(page.relative_to(ROOT).as_posix(), line, fenced["language"], code))
    return [block for block in found if block.language != OUTPUT_LANGUAGE]


@pytest.fixture(scope="module")
def originals(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("manual")
    with chdir(folder):
        manual_files.write_all()
    return folder


def run(language: str, code: str, originals: Path, folder: str = "work") -> None:
    """Run code in its own copy of the files, and require it to succeed."""
    assert language in INTERPRETERS, f"nothing runs a block marked {language!r}"
    shutil.copytree(originals, folder, symlinks=True)
    command = [*INTERPRETERS[language], code]
    done = subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=TIMEOUT, check=False)
    assert done.returncode == 0, code + "\n" + done.stderr.decode()


@pytest.mark.parametrize("block", [b for b in blocks() if (b.page, b.language) not in OWN_TESTS], ids=str)
def test_a_block_runs(block: Block, originals: Path) -> None:
    if all(EXEMPT_LINE.fullmatch(line) for line in block.code.splitlines()):
        pytest.skip(f"{block} only installs, tests or measures")
    run(block.language, block.code, originals)


@pytest.mark.parametrize(("page", "language"), OWN_TESTS)
def test_the_other_tests_read_their_pages(page: str, language: str) -> None:
    assert (page, language) in {(block.page, block.language) for block in blocks()}
    assert Path(page).name in (ROOT / "integration" / OWN_TESTS[page, language]).read_text("utf-8")


def test_every_make_target_exists() -> None:
    """In blocks, and in the prose too."""
    in_prose = {target for page in pages() for target in re.findall(r"`make ([\w-]+)", page.read_text("utf-8"))}
    exempt = [EXEMPT_LINE.fullmatch(line) for block in blocks() for line in block.code.splitlines()]
    in_blocks = {line["target"] for line in exempt if line and line["target"]}
    assert "test" in in_prose & in_blocks
    subprocess.run(["make", "--dry-run", *(in_prose | in_blocks)], cwd=ROOT, stdout=subprocess.DEVNULL, check=True)


def test_every_example_of_the_help_runs(originals: Path) -> None:
    commands = re.findall(r"^  ([a-z-]+) {2,}", bash("elmpipe --help").stdout.decode(), re.MULTILINE)
    assert "kmedoids" in commands
    for command in ["", *commands]:
        text = bash(f"elmpipe {command} --help").stdout.decode()
        (example,) = re.findall(r"^Example:\n((?:  .*\n)+)", text, re.MULTILINE)
        run("sh", example, originals, folder=f"help-{command}")


def test_make_demo_prints_what_the_readme_shows() -> None:
    shown = next(
        fenced["code"]
        for fenced in FENCED.finditer((ROOT / "README.md").read_text("utf-8"))
        if fenced["language"] == OUTPUT_LANGUAGE
    )
    # The commands are built already, and must be found although they are not on PATH.
    done = bash(f"PATH=${{PATH#*:}} make --directory '{ROOT}' --assume-old=build demo 2>&1")
    assert shown in done.stdout.decode()
