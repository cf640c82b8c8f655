"""Print the planner's figures on every public set, as the tables of docs/benchmarks.md.

    python tools/benchmarks.py DATA OUT [SET...]

DATA has the folders `qa`, `spider`, `wikitablequestions` and `mapping`. Runs are kept in OUT, and
resumed from there. Of a set over 300 questions, apart from Spider, a seeded sample of 300 is asked.

A language model wrote what is in `questions`. Those in `unseen` are on the gold graphs of mapping
cases. Do not read the planner's answers to them, or they too will give development figures.
The variable MULTILINGUAL may name another encoder, or a folder, for the translated questions.
"""

import json
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

import kgagents as kga

SURE, MOST = 0.8, 300
QUESTIONS, DEMO = Path(__file__).with_name("questions"), Path(__file__).parents[1] / "data"
MULTILINGUAL = os.environ.get(
    "MULTILINGUAL", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
Job = tuple[str, Path, Path | list[dict[str, object]], int | None]


def lines(path: Path) -> list[dict[str, object]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def jobs(data: Path) -> list[Job]:
    found: list[Job] = [
        (f"unseen-{path.stem}", data / "mapping" / path.stem / "gold.nt", path, None)
        for path in sorted(QUESTIONS.glob("unseen/*.jsonl"))
    ]
    if (spider := data / "spider").is_dir():
        dev = [one for one in lines(spider / "questions.jsonl") if "dev" in spider_split(one)]
        wordings = {one["id"]: one for one in lines(spider / "synonyms.jsonl")}
        reworded = [one | wordings[one["id"]] for one in dev if one["id"] in wordings]
        found += [("spider-dev", spider / "graphs", dev, None)]
        found += [("spider-reworded", spider / "graphs", reworded, None)]
    if (tables := data / "wikitablequestions").is_dir():
        found += [(tables.name, tables / "graphs", tables / "questions.jsonl", MOST)]
    for folder in sorted((data / "qa").glob("*/")):
        most = MOST // 5 if folder.name.startswith("overnight") else MOST
        found += [(folder.name, next(folder.glob("graph.*")), folder / "test.jsonl", most)]
    demo = {one["id"]: one for one in lines(DEMO / "questions.jsonl")}
    for language in ("English", "German", "Spanish", "French"):
        asked = [
            demo[one["id"]] | {"question": one.get(language, demo[one["id"]]["question"])}
            for one in lines(QUESTIONS / "translations.jsonl")
        ]
        found += [(f"demo-{language}", DEMO / "missions.ttl", asked, None)]
    return found


def spider_split(question: dict) -> str:
    return (question | question.get("info", {}))["spider_split"]


def run(out: Path, job: Job) -> pd.DataFrame:
    name, graph, questions, most = job
    options = {"limit": most, "shuffle": True, "model": False, "concurrency": 1}
    options |= {"embedding_model": MULTILINGUAL} if name.startswith("demo-") else {}
    table = kga.benchmark(graph, questions, out=out / name, **options).table
    return table.assign(set=re.sub(r"^(wild|overnight|buildingqa)-.*", r"\1-*", name))


def score_row(name: str, table: pd.DataFrame) -> str:
    is_vain = table.get("kind", table.form) == "unanswerable"
    answerable, sure = table[~is_vain].dropna(subset="f1"), table[table.confidence >= SURE]
    cells = [name, str(len(answerable))]
    cells += [f"{answerable[metric].mean():.3f}" for metric in ("f1", "accuracy")]
    cells += [f"{answerable.accuracy[answerable.confidence >= SURE].sum():.0f} of {len(sure)}"]
    cells += [f"{table.confidence[is_vain].isna().sum()} of {is_vain.sum()}" * bool(is_vain.any())]
    cells += [f"{table.seconds.median():.2f}, {table.seconds.quantile(0.95):.2f}"]
    return f"| {' | '.join(cells)} |"


def main(data: str, out: str, *names: str) -> None:
    chosen = [job for job in jobs(Path(data)) if job[0].startswith(names or "")]
    with ProcessPoolExecutor(2) as pool:
        table = pd.concat(pool.map(partial(run, Path(out)), chosen), ignore_index=True)
    print("| Set | Answerable | F1 | Accuracy | Sure, right | Unanswerable, refused | Seconds |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    print(*(score_row(name, own) for name, own in table.groupby("set", sort=False)), sep="\n")
    if len(unseen := table[table.set.str.startswith("unseen")]):
        print(score_row("unseen, all", unseen))


if __name__ == "__main__":
    main(*sys.argv[1:])
