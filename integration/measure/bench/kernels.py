"""Each kernel's rate on one core, as a share of OpenBLAS's matrix product on one core."""

import re
import timeit

import numpy as np
from threadpoolctl import threadpool_limits

from measure import MeasureError
from measure.bench.workspace import Workspace
from measure.commands import CORES, execute
from measure.page import Page, Row, table

PACKAGE = "./stages/internal/numerics/kernel"
FLOAT64_KERNELS = ("TransposedProduct", "Gaussians/Moments")
UNLISTED_SHAPES = ("256x2", "16x16", "32x256")  # one narrow and one wide shape stand for the distances
RESULT = re.compile(r"^Benchmark(\S+)\s.*\s([\d.]+) GFLOP/s", re.MULTILINE)


def report(space: Workspace, page: Page) -> None:
    limits = {kind: [_openblas(kind, threads) for threads in (1, CORES)] for kind in ("float32", "float64")}
    rates: list[Row] = [(kind, *both) for kind, both in limits.items()]
    page.put("openblas", table(("OpenBLAS, GFLOP/s", "1 core", f"{CORES} cores"), rates))
    usual, plain = (_go_rates(tags, 0.3 * space.scale) for tags in ("", "purego"))
    rows: list[Row] = []
    for name, rate in usual.items():
        if name.endswith(UNLISTED_SHAPES):
            continue
        kind = "float64" if name.startswith(FLOAT64_KERNELS) else "float32"
        rows.append((name.removeprefix("Distances/"), kind, rate, f"{rate / limits[kind][0]:.0%}", plain.get(name, "")))
    page.put("kernels", table(("Kernel", "Type", "GFLOP/s", "Share of OpenBLAS", "purego, GFLOP/s"), rows))


def _openblas(kind: str, threads: int) -> float:
    side = 2000
    a, b = np.random.default_rng(0).random((2, side, side)).astype(kind)
    with threadpool_limits(threads):
        return 2 * side**3 / min(timeit.repeat(lambda: a @ b, repeat=5, number=1)) / 1e9


def _go_rates(tags: str, seconds: float) -> dict[str, float]:
    printed = execute(
        "go", "test", f"-tags={tags}", "-run=^$", "-bench=.", "-cpu=1", f"-benchtime={seconds:f}s", PACKAGE
    )
    if not (results := RESULT.findall(printed.decode())):
        raise MeasureError(f"no benchmark in {PACKAGE} reports GFLOP/s")
    return {name: float(rate) for name, rate in results}
