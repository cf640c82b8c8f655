"""Do each main job with an installed kgagents, in the current folder. `release.py` runs this."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import kgagents as kga

PACKAGE = Path(kga.__file__).parent
DATA = PACKAGE / "data"


def command(*arguments: object, status: int = 0) -> str:
    program = Path(sys.executable).with_name("kgagents")
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    # A dependency that no longer fits the embedding model shows only as this warning.
    assert "embedding model" not in done.stderr, done.stderr
    return done.stderr if status else done.stdout


def base_install() -> str:
    assert PACKAGE.is_relative_to(sys.prefix), PACKAGE
    extras = ("distributed", "fastapi", "jupyterlab", "nbdev", "pytest", "sklearn", "torch")
    assert not list(filter(find_spec, extras))
    assert all(getattr(kga, name) for name in kga.__all__)
    assert ".[server]" in command("serve", DATA / "missions.ttl", status=1)
    return f"version {kga.__version__}; all {len(kga.__all__)} public names load with no extra"


def demo() -> str:
    printed = command("demo")
    assert "Cassini" in printed and "No answer" not in printed, printed
    return f"{printed.count('Read as:')} questions answered"


def benchmark() -> str:
    command("bench", DATA / "missions.ttl", DATA / "questions.jsonl", "--out", "results")
    command("report", "results", "--out", "report.html")
    table, page = kga.load_results("results").table, Path("report.html").read_text("utf-8")
    assert table.f1.mean() > 0.8 and "Saturn" in page and Path("report.ipynb").exists()
    return f"F1 {table.f1.mean():.2f} on {len(table)} questions; a report of {len(page):,} letters"


def federation() -> str:
    question = "Which missions visited a moon of Saturn?"
    answer = json.loads(command("ask", DATA / "shards", question, "--federate", "--json"))
    assert sorted(answer["endpoints"]) == ["bodies", "missions"], answer
    assert ["https://example.org/space/id/Huygens"] in answer["rows"], answer
    return f"{len(answer['rows'])} rows from {' and '.join(answer['endpoints'])}"


def mapping() -> str:
    run = json.loads(command("map", DATA / "tables", "--ontology", DATA / "ontology.ttl", "--json"))
    answer = kga.ask(kga.open(run["folder"]), "Which missions visited Saturn?")
    assert run["passed"] and "Cassini" in list(answer.table.iloc[:, 0]), run["checks"]
    return f"{len(run['checks'])} checks passed, and the graph answers"


if __name__ == "__main__":
    os.environ["KGAGENTS_INDEX_DIR"] = str(Path("index").absolute())
    for job in (base_install, demo, benchmark, federation, mapping):
        print(f"  {job.__name__.replace('_', ' ')}: {job()}", flush=True)
