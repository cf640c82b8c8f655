"""Write a sample of each stored format into tests/stored/RELEASE, from the demo data.

A sample that is there already is never replaced: later releases must open it as it was written.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import kgagents as kga
from kgagents.agent.work.notes import AddNote, Notebook
from kgagents.api.stopping import Stoppable
from kgagents.core.settings import Config
from kgagents.knowledge.graph import opened_of
from kgagents.llm.scripted import ScriptedModel, calling
from kgagents.server.requests import RunRequest
from kgagents.server.serving import Service
from kgagents.server.sharing import Shared, Shares

ROOT = Path(__file__).resolve().parent.parent
GRAPH, QUESTION = "shards/bodies.ttl", "Which moons orbit Mars?"
SPARQL = "SELECT ?moon { ?moon a space:Moon ; space:orbits id:Mars }"
QUESTIONS = [
    {"id": "moons", "question": QUESTION, "sparql": SPARQL},
    {"id": "music", "question": "Who composed the Goldberg Variations?", "answers": "Bach"},
]
TABLE = {"header": ["Moon"], "data": [["Phobos"], ["Endor"]]}


def command(*arguments: object, given: object = "") -> str:
    words = [Path(sys.executable).with_name("kgagents"), *map(str, arguments)]
    lines = "\n".join(map(json.dumps, given))
    return subprocess.run(words, input=lines, stdout=subprocess.PIPE, text=True, check=True).stdout


def shards() -> None:
    Path("shards").mkdir()
    for name in ("bodies", "agencies"):
        shutil.copy(ROOT / f"data/shards/{name}.ttl", "shards")
    Path("shards/catalogue.yaml").write_text(
        "agencies: agencies.ttl\nbodies:\n  source: bodies.ttl\n"
        f"  description: Planets and their moons\n  examples: [{json.dumps(QUESTION)}]\n"
    )


def answers() -> None:
    Path("answers").mkdir()
    printed = command("ask", GRAPH, QUESTION, "--json", "--trace", "answers/trace.json")
    Path("answers/answer.json").write_text(printed)
    command("file", GRAPH, "--out", "answers/answers.jsonl", given=QUESTIONS)
    cells = [{"id": "cells", "table": TABLE}]
    command("file", GRAPH, "--task", "cea", "--out", "answers/links.jsonl", given=cells)
    kga.generate_questions(kga.open(GRAPH), 3, out="answers/generated.jsonl")


def runs() -> None:
    """The second run and the verdicts are scripted, and say nothing of any model."""
    kga.benchmark(GRAPH, QUESTIONS, out="runs/planner")
    wrong = calling("answer", kg="bodies", sparql="SELECT ?moon { ?moon a space:Moon }", answer="")
    model = ScriptedModel(wrong, calling("cancel", explanation="The graph has no music."))
    kga.benchmark(
        GRAPH, QUESTIONS, out="runs/scripted", model=model, brief=False, know_before_answer=False
    )
    tie = calling("pick", explanation="Scripted.", best=[1, 2])
    judge = ScriptedModel(tie, calling("pick", explanation="Scripted.", best=[]))
    kga.judge(["runs/planner", "runs/scripted"], out="runs/verdicts.jsonl", model=judge)
    kga.tune(GRAPH, QUESTIONS[:1], {"entities": ["keyword", "fuzzy"]}, out="runs/search")


def rescored() -> None:
    """Results with their missing and extra rows, and verdicts with the marks of their outputs."""
    kga.rescore("runs/scripted", GRAPH, out="rescored/scripted")
    judge = ScriptedModel(*[calling("pick", explanation="Scripted.", best=[1, 2])] * 2)
    kga.judge(["runs/planner", "rescored/scripted"], out="rescored/verdicts.jsonl", model=judge)


def federated() -> None:
    with kga.federate("shards/catalogue.yaml") as federation:
        sparql = kga.ask(federation, QUESTION).sparql
        kga.benchmark(federation, [{"question": QUESTION, "sparql": sparql}], out="federated/run")
    command("envelope", "federated/run", "--out", "federated/envelope.json")


def taught() -> None:
    graph = kga.open(GRAPH, examples_file="taught/examples.json")
    kga.teach(graph, [("Who keeps the red one company?", SPARQL)])


def adapted() -> None:
    graph = kga.open(GRAPH, examples_file="adapted/examples.json")
    kga.adapt(graph, [{"question": "What keeps Mars company?", "sparql": SPARQL}])


def prepared() -> None:
    kga.prepare(GRAPH, "prepared")
    notes = Notebook(Path("prepared"), ["prepared"])
    notes.edit(AddNote(note="Answer with IRIs."))
    notes.edit(AddNote(kg="prepared", note="A radius is in kilometres."))
    Path("prepared/examples.jsonl").write_text(json.dumps(QUESTIONS[0]) + "\n")


def mapped() -> None:
    tables = [ROOT / f"data/tables/{name}.csv" for name in ("agencies", "countries")]
    Path("input").mkdir()
    copies = [Path("input", Path(shutil.copy(path, "input")).name) for path in tables]
    shutil.copy(ROOT / "data/ontology.ttl", "input")
    kga.map_tables(copies, "input/ontology.ttl", out="input").folder.rename("mapped")


def remapped() -> None:
    """A mapping run whose IRIs follow R2RML's rule, and whose reading says what its cells are."""
    tables = sorted(Path("mapped/tables").iterdir())
    ontology = shutil.copy(ROOT / "data/ontology.ttl", ".")
    kga.map_tables(tables, ontology, out="again").folder.rename("remapped")


def served() -> None:
    Path("served").mkdir()
    config = Config(server={"log_outputs": "served/outputs.jsonl"})
    asked = RunRequest(input=QUESTION, knowledge_graphs=["bodies"])
    record = Service([opened_of(kga.open(GRAPH))], config).run(asked, Stoppable(lambda _: None))
    state = Shared(task="sparql-qa", selectedKgs=["bodies"], lastInput=QUESTION, lastOutput=record)
    Shares("served/shares", 1).save(state)


def trained() -> None:
    """This needs the extra `grisp`. The weights are Transformers' own format, and too large."""
    questions = kga.generate_questions(graph := kga.open(GRAPH), 12)
    kga.train_grisp(graph, questions, out="trained", steps=1, batch_size=2)
    for checkpoint in Path("trained").glob("step-*"):
        shutil.rmtree(checkpoint)


SAMPLES = (shards, answers, runs, federated, taught, adapted, prepared, mapped, served, trained)
SAMPLES += (rescored, remapped)


def main(scratch: Path) -> None:
    target = ROOT / "tests/stored" / kga.__version__
    os.environ["KGAGENTS_INDEX_DIR"] = str(scratch / "index")
    if target.exists():
        shutil.copytree(target, scratch, dirs_exist_ok=True)
    for write in SAMPLES:
        if not (target / (name := write.__name__)).exists():
            with chdir(scratch):
                write()
            caches = shutil.ignore_patterns("built", "*.lock")
            print(shutil.copytree(scratch / name, target / name, ignore=caches))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
