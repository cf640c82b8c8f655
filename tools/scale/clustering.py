"""A benchmark of the planner in one process, and on two Dask workers on the same machine."""

import tempfile
import time
from pathlib import Path

import pandas as pd
from distributed import LocalCluster
from library import questions

import kgagents as kga


def compare_cluster(graph: Path, triples: int, count: int, rounds: int = 3) -> pd.DataFrame:
    """Return the seconds of each run. A round has new questions; the first loads the graph."""
    every = pd.DataFrame(questions(triples, each=count)).drop_duplicates("question")
    every, rows = every.sample(frac=1, random_state=0), []
    with (
        kga.open(graph) as opened,
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
    ):
        for number in range(rounds + 1):
            cases = every[number * count : (number + 1) * count]
            row = {"round": number or "cold", "questions": len(cases)}
            for name, address in (
                ("one process", None),
                ("two workers", cluster.scheduler_address),
            ):
                with tempfile.TemporaryDirectory() as out:
                    started = time.perf_counter()
                    kga.benchmark(opened, cases, out=out, cluster=address)
                    row[name] = time.perf_counter() - started
            rows.append(row | {"speed-up": row["one process"] / row["two workers"]})
    return pd.DataFrame(rows).set_index("round")
