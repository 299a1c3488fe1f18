"""Tables II to V of the ELM k-medoids paper."""

from statistics import mean, stdev

from measure.commands import accuracies
from measure.data import Dataset
from measure.page import Page, Row, table
from measure.reproduce import published
from measure.reproduce.suites import Suites

SEEDS = range(1, 21)
EMBED = "elm-embed --method random --hidden 1000"
SYSTEMS = {
    "k-means": "kmeans",
    "k-medoids": "kmedoids --metric manhattan",
    "ELM k-means": f"{EMBED} | kmeans",
    "ELM k-medoids": f"{EMBED} | kmedoids --metric manhattan",
}


def report(suites: Suites, page: Page) -> None:
    rows: list[Row] = []
    for name, by_k in published.ELM_KMEDOIDS.items():
        if name not in suites["papers"]:
            continue
        data = suites["papers"][name].complete()
        for k, printed in by_k.items():
            ours = [_spread(f"{system} -k {k}", data) for system in SYSTEMS.values()]
            cells = [f"{a:.1f} ± {b:.1f} ({c:.1f} ± {d:.1f})" for (a, b), (c, d) in zip(ours, printed, strict=True)]
            rows.append((name, f"**{k}**" if k == data.k else k, *cells))
    page.put("elm-kmedoids", table(("Data", "k", *SYSTEMS), rows))


def _spread(pipeline: str, data: Dataset) -> tuple[float, float]:
    found = accuracies(pipeline, data, SEEDS)
    return mean(found), stdev(found)
