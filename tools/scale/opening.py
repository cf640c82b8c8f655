"""Opening a large graph beside a bare bulk load, asking it, and starting the program."""

import shutil
import time
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from library import questions
from measuring import COMMAND, measured, median_seconds, megabytes, python, released

import kgagents as kga
from kgagents.core.files import demo_folder
from kgagents.knowledge.graph import opened_of
from kgagents.scoring.questions import read_questions

_BARE = """import sys, pyoxigraph
pyoxigraph.Store(sys.argv[2]).bulk_load(path=sys.argv[1], format=pyoxigraph.RdfFormat.N_TRIPLES)"""
_QUERIED = "import sys, kgagents; kgagents.open(sys.argv[1]).query('ASK { ?s ?p ?o }')"
# A search without `index` builds, or opens, all four.
_OURS = "import sys, kgagents; assert len(kgagents.open(sys.argv[1]).search('journal'))"
_MAIN = "from kgagents.cli.main import main; main()"


def compare_opening(graph: Path, cache: Path) -> pd.DataFrame:
    """Return the cost of a bare load, and of opening a graph that is not yet in `cache`."""
    bare = cache.with_name("bare")
    rows = {"bare pyoxigraph": measured(python(_BARE, graph, bare), cache)}
    rows["bare pyoxigraph"]["megabytes"] = megabytes(bare)
    shutil.rmtree(bare)
    rows["first open and a query"] = measured(python(_QUERIED, graph), bare)
    shutil.rmtree(bare)
    rows["first open"] = measured(python(_OURS, graph), cache) | {"megabytes": megabytes(cache)}
    rows["of which indices"] = {"megabytes": sum(map(megabytes, cache.glob("graphs/*/*/indices")))}
    rows["reopening"] = median_seconds({"seconds": (python(_OURS, graph), cache)}, runs=5)
    return pd.DataFrame(rows).T


def compare_planner(graphs: Mapping[int, Path]) -> pd.DataFrame:
    """Return the planner's times and accuracy on libraries, by their number of triples."""
    rows = []
    for triples, path in graphs.items():
        with kga.open(path) as graph:
            kga.ask(graph, "Who wrote No Such Article?")  # studies the graph and opens its indices
            for case in questions(triples):
                started = time.perf_counter()
                answer = kga.ask(graph, case["question"])
                seconds = time.perf_counter() - started
                opened_of(graph).run(answer.sparql or "ASK {}")
                alone = time.perf_counter() - started - seconds
                gold = opened_of(graph).run(case["sparql"]).lexical_rows()
                rows += [
                    (kind, triples, seconds, alone, set(answer.rows) == set(gold))
                    for kind in ("all", case["kind"])
                ]
    runs = pd.DataFrame(rows, columns=["questions", "triples", "seconds", "alone", "right"])
    return runs.groupby(["questions", "triples"]).agg(
        count=("right", "size"),
        accuracy=("right", "mean"),
        median_seconds=("seconds", "median"),
        final_query_alone=("alone", "median"),
        longest_seconds=("seconds", "max"),
    )


def planner_spread(folder: Path, cache: Path) -> pd.Series:
    """Return the planner's seconds on a benchmark once it has studied the graph, and its memory."""
    times, source, asked = [], next(folder.glob("graph.*")), folder / "test.jsonl"
    with kga.open(source) as graph:
        kga.ask(graph, "Who wrote No Such Article?")
        for question in read_questions(asked):
            started = time.perf_counter()
            kga.ask(graph, question.text)
            times.append(time.perf_counter() - started)
    spread = pd.Series(times).describe(percentiles=[0.5, 0.95])
    spread["peak_gigabytes"] = measured([COMMAND, "file", source, asked], cache)["peak_gigabytes"]
    return spread


def start_times(large: Path, triples: int, cache: Path, release: Path) -> pd.Series:
    """Return the median seconds of whole short programs."""
    asked = {
        "demo graph": (demo_folder() / "missions.ttl", "Which missions visited Saturn?"),
        "large graph": (large, questions(triples)[0]["question"]),
    }
    commands = {
        "import kgagents": python("import kgagents"),
        "kgagents --help": [COMMAND, "--help"],
    }
    timed = {name: (command, cache) for name, command in commands.items()}
    for name, words in asked.items():
        timed[f"ask, {name}"] = (python(_MAIN, "ask", *words), cache)
        theirs = released(release, _MAIN, "ask", *words)
        timed[f"ask, {name}, release 0.1.0"] = (theirs, release / "cache")
    return pd.Series(median_seconds(timed))
