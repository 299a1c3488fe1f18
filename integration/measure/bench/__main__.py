import tempfile
from pathlib import Path

from measure import cli
from measure.bench import apply, arm, chain, files, kernels, letter, machine, purego, sweep, wide
from measure.bench.workspace import Workspace
from measure.page import Page

PARTS: cli.Parts[Workspace] = {
    "kmedoids": letter.report_kmedoids,
    "bic-k": letter.report_bic,
    "som": letter.report_som,
    "chain": chain.report_against_scikit_learn,
    "compare": chain.report_compare,
    "growth": chain.report_growth,
    "apply": apply.report,
    "files": files.report,
    "partitions": files.report_partitions,
    "latency": chain.report_latency,
    "wide": wide.report,
    "sweep": sweep.report,
    "purego": purego.report,
    "kernels": kernels.report,
    "arm": arm.report,
}

if __name__ == "__main__":
    flags = cli.parser("bench", PARTS)
    flags.add_argument("--scale", type=float, default=1, help="the share of the rows to use, for a quick trial")
    options = flags.parse_args()
    if not 0.01 <= options.scale <= 1:
        flags.error("--scale must be from 0.01 to 1")
    with cli.one_line_errors("bench"), tempfile.TemporaryDirectory(prefix="elmpipe-bench-") as folder:
        space = Workspace(Path(folder), options.scale, options.data)
        page = Page("speed.md", full=options.data is not None and options.scale == 1)
        machine.report(space, page)
        cli.run_parts(options.only, space, page)
