"""The host platform's release archive and wheel, installed as docs/reference/install.md says and used outside the checkout."""

import base64
import csv
import email
import hashlib
import os
import platform
import re
import struct
import subprocess
import zipfile
from pathlib import Path

import pyarrow
import pyarrow.parquet as pq
import pytest

from support import PIPELINE, ROOT, TIMEOUT, assert_segmented, bash, recipes

PROGRAMS = ["bic-k", "elm-embed", "elmpipe", "kmedoids", "normalize", "score", "som"]

# Each prints the completions of the line in $LINE. Bash and zsh complete only at a prompt, so bash's
# function is called as readline would, and zsh is given a terminal.
COMPLETERS = {
    "bash": r"""
        COMP_WORDS=($LINE)
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        source "$XDG_DATA_HOME/bash-completion/completions/$COMP_WORDS"
        _elmpipe "$COMP_WORDS" "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
        echo "${COMPREPLY[@]}"
    """,
    "fish": "complete --do-complete $LINE | string split --fields 1 \\t",
    "zsh": r"""
        zmodload zsh/zpty
        zpty shell zsh -f
        zpty -w shell 'fpath+=($XDG_DATA_HOME/zsh/site-functions); autoload compinit; compinit -D -u'
        zpty -w shell "$LINE"$'\t\C-aecho \C-e >completed; exit'
        zpty -r shell >/dev/null
        print -r -- ${${=$(<completed)}[-1]}
    """,
}

NOTICES = "share/doc/elmpipe/third-party-licenses"
NOTICE_NAME = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    host = "/".join(subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split())
    subprocess.run(["make", "-C", ROOT, "dist", f"DIST={folder}", "VERSION=v9.8.7", f"PLATFORMS={host}"], check=True)
    return folder


@pytest.fixture(scope="module")
def unpacked(dist, tmp_path_factory):
    (archive,) = dist.glob("*.tar.gz")
    folder = tmp_path_factory.mktemp("unpacked")
    subprocess.run(["tar", "-xzf", archive, "-C", folder], check=True)
    return folder / archive.name.removesuffix(".tar.gz")


@pytest.fixture
def installed(unpacked, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(unpacked / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("XDG_DATA_HOME", str(unpacked / "share"))
    monkeypatch.setenv("HOME", str(tmp_path))
    return unpacked


def go(*arguments: str | Path) -> str:
    return subprocess.check_output(["go", *arguments], cwd=ROOT, text=True).strip()


def files_under(folder: Path) -> dict[str, bytes]:
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_archive_carries_the_notices_of_all_that_its_programs_link(unpacked: Path) -> None:
    linked = set(re.findall(r"^\tdep\t(\S+)", go("version", "-m", unpacked / "bin"), re.MULTILINE))
    assert "github.com/apache/thrift" in linked  # which has a NOTICE file
    sources = {module: Path(go("list", "-m", "-f", "{{.Dir}}", module)) for module in linked}
    sources["go"] = Path(go("env", "GOROOT"))
    for module, source in sources.items():
        carried = files_under(unpacked / NOTICES / module).values()
        assert carried, f"{module} has no notice"
        for file in source.iterdir():
            if file.is_file() and NOTICE_NAME.match(file.name):
                assert file.read_bytes() in carried, f"{module} lacks its {file.name}"
    assert not (unpacked / NOTICES / "pgregory.net").exists()  # which only the tests use


def test_the_wheel_carries_and_declares_the_same_notices(dist: Path, unpacked: Path) -> None:
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        metadata = email.message_from_bytes(wheel.read("elmpipe-9.8.7.dist-info/METADATA"))
        names = metadata.get_all("License-File", [])
        declared = {name: wheel.read(f"elmpipe-9.8.7.dist-info/licenses/{name}") for name in names}
    assert "third-party-licenses/go/LICENSE" in declared
    assert declared == files_under((unpacked / NOTICES).parent)


def test_the_checksums_are_right(dist):
    (archive,) = dist.glob("*.tar.gz")
    (wheel,) = dist.glob("elmpipe-9.8.7-py3-none-*.whl")
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in (archive, wheel)]
    assert (dist / "SHA256SUMS").read_text() == "".join(lines)


@pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="the page names this platform"
)
def test_the_manual_installs_the_archive(dist: Path, tmp_path: Path) -> None:
    (commands,) = re.findall(r"(?ms)^```bash\n(.*?)^```", (ROOT / "docs/reference/install.md").read_text())
    bash(f"set -e; cp '{dist}'/* .; export HOME='{tmp_path}'\n{commands}")
    assert bash(".local/bin/kmedoids --version").stdout == b"elmpipe v9.8.7\n"
    assert Path(".local/share/man/man1/elmpipe-apply.1").exists()


def test_each_entry_of_the_wheel_has_its_sizes_before_its_content(dist: Path) -> None:
    """PyPI refuses data descriptors, and a local header that differs from the central directory."""
    (path,) = dist.glob("*.whl")
    content = path.read_bytes()
    with zipfile.ZipFile(path) as wheel:
        for entry in wheel.infolist():
            flags, *found = struct.unpack_from("<6xH6xLLL", content, entry.header_offset)
            assert flags & 0x8 == 0
            assert found == [entry.CRC, entry.compress_size, entry.file_size]


def test_the_wheel_lists_its_files_truly(dist):
    with zipfile.ZipFile(*dist.glob("*.whl")) as wheel:
        *rows, own = csv.reader(wheel.read("elmpipe-9.8.7.dist-info/RECORD").decode().splitlines())
        assert [row[0] for row in [*rows, own]] == wheel.namelist()
        for name, digest, size in rows:
            content = wheel.read(name)
            assert digest == "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
            assert int(size) == len(content)


@pytest.mark.usefixtures("customer_files")
def test_one_pip_install_is_all_that_an_empty_environment_needs(dist):
    (wheel,) = dist.glob("*.whl")
    bash("python -m venv --without-pip empty")
    # The one dependency is linked in, so that the test needs no package index. pip still checks that it is met.
    (site,) = Path("empty/lib").glob("python3.??/site-packages")
    for part in Path(pyarrow.__file__).parent.parent.glob("pyarrow*"):
        (site / part.name).symlink_to(part)
    bash(f"python -m pip --python empty/bin/python install --quiet --no-index {wheel}")
    script = recipes()["pyarrow"] + "pq.write_table(labelled, 'labelled.parquet')"
    subprocess.run(["empty/bin/python", "-c", script], env={"PATH": ""}, check=True, timeout=TIMEOUT)
    assert_segmented(pq.read_table("labelled.parquet"), 500, first_id=5000)
    assert bash("empty/bin/elmpipe --version").stdout == b"elmpipe v9.8.7\n"
    assert bash("empty/bin/python -c 'import elmpipe; print(elmpipe.__version__)'").stdout == b"9.8.7\n"


def test_a_wheel_in_a_target_folder_finds_its_own_program(dist):
    (wheel,) = dist.glob("*.whl")
    bash(f"python -m pip install --quiet --no-index --no-deps --target . {wheel}")
    found = bash("python -c 'import elmpipe._program as p; print(p.find_binary())'").stdout.decode()
    assert found.strip() == os.path.abspath("bin/elmpipe")


def test_it_holds_seven_stamped_programs_that_name_no_build_path(installed):
    assert sorted(os.listdir(installed / "bin")) == PROGRAMS
    assert (installed / "README.md").read_text() == (ROOT / "README.md").read_text()
    for program in PROGRAMS:
        assert bash(f"{program} --version").stdout == b"elmpipe v9.8.7\n"
        content = (installed / "bin" / program).read_bytes()
        assert bytes(ROOT / "cmd") not in content
        assert b"cmd/internal/manual" not in content


@pytest.mark.usefixtures("installed", "customer_files")
def test_the_main_job_runs():
    bash(f"set -o pipefail; < customers.parquet elmpipe {PIPELINE} --save-model segments.json | score")
    bash("elmpipe apply segments.json -i today.parquet -o labelled.parquet")
    assert_segmented(pq.read_table("labelled.parquet"), 500, first_id=5000)


def test_every_command_and_flag_of_the_help_has_its_man_page(installed):
    commands = re.findall(r"^  ([a-z-]+) {2,}", bash("elmpipe --help").stdout.decode(), re.MULTILINE)
    pages = {page.stem: page.read_text() for page in (installed / "share/man/man1").iterdir()}
    assert set(pages) == {*PROGRAMS, *(f"elmpipe-{command}" for command in commands)}
    for command in commands:
        flags = re.findall(r"^  (?:-\w, )?(-[\w-]+)", bash(f"elmpipe {command} --help").stdout.decode(), re.MULTILINE)
        assert (
            re.findall(r"^\\fB.*?(-[\w-]+)\\fR", pages[f"elmpipe-{command}"].replace("\\-", "-"), re.MULTILINE) == flags
        )


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize("shell", COMPLETERS)
@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("elmpipe kmed", "kmedoids"),
        ("elmpipe apply --max-d", "--max-drift"),
        ("elmpipe som -k 3 --topology h", "hex"),
        ("kmedoids --metric co", "cosine"),
    ],
)
def test_completion(shell, line, word, monkeypatch):
    monkeypatch.setenv("LINE", line)
    offered = subprocess.check_output([shell, "-c", COMPLETERS[shell]], text=True, timeout=TIMEOUT)
    assert offered.strip().removesuffix("=") == word
