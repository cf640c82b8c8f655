"""The other tasks on the command line and the runner, notes and examples. Models are scripted."""

import json
from unittest.mock import patch

import pandas as pd
import pytest
from typer.testing import CliRunner

import kgagents as kga
from kgagents.cli.main import app
from kgagents.core.files import demo_folder
from kgagents.llm import providers
from kgagents.llm.scripted import ScriptedModel, calling
from kgagents.ui.tasks import links_html, worded_html

GRAPH = str(demo_folder() / "missions.ttl")
ID = "https://example.org/space/id/"
ROVERS = "SELECT ?m { ?m a space:Rover }"
SCRIPTED = {"model": "openai:scripted", "brief": False}
LINES = {
    "cea": {
        "table": {"header": ["Probe"], "data": [["Casini"], ["Juno"]]},
        "annotations": [
            {"row": 0, "column": "Probe", "entity": "id:Cassini"},
            {"row": 1, "column": 0, "identifier": ID + "Dawn"},
        ],
    },
    "entity-linking": {
        "text": "Juno saw Xyzzy.",
        "annotations": [
            {"start": 0, "end": 4, "entity": ID + "Juno"},
            {"start": 9, "end": 14, "entity": None},
        ],
    },
    "general-qa": {"question": "Which missions are rovers?", "sparql": ROVERS},
    "sparql-to-question": {"sparql": ROVERS, "question": "The rovers"},
    "wikidata-query-logs": {"sparql": ROVERS.replace("?m {", "?m ?x {"), "question": "The rovers"},
}


@pytest.fixture(scope="module")
def kg():
    return kga.demo()


def run(*arguments, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def scripted(*lines):
    model = ScriptedModel(*lines)
    return model, patch.object(providers, "connect", lambda _: model)


@pytest.mark.parametrize("task", LINES)
def test_each_task_is_scored(task, kg, tmp_path):
    results = kga.benchmark(kg, [LINES[task]], task=task, out=tmp_path)
    assert results.table[results.metrics[0]][0] == (0.5 if task == "cea" else 1)
    assert kga.load_results(tmp_path).task == task


def test_the_command_line_does_tasks(tmp_path):
    assert ID + "Cassini" in run("ask", GRAPH, "--task", "cea", stdin="Probe\nCasini\n")
    given = json.dumps({"text": {"data": "Juno and Dawn", "annotate_start": 5}})
    printed = run("ask", GRAPH, given, "--task=entity-linking", "--input-format=json", "--json")
    [one] = json.loads(printed)["output"]["annotations"]
    assert (one["start"], one["end"], one["entity"]) == (9, 13, "id:Dawn")
    line = json.dumps({"id": "a", "sparql": ROVERS})
    printed = run("file", GRAPH, "--task", "sparql-to-question", stdin=line)
    assert json.loads(printed)["output"]["questions"] == ["The rovers"]
    (tmp_path / "in.jsonl").write_text(json.dumps(LINES["cea"]))
    bench = ("bench", GRAPH, tmp_path / "in.jsonl", "--task", "cea", "--out", tmp_path / "run")
    assert "link_accuracy" in run(*bench)
    run("report", tmp_path / "run", "--out", tmp_path / "report.html")
    assert "wrong links" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_generated_questions_are_a_benchmark(kg, tmp_path):
    run("generate", GRAPH, "--count", 3, "--out", tmp_path / "q.jsonl")
    results = kga.benchmark(kg, tmp_path / "q.jsonl", out=tmp_path / "run")
    assert results.table.f1.notna().sum() == 3


def test_notes_come_from_samples_and_outputs_and_are_used(kg, tmp_path):
    answer = calling("answer", sparql="SELECT ?m { ?m a space:Lander }")
    note = calling("add_note", kg="missions", note="Rovers are space:Rover.")
    samples = [{"question": "Rovers?", "sparql": ROVERS}] * 4
    stop, unchecked = calling("stop"), SCRIPTED | {"know_before_answer": False}
    model, connected = scripted(answer, answer, answer, note, stop, answer, stop)
    with connected:
        taken = kga.take_notes(kg, tmp_path, samples=samples, **unchecked)
    assert taken[tmp_path / "notes.missions.json"] == ["Rovers are space:Rover."]
    assert "The results differ." in model.requests[3].turns[-1].text
    assert "Rovers are space:Rover." in model.requests[5].turns[0].text

    past = kga.benchmark(
        kg, samples[:1], out=tmp_path / "run", **unchecked | {"model": ScriptedModel(answer)}
    )
    model, connected = scripted(calling("delete_note", kg="missions", number=1), stop)
    with connected:
        assert not any(kga.take_notes(kg, tmp_path, outputs=past.path, **SCRIPTED).values())
    assert "space:Lander" in model.requests[0].turns[-1].text
    with pytest.raises(kga.InputError, match="needs a model"):
        kga.take_notes(kg, tmp_path, model=False)


def test_examples_are_similar_random_or_forced(tmp_path):
    lines = [
        {"question": "Which agencies exist?", "sparql": "SELECT ?a { ?a a space:Agency }"},
        {"question": "List rovers", "paraphrases": ["What has wheels?"], "sparql": ROVERS},
    ]
    (tmp_path / "train.jsonl").write_text("\n".join(map(json.dumps, lines)))
    run("setup", GRAPH, "--out", tmp_path / "space", "--phase", "info")
    run("index", tmp_path / "space", "examples", "--data-file", tmp_path / "train.jsonl")
    kg, cancel = kga.open(tmp_path / "space"), calling("cancel", explanation="Enough.")
    model, connected = scripted(calling("search_example", query="agencies"), cancel)
    with connected:
        kga.ask(kg, "What has wheels?", force_examples="space", num_examples=1, **SCRIPTED)
    forced, found = (request.turns[-1].text for request in model.requests)
    assert "List rovers" in forced and "id:Curiosity" in forced and "agencies" not in forced
    assert found.startswith("Which agencies exist?")
    model, connected = scripted(calling("get_random_examples"), cancel)
    with connected:
        kga.ask(kg, "Anything?", random_examples=True, **SCRIPTED)
    assert model.requests[1].turns[-1].text.count("```sparql") == 2


def test_displays_keep_text_as_text(kg, page):
    markup = "<img src=x onerror=boom()>"
    page.set_content(
        links_html(kga.link_text(kg, f"Casini {markup} saw Xyzzy."))
        + links_html(kga.link_table(kg, pd.DataFrame({markup: ["Juno", markup]})))
        + worded_html(kga.describe_query(kg, f"ASK {{ ?s rdfs:label '{markup}' }}"))
    )
    assert page.locator("img").count() == 0
    assert page.locator(".kga-passage mark").all_inner_texts() == ["CasiniCassini", "Xyzzy"]
    assert page.locator(".kga-cells .kga-sure").inner_text() == "Juno"
