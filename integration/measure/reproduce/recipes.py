"""The pipelines that could serve each kind of data. docs/guide/choosing.md recommends the best of them."""

from collections.abc import Sequence
from functools import partial
from statistics import mean

import numpy as np

from measure.commands import clusters, in_parallel, run
from measure.data import Dataset, Matrix, ari
from measure.page import Page, Row, table
from measure.reproduce import packaged, recipe_sets
from measure.reproduce.suites import Suites

SEEDS = (1, 2)
GENERATED_SETS = range(5)
SEGMENTS = 4
NEGLIGIBLE = 0.01

AUTO = "normalize --auto"
CLUSTERERS = ("elm-embed | kmedoids", "elm-embed | kmeans", "kmedoids", "kmeans")
WIDE_PIPELINES = (
    "elm-embed | kmeans",
    "elm-embed | kmedoids",
    f"{AUTO} | elm-embed | kmedoids",
    "kmeans",
    "kmedoids --metric cosine",
)


def report_tables(suites: Suites, page: Page) -> None:
    kinds = [
        ("real tables", AUTO, _sets(suites, "papers", "real", "broad tables")),
        ("tables of categories", AUTO, packaged.tables("categories")),
        ("shapes", AUTO, _sets(suites, "shapes", "broad shapes")),
        ("generated maps", "normalize --geo lat,lon", [recipe_sets.towns_and_coast(seed) for seed in GENERATED_SETS]),
    ]
    rows = [
        _ari_row(kind, sets, [f"{preparation} | {clusterer}" for clusterer in CLUSTERERS])
        for kind, preparation, sets in kinds
        if sets
    ]
    page.put("recipes-tables", table(_header("Data", CLUSTERERS), rows))


def report_customers(suites: Suites, page: Page) -> None:
    if not (sets := _sets(suites, "customers")):
        return
    figures = ("stability", "silhouette")

    def measure(data: Dataset, clusterer: str) -> list[float]:
        pipeline = f"{AUTO} | {clusterer} -k {SEGMENTS} | score --stability"
        scores = [run(pipeline, data.table, seed) for seed in SEEDS]
        return [mean(score[figure][0].as_py() for score in scores) for figure in figures]

    measured = np.array([in_parallel(partial(measure, data), CLUSTERERS) for data in sets])
    rows = [(f"Mean {figure}", *_cells(measured[:, :, number])) for number, figure in enumerate(figures)]
    page.put("recipes-customers", table(_header(f"{len(sets)} tables of customers", CLUSTERERS), rows))


def report_wide(suites: Suites, page: Page) -> None:
    vectors = {
        "sets of text vectors, 4 topics": [*packaged.text_vectors(), *_sets(suites, "text")],
        "sets of generated vectors, 20 topics": [recipe_sets.topics(20, seed) for seed in GENERATED_SETS],
        "sets of generated vectors, 50 topics": [recipe_sets.topics(50, seed) for seed in GENERATED_SETS],
    }
    counts = {
        "sets of word counts, 4 topics": packaged.word_counts(),
        "sets of generated baskets": [recipe_sets.baskets(seed) for seed in GENERATED_SETS],
    }
    kinds = {kind: [recipe_sets.as_list(data) for data in sets] for kind, sets in vectors.items()} | counts
    rows = [_ari_row(kind, sets, WIDE_PIPELINES) for kind, sets in kinds.items()]
    page.put("recipes-wide", table(_header("Data", WIDE_PIPELINES), rows))


def _sets(suites: Suites, *names: str) -> list[Dataset]:
    return [data for name in names for data in suites.get(name, {}).values()]


def _header(corner: str, pipelines: Sequence[str]) -> Row:
    return (corner, *(f"`{pipeline}`" for pipeline in pipelines))


def _ari_row(kind: str, sets: Sequence[Dataset], pipelines: Sequence[str]) -> Row:
    def measure(data: Dataset) -> list[float]:
        given_k = (f"{pipeline} -k {data.k}" for pipeline in pipelines)
        return [mean(ari(data.classes, clusters(pipeline, data, seed)) for seed in SEEDS) for pipeline in given_k]

    return (f"{len(sets)} {kind}", *_cells(np.array(in_parallel(measure, sets))))


def _cells(scores: Matrix) -> list[str]:
    """Each column's mean over the sets, which are the rows. It is bold unless it is clearly below the best mean."""
    averages = scores.mean(axis=0)
    shortfalls = scores[:, [averages.argmax()]] - scores
    standard_errors = shortfalls.std(axis=0, ddof=1) / np.sqrt(len(scores))
    behind = shortfalls.mean(axis=0) > np.maximum(2 * standard_errors, NEGLIGIBLE)
    return [f"{value:z.2f}" if worse else f"**{value:z.2f}**" for value, worse in zip(averages, behind, strict=True)]
