"""The tool calls of GRASP's recorded CK25 runs, replayed on our tools.

A result has the recorded size, or differs for a cause that is verified here. This tests the tools,
not the quality of answers. The data is not ours to ship, so the tests skip without it.
"""

import json
import os
import re
from collections import Counter
from pathlib import Path

import pytest

from kgagents.agent.tools.views import View
from kgagents.agent.tools.workspace import Workspace
from kgagents.agent.work.conclusions import QuestionTask
from kgagents.core.settings import Config, GraphConfig
from kgagents.graph.terms import iri
from kgagents.knowledge.opened import open_graph
from kgagents.llm.chat import ToolCall
from kgagents.llm.tools import call_tool

DATA = Path(os.environ.get("BENCHMARK_DATA", Path(__file__).parents[2] / "shared" / "data"))
RUNS = sorted(DATA.glob("grasp-runs/ck25/*/outputs/*.jsonl"))
pytestmark = pytest.mark.skipif(not RUNS, reason=f"The recorded runs are not in {DATA}.")


@pytest.fixture(scope="module")
def graph():
    return open_graph(GraphConfig(kg="ck25", source=str(DATA / "qa/ck25/graph.ttl")), Config())


def records():
    for path in RUNS:
        scores = json.loads(path.with_suffix(".evaluation.json").read_text(encoding="utf-8"))
        for line in path.read_text(encoding="utf-8").splitlines():
            record = json.loads(line)
            yield record, scores.get(record["id"], {}).get("prediction")


def recorded_calls(*names):
    """Yield the name, arguments and recorded result of each call of these tools."""
    for record, _ in records():
        messages = record["messages"]
        calls = {c["id"]: c["function"] for m in messages for c in m.get("tool_calls") or ()}
        for message in messages:
            call = calls.get(message.get("tool_call_id"))
            if call and call["name"] in names:
                yield call["name"], json.loads(call["arguments"]), message["content"]


def replayed(graph, name, arguments):
    config = Config(fn_set="search_extended")
    task = QuestionTask(Workspace({graph.name: View(graph, config)}), config, ["?"])
    return call_tool(task.tools, ToolCall("", name, json.dumps(arguments))).text


def size(text):
    """Return the rows or the truth value in a result of either system; `None` for a refusal."""
    if rows := re.match(r"(?:Got )?(no|[\d,]+) (?:row|triple)", text):
        return int(rows[1].replace("no", "0").replace(",", ""))
    truth = re.match(r"(?:Result: )?(true|false)", text.lower().replace("result", "Result"))
    return truth and truth[1]


def query_cause(graph, name, arguments, expected, recorded):
    text = replayed(graph, name, arguments)
    if size(text) == expected:
        assert expected is not None or text.startswith("Error"), text
        return "both refuse" if expected is None else "same size"
    sparql = arguments.get("sparql", "")
    reused = re.search(r"target (\?\w+) of an AS clause was already used", recorded)
    if reused and f"AS {reused[1]})" in sparql and size(text) is not None:
        return "the recorded engine refused to reuse a variable after AS"
    if "does not compare IRIs" in text:
        mended = re.sub(r"(\?\w+) ([<>]) (\?\w+)", r"STR(\1) \2 STR(\3)", sparql)
        if size(replayed(graph, name, arguments | {"sparql": mended})) == expected:
            return "the recorded engine orders IRIs"
    if "is not a valid IRI" in recorded and "@" in arguments["subject"] and size(text) == 0:
        real = graph.prefixes.shorten(
            graph.prefixes.expand(arguments["subject"]).replace("@", "%40")
        )
        if f"Nearest: `{real}`" in text:
            return "a misspelt IRI gets a correction, not a refusal"
    pytest.fail(f"{name} {arguments}\nrecorded: {recorded[:300]}\nours: {text[:300]}")


@pytest.mark.slow
def test_queries_and_listings(graph):
    causes = Counter(
        (name, query_cause(graph, name, arguments, size(recorded), recorded))
        for name, arguments, recorded in recorded_calls("execute", "list")
    )
    print(*sorted(causes.items()), sep="\n")
    assert causes.total() == 280
    assert (causes["execute", "same size"], causes["list", "same size"]) == (94, 178)


def test_final_queries(graph):
    """The evaluation files hold the size of each scored query's result."""
    causes = Counter()
    for _, scored in records():
        if scored and scored["sparql"]:
            arguments = {"kg": graph.name, "sparql": scored["sparql"], "answer": ""}
            expected = None if scored["err"] else scored["size"]
            if re.search(r"\bASK\b", scored["sparql"]):
                assert size(replayed(graph, "answer", arguments)) in ("true", "false")
                causes["a truth value, which has size 1"] += expected == 1
                continue
            causes[query_cause(graph, "answer", arguments, expected, scored["err"] or "")] += 1
    print(*sorted(causes.items()), sep="\n")
    assert causes["same size"] == 45


def hits(graph, text):
    """Return the IRI of each hit in a result of either system; `None` for a literal."""
    lines = re.findall(r"(?m)^\d+\. (.*)", text)
    names = (re.search(r"(?:^|\()(<[^>]+>|\w+:[^\s;)]+)", line) for line in lines)
    return [name and graph.prefixes.expand(name[1]) for name in names]


def search_cause(graph, name, arguments, recorded):
    text = replayed(graph, name, arguments)
    ours, theirs = hits(graph, text), hits(graph, recorded)
    assert not text.startswith("Error"), text
    if len(ours) == len(theirs):
        return "same size"
    missing = [value for value in theirs if value not in ours]
    indices = [graph.index(kind) for kind in ("classes", "properties")]
    terms = [iri(value) for value in missing if value]
    apart = (
        {term.value for index in indices for term in index.get(terms)}
        if name == "search_entity"
        else set()
    )
    # What is merely ranked out must come back when the same call asks for it by name.
    for value in set(missing) - apart - {None}:
        again = replayed(graph, name, arguments | {"query": graph.label(value)})
        assert value in hits(graph, again), (name, arguments, value)
    if apart:
        return "classes and properties have their own indices"
    return "looser matches are kept" if len(ours) > len(theirs) else "weak matches are dropped"


def test_searches(graph):
    names = ["entity", "property", "property_of_entity", "object_of_property"]
    causes = Counter(
        (name, search_cause(graph, name, arguments, recorded))
        for name, arguments, recorded in recorded_calls(*(f"search_{name}" for name in names))
    )
    print(*sorted(causes.items()), sep="\n")
    assert causes.total() == 225
