"""Score the planner alone: accuracy, candidate recall, calibration and speed.

    python tools/planner/evaluate.py FOLDER...

A folder has `graph.*` and `test.jsonl`. One with `graphs/` is Spider, whose dev split is scored.
"""

import resource
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median, quantiles
from typing import NamedTuple

from kgagents.core.errors import QueryError
from kgagents.core.settings import Config, GraphConfig
from kgagents.knowledge.opened import OpenGraph, open_graph
from kgagents.planner.planning import Proposal, propose
from kgagents.planner.ranking import MAX_TRIALS
from kgagents.scoring.metrics import row_scores
from kgagents.scoring.questions import Question, gold_result, read_questions

SURE = 0.8


class Mark(NamedTuple):
    f1: float
    is_exact: bool
    is_found: bool
    confidence: float | None
    seconds: float


def graphs(folder: Path) -> Iterator[tuple[Path, list[Question]]]:
    if not (folder / "graphs").is_dir():
        yield next(folder.glob("graph.*")), read_questions(folder / "test.jsonl")
        return
    asked = defaultdict(list)
    for question in read_questions(folder / "questions.jsonl"):
        if question.fields["spider_split"] == "dev":
            asked[folder / "graphs" / f"{question.fields['db']}.nt.gz"].append(question)
    yield from asked.items()


def proposal(graph: OpenGraph, question: Question, limit: int) -> Proposal:
    try:
        return propose(graph, question.text, limit=limit)
    except QueryError as error:
        return Proposal((), (), str(error))


def mark(graph: OpenGraph, question: Question) -> Mark:
    gold = question.answers or gold_result(question, graph.run).lexical_rows()
    start = time.perf_counter()
    offered = proposal(graph, question, 5)
    seconds = time.perf_counter() - start
    best = None if offered.refusal else offered.candidates[0]
    scores = row_scores(best.result.lexical_rows() if best else [], gold)
    others = () if scores.accuracy else proposal(graph, question, MAX_TRIALS).candidates
    is_found = any(row_scores(other.result.lexical_rows(), gold).accuracy for other in others)
    return Mark(
        scores.f1,
        scores.accuracy == 1,
        is_found or scores.accuracy == 1,
        best and best.confidence,
        seconds,
    )


def report(name: str, marks: list[Mark]) -> None:
    sure = [m.is_exact for m in marks if (m.confidence or 0) >= SURE]
    seconds = [m.seconds for m in marks]
    print(
        f"{name}: {len(marks)} questions, F1 {fmean(m.f1 for m in marks):.3f}, "
        f"exact {fmean(m.is_exact for m in marks):.3f}, "
        f"recall {fmean(m.is_found for m in marks):.3f}, "
        f"refused {sum(m.confidence is None for m in marks)}, "
        f"sure and right {sum(sure)}/{len(sure)}, "
        f"median {median(seconds):.2f} s, 95th percentile {quantiles(seconds, n=20)[-1]:.2f} s",
        flush=True,
    )


def main(folders: list[Path]) -> None:
    right = sure = 0.0
    for folder in folders:
        marks = []
        for path, questions in graphs(folder):
            graph = open_graph(GraphConfig(source=str(path)), Config())
            proposal(graph, questions[0], 1)  # warms it up
            marks += [mark(graph, question) for question in questions]
            graph.connection.backend.close()
        report(folder.name, marks)
        sure += fmean((m.confidence or 0) >= SURE for m in marks)
        right += fmean((m.confidence or 0) >= SURE and m.is_exact for m in marks)
    print(
        f"Sets weighted equally: sure of {sure / len(folders):.3f}, "
        f"and right in {right / (sure or 1):.3f} of those"
    )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]]) if sys.argv[1:] else sys.exit(__doc__)
