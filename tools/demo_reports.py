"""Render the example reports in `reports/`, and the README's picture of one."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import papermill
from playwright.sync_api import sync_playwright

import kgagents as kga
from kgagents.reports.notebooks import render_report

ROOT = Path(__file__).resolve().parent.parent
FILES = [ROOT / "data/questions.jsonl", ROOT / "data/hard.jsonl"]
QUESTIONS = [json.loads(line) for file in FILES for line in file.read_text().splitlines()]
DEMO = (ROOT / "data/missions.ttl", [{**question, "info": {}} for question in QUESTIONS])
SPELLING = dict.fromkeys(["entities", "classes", "properties", "literals"], "keyword")


def render() -> None:
    kga.benchmark(*DEMO, out="planner", model=False)
    kga.benchmark(*DEMO, out="no-embeddings", model=False, **SPELLING)
    space = {"entities": ["keyword", "fuzzy"], "literals": [None, "fuzzy"]}
    kga.tune(*DEMO, space, out="indices", model=False)
    reports = {"benchmark": ["planner"], "comparison": ["no-embeddings", "planner"]}
    for name, runs in (reports | {"search": ["indices"]}).items():
        render_report(runs, Path(f"{name}.html"))
        shutil.copy(f"{name}.html", ROOT / "reports")


def experiments() -> None:
    """Run the notebooks on federations and mappings, as the tutorial on experiments does."""
    data = shutil.copytree(ROOT / "data", Path("data"))
    case = shutil.copytree(data / "tables", Path("cases/missions"))
    shutil.copy(data / "ontology.ttl", case)
    kga.open(data / "shards").save(case / "gold.nt")
    federation = {"members": "data/shards", "questions": "data/federated.jsonl"}
    for name, parameters in {"federation": federation, "mapping": {"cases": "cases"}}.items():
        notebook = ROOT / f"kgagents/assets/notebooks/{name}.ipynb"
        papermill.execute_notebook(notebook, "out.ipynb", parameters, progress_bar=False)
        shutil.copy(f"results/{name}/report.html", ROOT / f"reports/{name}.html")
    shutil.copy("results/federation/discovery.html", ROOT / "reports")


def photograph() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 860})
        page.goto((ROOT / "reports/benchmark.html").as_uri())
        page.screenshot(path=ROOT / "docs/images/report.png")


if __name__ == "__main__":
    (ROOT / "reports").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # so that the reports name no folder of this machine
        render()
        experiments()
    photograph()
