"""Races `elmpipe rules` against scikit-learn's tree on generated customers, and fills the table of docs/reference/rules.md."""

import sqlite3
from contextlib import closing

import numpy as np
import pyarrow as pa
from sklearn.tree import DecisionTreeClassifier

from measure.commands import run
from measure.page import Page, Row, table

CLUSTERS = 5
RULES = 8
SEEDS = range(10)
SIZES = (300, 3_000, 30_000)
HELD_OUT = 5_000
AMOUNTS = [f"amount{j}" for j in range(6)]
REGIONS = 12


def customers(rows: int, seed: int) -> pa.Table:
    """Overlapping groups, with skewed amounts that go together, and a region that leans to the group."""
    random = np.random.default_rng(seed)
    group = random.choice(CLUSTERS, rows, p=random.dirichlet([4] * CLUSTERS))
    centers = 1.5 * random.normal(size=(CLUSTERS, len(AMOUNTS)))
    logs = centers[group] + random.normal(size=(rows, len(AMOUNTS))) + random.normal(size=(rows, 1))
    leanings = random.dirichlet([0.3] * REGIONS, CLUSTERS).cumsum(axis=1)
    region = (random.random((rows, 1)) > leanings[group]).sum(axis=1)
    columns = dict(zip(AMOUNTS, np.exp(4 + logs / 2).round(2).T, strict=True))
    return pa.table(columns | {"region": [f"r{code}" for code in region]})


def rule_errors(seen: pa.Table, unseen: pa.Table) -> float:
    rules = run(f"rules --max-rules {RULES}", seen, 0).to_pylist()
    names = [*AMOUNTS, "region", "cluster"]
    wrong = " OR ".join(f"{rule['sql']} AND cluster <> {rule['cluster']}" for rule in rules)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({', '.join(names)})")
        rows = zip(*unseen.select(names).to_pydict().values(), strict=True)
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(names))})", rows)
        return float(database.execute(f"SELECT avg({wrong}) FROM t").fetchone()[0])


def tree_errors(fitted: pa.Table, seen: int) -> float:
    region = fitted["region"].to_numpy()
    x = np.column_stack([*(fitted[name] for name in AMOUNTS), region[:, None] == np.unique(region)])
    clusters = fitted["cluster"].to_numpy()
    tree = DecisionTreeClassifier(max_leaf_nodes=RULES, random_state=0).fit(x[:seen], clusters[:seen])
    return float(np.mean(tree.predict(x[seen:]) != clusters[seen:]))


def race(seen: int) -> Row:
    pipeline = f"normalize --log amount* --categorical region | kmedoids -k {CLUSTERS}"
    errors = []
    for seed in SEEDS:
        fitted = run(pipeline, customers(seen + HELD_OUT, seed), seed)
        errors.append((rule_errors(fitted[:seen], fitted[seen:]), tree_errors(fitted, seen)))
    ours, theirs = 100 * np.mean(errors, axis=0)
    return [f"{seen:,}", float(ours), float(theirs)]


if __name__ == "__main__":
    header = ["Rows fitted", "Errors of `rules`, %", "Errors of scikit-learn's tree, %"]
    Page("rules.md", full=True).put("race", table(header, map(race, SIZES)))
