"""Records what the figures were measured on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_info

from measure.bench.workspace import Workspace
from measure.commands import CORES, execute
from measure.page import Page, table

PACKAGES = ("numpy", "scipy", "scikit-learn", "kmedoids", "faiss", "pyarrow")
R_VERSIONS = 'cat(paste0("R ", getRversion(), ", kohonen ", packageVersion("kohonen")))'


def report(space: Workspace, page: Page) -> None:
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    packages = [f"{name} {version(name)}" for name in PACKAGES]
    blas = next(library for library in threadpool_info() if library["internal_api"] == "openblas")
    facts = {
        "Machine": f"{_processor()}, {CORES} cores, {gigabytes:.0f} GB, {platform.system()}",
        "Load average at the start": f"{os.getloadavg()[0]:.1f}",
        "Go": execute("go", "env", "GOVERSION").decode().strip(),
        "Python": ", ".join([platform.python_version(), *packages]),
        "OpenBLAS": f"{blas['version']}, with its {blas['architecture']} kernels",
        "R": execute("Rscript", "-e", R_VERSIONS).decode(),
        "Data for single stages": f"{space.letter.name}, {len(space.letter.table):,} rows",
    }
    page.put("machine", table(("Measured on", ""), facts.items()))


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    # The kernels' speed depends on the widest vectors more than on anything else.
    widest = "AVX-512" if "avx512f" in text else "AVX2" if "avx2" in text else platform.machine()
    return f"{name[1]} ({widest})" if name else platform.machine()
