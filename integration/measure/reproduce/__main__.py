from measure import cli
from measure.page import Page
from measure.reproduce import belmkn, broad, defaults, elm_kmedoids, held_out, recipes, supervised, sweeps, synthetic
from measure.reproduce.suites import Suites, load

PARTS: cli.Parts[Suites] = {
    "elm-kmedoids": elm_kmedoids.report,
    "belmkn": belmkn.report,
    "sweeps": sweeps.report,
    "synthetic": synthetic.report,
    "supervised": supervised.report,
    "defaults": defaults.report,
    "broad": broad.report,
    "held-out": held_out.report_given_k,
    "held-out-k": held_out.report_choosing_k,
    "tables": recipes.report_tables,
    "customers": recipes.report_customers,
    "wide": recipes.report_wide,
}

if __name__ == "__main__":
    options = cli.parser("reproduce", PARTS).parse_args()
    with cli.one_line_errors("reproduce"):
        cli.run_parts(options.only, load(options.data), Page("accuracy.md", full=options.data is not None))
