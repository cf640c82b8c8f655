"""Linking with no model, on real tables and news. The data is not ours to ship, so the tests skip
without it. `pytest -s tests/test_linking.py` prints the figures; LINKING_CORPUS, set to
tr-news or lgl, adds the slower test of mentions.
"""

import json
import os
import time
from pathlib import Path

import pandas as pd
import pytest

import kgagents as kga

DATA = Path(os.environ.get("BENCHMARK_DATA", Path(__file__).parents[2] / "shared" / "data"))
SQUADS, NEWS = DATA / "linking/worldcup-squads", DATA / "linking/geonames-news"
pytestmark = pytest.mark.skipif(not SQUADS.exists(), reason=f"The linking sets are not in {DATA}.")


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


@pytest.mark.slow
def test_cells():
    started = time.perf_counter()
    links = kga.link_table(kga.open(SQUADS / "graph.nt.gz"), pd.read_csv(SQUADS / "table.csv"))
    seconds, found = time.perf_counter() - started, links.set_index(["row", "column"]).entity
    gold = lines(SQUADS / "gold.jsonl")
    accuracy = sum(found[one["row"], one["column"]] == one["entity"] for one in gold) / len(gold)
    print(f"\nworldcup-squads: {accuracy:.3f} of {len(gold)} cells, in {seconds:.1f} s")
    assert accuracy >= 0.94


@pytest.mark.skipif("LINKING_CORPUS" not in os.environ, reason="Set LINKING_CORPUS to run it.")
def test_mentions(tmp_path):
    corpus = os.environ["LINKING_CORPUS"]
    gold = {one["id"]: one["mentions"] for one in lines(NEWS / "gold.jsonl")}
    articles = [
        one | {"annotations": gold[one["id"]]}
        for one in lines(NEWS / "inputs.jsonl")
        if one["id"].startswith(corpus)
    ]
    run = kga.benchmark(NEWS / "graph.nt.gz", articles, task="entity-linking", out=tmp_path)
    right, total = run.table.right_links.sum(), run.table.links.sum()
    print(
        f"\n{corpus}: {right / total:.3f} of {total} mentions, in {run.table.seconds.sum():.0f} s"
    )
    assert total == sum(len(one["annotations"]) for one in articles) and right / total >= 0.75
