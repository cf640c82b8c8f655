"""Print the planner's figures on every public set, as the tables of docs/benchmarks.md.

    python tools/benchmarks.py DATA OUT

DATA has the folders `qa` and `spider`. Runs are kept in OUT, and resumed from there.
"""

import sys
from pathlib import Path

import pandas as pd

import kgagents as kga

SURE = 0.8
THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9)


def run_all(data: Path, out: Path) -> dict[str, kga.Results]:
    runs = {}
    for folder in sorted((data / "qa").glob("*/")):
        graph, questions = next(folder.glob("graph.*")), folder / "test.jsonl"
        runs[folder.name] = kga.benchmark(graph, questions, out=out / folder.name, model=False)
    if (spider := data / "spider").is_dir():
        options = {"out": out / "spider-dev", "select": {"spider_split": "dev"}, "model": False}
        runs["spider-dev"] = kga.benchmark(spider / "graphs", spider / "questions.jsonl", **options)
    return runs


def score_row(name: str, run: kga.Results) -> str:
    table, (mean, low, high, size) = run.table.dropna(subset="f1"), run.summary.loc["f1"]
    sure = table[table.confidence >= SURE]
    cells = [name, f"{size:.0f}", f"{mean:.3f} ({low:.2f}–{high:.2f})"]
    cells += [f"{table[metric].mean():.3f}" for metric in ("accuracy", "assignment_f1", "set_f1")]
    cells += [f"{sure.accuracy.sum():.0f} of {len(sure)}"]
    cells += [f"{table.seconds.median():.2f}, {table.seconds.quantile(0.95):.2f}"]
    return f"| {' | '.join(cells)} |"


def threshold_row(threshold: float, runs: dict[str, kga.Results]) -> str:
    """Each set weighs the same, however many questions it has."""
    tables = [run.table.dropna(subset="f1") for run in runs.values()]
    table = pd.concat(one.assign(weight=1 / len(one) / len(tables)) for one in tables)
    sure = table[table.confidence >= threshold]
    right = (sure.accuracy * sure.weight).sum() / sure.weight.sum()
    return f"| {threshold} | {sure.weight.sum():.0%} | {right:.3f} |"


def main(data: str, out: str) -> None:
    runs = run_all(Path(data), Path(out))
    print(
        "| Set | Questions | F1 | Accuracy | Row-assignment F1 | Set F1 | Sure, right | Seconds |"
    )
    print("|---|---:|---|---:|---:|---:|---:|---:|")
    print(*(score_row(name, run) for name, run in runs.items()), sep="\n")
    print("\n| Confidence at least | Share of questions | Exactly right |\n|---|---:|---:|")
    print(*(threshold_row(threshold, runs) for threshold in THRESHOLDS), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
