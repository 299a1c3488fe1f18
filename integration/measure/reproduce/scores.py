"""Scores by method, and the table that sets ours beside the peers'."""

from collections.abc import Iterable
from statistics import mean

from measure.page import Row, table

OURS = "elmpipe"

type Scores = dict[str, float]  # by method


def means(trials: Iterable[Scores]) -> Scores:
    listed = list(trials)
    return {method: mean(trial[method] for trial in listed) for method in listed[0]}


def best_peer(scores: Scores) -> str:
    return max((method for method in scores if method != OURS), key=lambda method: scores[method])


def summary(by_suite: dict[str, Scores], form: str) -> str:
    rows: list[Row] = []
    for suite, scores in by_suite.items():
        cells = [f"**{s:{form}}**" if s == max(scores.values()) else f"{s:{form}}" for s in scores.values()]
        rows.append((suite, *cells, f"{scores[OURS] - scores[best_peer(scores)]:+{form}}"))
    methods = next(iter(by_suite.values()))
    return table(("Suite", *methods, "Lead"), rows)
