"""Every task that a model can do, replayed on the demo graph from that model's recorded replies.

The replies are model-written, and are played in order whatever the prompts now say. So this tests
that a real exchange goes through the tools and gives a usable output, not how good a model is.
To record those that are missing: python tests/test_tasks_replay.py BASE_URL MODEL
"""

import json
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest

import kgagents as kga
from kgagents.core.files import demo_folder, stamped, write_atomically
from kgagents.core.settings import Config
from kgagents.knowledge.graph import opened_of
from kgagents.llm import providers
from kgagents.llm.chat import Reply, ToolCall
from kgagents.llm.scripted import ScriptedModel
from kgagents.preparing.setup import set_up

RECORDINGS = Path(__file__).with_name("recordings")
ID = "https://example.org/space/id/"
MODEL = {"model": "openai:recorded", "max_steps": 12}


def general_qa(kg, folder):
    found = kga.explain(kg, "Which missions went to Neptune or Pluto, and who ran them?", **MODEL)
    assert "Voyager 2" in found.text and found.sources and "[no source]" not in found.text


def cea(kg, folder):
    rows = [["Cassini", "Saturn"], ["Wikinger Eins", "der Rote Planet"], ["Enterprise", "Venus"]]
    links = kga.link_table(kg, pd.DataFrame(rows, columns=["Sonde", "Ziel"]), **MODEL)
    entities = links.set_index("text").entity
    assert entities["Wikinger Eins"] == ID + "Viking_1" and pd.isna(entities["Enterprise"])


def entity_linking(kg, folder):
    text = "Carl Sagan cheered as Voyager 1 passed the ringed planet. Later, Juno flew to Jupiter."
    instructions = "Link descriptions as well as names. Leave people out."
    links = kga.link_text(kg, text, end=57, instructions=instructions, **MODEL)
    assert ID + "Saturn" in set(links.entity) and not {"Juno", "Carl Sagan"} & set(links.text)


def sparql_to_question(kg, folder):
    query = "SELECT (COUNT(?m) AS ?n) { ?m a space:Rover }"
    found = kga.describe_query(kg, query, language="German", max_questions=2, **MODEL)
    assert 1 <= len(found.questions) <= 2 and "viele" in " ".join(found.questions)


def wikidata_query_logs(kg, folder):
    query = """SELECT ?var1 ?var1Label ?var3 WHERE {
      ?var1 <https://example.org/space/ontology#orbits> ?var2 . ?var2 rdfs:label "string1" .
      SERVICE <http://wikiba.se/ontology#label> { bd:serviceParam wikibase:language "en" . } }"""
    found = kga.describe_logged_query(kg, query, **MODEL)
    assert found.questions and found.answer.rows and "string1" not in found.answer.sparql


def notes(kg, folder):
    taken = kga.take_notes(kg, folder, rounds=1, **MODEL)
    assert any(taken.values())
    assert taken == {path: json.loads(path.read_text(encoding="utf-8")) for path in taken}


def generate_questions(kg, folder):
    made = kga.generate_questions(kg, 2, **MODEL)
    assert len(made) == 2 and all(len(kg.query(sparql)) for sparql in made.sparql)


def setup(kg, folder):
    set_up(opened_of(kg), folder, "info", model=providers.connect(Config()))
    assert opened_of(kga.open(folder)).options.description


PLAYS = [general_qa, cea, entity_linking, sparql_to_question, wikidata_query_logs]
PLAYS += [notes, generate_questions, setup]


@pytest.fixture(scope="module")
def kg():
    return kga.open(demo_folder() / "missions.ttl")


@pytest.mark.parametrize("play", PLAYS)
def test_replay(play, kg, tmp_path):
    stored = json.loads((RECORDINGS / f"{play.__name__}.json").read_text(encoding="utf-8"))
    replies = [
        Reply(one["text"], tuple(ToolCall("", c["name"], c["arguments"]) for c in one["calls"]))
        for one in stored["replies"]
    ]
    model = ScriptedModel(*replies)
    with patch.object(providers, "connect", lambda _: model):
        play(kg, tmp_path)
    assert len(model.requests) == len(replies)


class Recorder:
    def __init__(self, model):
        self.model, self.replies = model, []

    def reply(self, *request, **options):
        reply = self.model.reply(*request, **options)
        calls = [{"name": call.name, "arguments": call.arguments} for call in reply.calls]
        self.replies.append({"text": reply.text, "calls": calls})
        return reply


def record(url, name):
    config = Config(model=name, model_endpoint=url, model_timeout=1800, parallel_tool_calls=True)
    for play in PLAYS:
        path, recorder = RECORDINGS / f"{play.__name__}.json", Recorder(providers.connect(config))
        if path.exists():
            continue
        with patch.object(providers, "connect", lambda _, model=recorder: model):
            with tempfile.TemporaryDirectory() as folder:
                try:
                    play(kga.demo(), Path(folder))
                    print(f"{play.__name__}: recorded", flush=True)
                except AssertionError:
                    print(f"{play.__name__}: recorded, but its output fails the test", flush=True)
        stored = stamped("recording", 1, {"model": name, "replies": recorder.replies})
        write_atomically(path, json.dumps(stored, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    record(*sys.argv[1:])
