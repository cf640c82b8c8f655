"""Print what a small model makes of the `wild-*` questions, as a table of docs/benchmarks.md.

    python tools/small_model.py DATA OUT MODEL [WAY...]

A seeded sample of 25 questions of each graph is asked in each way. The full agent gets two steps,
and still takes a minute or more a question on a CPU. Runs are resumed from OUT.
"""

import sys
from pathlib import Path

import pandas as pd

import kgagents as kga

EACH = 25
SHORT = {"max_completion_tokens": 160, "model_kwargs": {"temperature": 0}}
WAYS = {
    "planner": {"model": False},
    "guided": SHORT,
    "agent": SHORT | {"model_mode": "tools", "max_steps": 2},
}


def asked(way: str, folder: Path, out: Path, model: str) -> pd.DataFrame:
    options = {"limit": EACH, "shuffle": True, "concurrency": 1, "model": model} | WAYS[way]
    files = (folder / "graph.nt.gz", folder / "test.jsonl")
    return kga.benchmark(*files, out=out / way / folder.name, **options).table


def main(data: str, out: str, model: str, *ways: str) -> None:
    print("| Way | F1 of the answerable | Unanswerable, refused | Model calls | Tokens |")
    for way in ways or WAYS:
        folders = sorted(Path(data).glob("qa/wild-*"))
        table = pd.concat(asked(way, folder, Path(out), model) for folder in folders)
        vain, rest = table[table.kind == "unanswerable"], table[table.kind != "unanswerable"]
        cells = [way, f"{rest.f1.mean():.3f} of {len(rest)}", f"{vain.f1.sum():.0f} of {len(vain)}"]
        cells += [f"{table.model_calls.mean():.2f}", f"{table.tokens.mean():,.0f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
