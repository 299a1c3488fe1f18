"""Tables 2 to 5 of the BELMKN paper."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import mean

import numpy as np
from scipy.stats import rankdata

from measure.commands import clusters, in_parallel
from measure.data import Dataset
from measure.page import Page, Row, table
from measure.reproduce import published, systems
from measure.reproduce.suites import Suites

HIDDEN = (40, 120)
TRADEOFFS = (1e-4, 1e-2, 1, 1e2)
FRESH_SEEDS = range(1, 11)


@dataclass(frozen=True)
class Outcome:
    data: Dataset
    accuracy: dict[str, float]  # by system
    setting: systems.Setting  # BELMKN's best
    fresh_seeds: float  # that setting's mean accuracy with other hidden layers
    bic_chooses_k: float  # and its accuracy when it is not told k

    @property
    def printed(self) -> published.BelmknSet:
        return published.BELMKN_SETS[self.data.name]


def report(suites: Suites, page: Page) -> None:
    outcomes = [_measure(data.filled()) for data in suites["papers"].values()]
    page.put("belmkn-accuracy", _accuracy_table(outcomes))
    page.put("belmkn-settings", _settings_table(outcomes))
    page.put("belmkn-k", _k_table(outcomes))


def _measure(data: Dataset) -> Outcome:
    pipelines, setting = systems.five_systems(data, systems.grid(data.k, HIDDEN, TRADEOFFS))
    return Outcome(
        data,
        {name: systems.score(pipeline, data) for name, pipeline in pipelines.items()},
        setting,
        mean(in_parallel(lambda seed: systems.try_setting(setting, data, seed).belmkn, FRESH_SEEDS)),
        systems.score(setting.pipeline(_choose_k("lowest")), data),
    )


def _choose_k(rule: str) -> str:
    return f"bic-k --rule {rule} --min-k 1 --max-k 10 {systems.PAPERS_MIXTURE} | som"


def _beside(ours: Iterable[float], printed: Iterable[float], form: str) -> list[str]:
    return [f"{a:{form}} ({b:g})" for a, b in zip(ours, printed, strict=True)]


def _accuracy_table(outcomes: list[Outcome]) -> str:
    """Tables 3 to 5. As in the paper, equal figures share a rank and the next rank is not skipped."""
    ours = np.array([list(outcome.accuracy.values()) for outcome in outcomes])
    ranks = rankdata(-ours, "dense", axis=1)
    rows: list[Row] = []
    for outcome, scores, places in zip(outcomes, ours, ranks, strict=True):
        cells = zip(_beside(scores, outcome.printed.accuracy, ".1f"), places, strict=True)
        rows.append((outcome.data.name, *(f"{cell} · {place:g}" for cell, place in cells)))
    if len(outcomes) == len(published.BELMKN_SETS):
        means, sums = ours.mean(axis=0), ranks.sum(axis=0)
        printed_means, printed_sums = np.array(published.BELMKN_MEANS), np.array(published.BELMKN_RANK_SUMS)
        rows += [
            ("**Mean**", *_beside(means, printed_means, ".2f")),
            ("Rank by mean", *_beside(rankdata(-means, "dense"), rankdata(-printed_means, "dense"), "g")),
            ("Sum of ranks", *_beside(sums, printed_sums, "g")),
            ("Rank by sum", *_beside(rankdata(sums, "dense"), rankdata(printed_sums, "dense"), "g")),
        ]
    return table(("Data", *outcomes[0].accuracy), rows)


def _settings_table(outcomes: list[Outcome]) -> str:
    scores = [(outcome.accuracy["BELMKN"], outcome.fresh_seeds, outcome.bic_chooses_k) for outcome in outcomes]
    rows: list[Row] = [
        (outcome.data.name, *(f"{value:g}" if isinstance(value, float) else value for value in outcome.setting), *three)
        for outcome, three in zip(outcomes, scores, strict=True)
    ]
    rows.append(("**Mean**", *[""] * len(systems.Setting._fields), *np.mean(scores, axis=0)))
    flags = ("Scaling", "`--hidden`", "`--lambda`", "`--neighbors`", "`--dims`")
    return table(("Data", *flags, "Tuned", "Other seeds", "k by BIC"), rows)


def _k_table(outcomes: list[Outcome]) -> str:
    """Table 2."""
    counts = np.array([(outcome.data.k, *_chosen_ks(outcome)) for outcome in outcomes])
    rows: list[Row] = [(outcome.data.name, *ks) for outcome, ks in zip(outcomes, counts, strict=True)]
    rows.append(("**Right**", "", *(counts[:, 1:] == counts[:, :1]).sum(axis=0)))
    readings = [f"{space}: {rule}" for space in ("Input", "Embedding") for rule in ("paper", "lowest", "elbow")]
    return table(("Data", "Classes", *readings), rows)


def _chosen_ks(outcome: Outcome) -> list[int]:
    def count(pipeline: str) -> int:
        return len(np.unique(clusters(pipeline, outcome.data, systems.SEED)))

    choices = [_choose_k(rule) for rule in ("lowest", "elbow")]
    return [
        outcome.printed.k_of_input,
        *(count(f"normalize | {choice}") for choice in choices),
        outcome.printed.k_of_embedding,
        *(count(outcome.setting.pipeline(choice)) for choice in choices),
    ]
