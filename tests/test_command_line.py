"""The commands for one graph, run as a user runs them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from kgagents.core.files import demo_folder

GRAPH = str(demo_folder() / "missions.ttl")
QUESTION = "Which missions visited Saturn?"


@pytest.fixture
def run(tmp_path):
    def command(*arguments, stdin=""):
        program = Path(sys.executable).with_name("kgagents")
        return subprocess.run(
            [program, *arguments], input=stdin, cwd=tmp_path, capture_output=True, text=True
        )

    return command


def test_ask_prints_the_answer_and_its_query_and_show_its_trace(run):
    printed = run("ask", GRAPH, QUESTION, "--trace", "trace.json").stdout
    assert "Cassini" in printed and "SELECT" in printed
    assert QUESTION in run("show", "trace.json").stdout


def test_ask_reads_stdin_and_prints_json(run, tmp_path):
    finished = run("ask", GRAPH, "--json", "--steps", stdin=QUESTION + "\n")
    printed = finished.stdout
    assert "1. input" in finished.stderr and "SELECT" in finished.stderr
    assert ["https://example.org/space/id/Cassini"] in json.loads(printed)["rows"]
    (tmp_path / "answer.json").write_text(printed)
    assert QUESTION in run("show", "answer.json").stdout


def test_no_answer_is_no_failure(run):
    finished = run("ask", GRAPH, "Who composed the Goldberg Variations?")
    assert finished.returncode == 0 and "No answer" in finished.stdout


def test_search_and_query(run):
    assert "Cassini" in run("search", GRAPH, "casini", "--index", "entities").stdout
    rows = '(2 1.5e-12 "1957-10-04"^^xsd:date) (3 UNDEF UNDEF)'
    sparql = f"SELECT * {{ VALUES (?n ?tiny ?day) {{ {rows} }} }}"
    assert json.loads(run("query", GRAPH, "--json", stdin=sparql).stdout) == [
        {"n": 2, "tiny": 1.5e-12, "day": "1957-10-04"},
        {"n": 3, "tiny": None, "day": None},
    ]


def test_an_empty_query_is_explained(run):
    finished = run("query", GRAPH, "SELECT ?m { ?m space:targit id:Titan }", "--json")
    assert finished.stdout == "[]\n" and "space:target" in finished.stderr


def test_the_env_file_feeds_the_config(run, tmp_path):
    (tmp_path / ".env").write_text(f"GRAPH={GRAPH}\nKGAGENTS_CONFIG=settings.yaml\n")
    (tmp_path / "settings.yaml").write_text("knowledge_graphs:\n- kg: space\n  source: env(GRAPH)")
    assert json.loads(run("query", "space", "ASK {?s ?p ?o}", "--json").stdout) == [
        {"answer": True}
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask", "absent.ttl", QUESTION], "no file or folder"),
        (["ask", QUESTION], "Name the graph first"),
        (["ask", GRAPH, QUESTION, "--set", "max_step=3"], "Did you mean 'max_steps'"),
        (["ask", GRAPH, QUESTION, "--model", "openai:any"], "needs a key"),
        (["query", GRAPH, "SELECT ?s {"], "Syntax error"),
        (["show", GRAPH], "not valid JSON"),
    ],
)
def test_a_failure_is_one_message(run, arguments, message):
    finished = run(*arguments)
    assert (finished.returncode, finished.stdout) == (1, "")
    assert message in finished.stderr and len(finished.stderr.splitlines()) == 1


def test_the_demo_answers_its_questions(run):
    printed = run("demo").stdout
    assert printed.count("Read as:") == 4 and "No answer" not in printed
