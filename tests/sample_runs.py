"""Made-up runs with chosen scores, for testing what is drawn from them."""

from pathlib import Path

from kgagents.bench.runs.manifest import Manifest
from kgagents.bench.runs.results import Results
from kgagents.core.trace import Step, Trace, Usage
from kgagents.scoring.record import Record, Side


def sample_run(name, scores, *, calls=0, wording="Question", reply=lambda number: "A reply"):
    def record(number, score):
        steps = [Step("model", "Reply", reply(number), usage=Usage(90, 10)) for _ in range(calls)]
        return Record(
            str(number),
            f"{wording} {number}",
            forms=("count" if number % 2 else "list",),
            predicted=Side("SELECT ?ours {}", ("ours",), (("urn:a",),), 1, {"urn:a": wording}),
            gold=Side("SELECT ?gold {}", ("gold",), (("urn:b",),), 30),
            confidence=None if calls else 0.2 + 0.7 * score,
            scores={"f1": score, "accuracy": float(score == 1)},
            cause=None if score == 1 else "wrong entity" if number % 2 else "extra rows",
            seconds=0.1 + number % 7,
            trace=Trace([Step("input", "Question", f"{wording} {number}"), *steps]),
        )

    records = [record(number, score) for number, score in enumerate(scores)]
    manifest = Manifest("qa", ["f1", "accuracy"], "sample", ids=[one.id for one in records])
    return Results(name, Path(name), manifest, records)


def run_of_queries(name, *queries):
    records = [Record(str(n), f"Q{n}?", predicted=Side(query)) for n, query in enumerate(queries)]
    return Results(name, Path(name), Manifest("qa", [], name), records)
