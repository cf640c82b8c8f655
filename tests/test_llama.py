"""A real llama-server and a real Ollama, with SmolLM2-135M: `make test-llama`.

The model is far too small to answer questions. This tests the protocols only.
"""

import json
import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest
from servers import free_port, running
from to_gguf import convert

import kgagents as kga
from kgagents.agent.work.dialogue import ask_agent
from kgagents.api.doctor import model_checks
from kgagents.core.errors import ModelError
from kgagents.core.files import demo_folder
from kgagents.core.settings import Config, GraphConfig
from kgagents.core.trace import Step, Trace
from kgagents.core.watching import reading_along
from kgagents.knowledge.opened import open_graph
from kgagents.llm.chat import (
    Abilities,
    ContextOverflow,
    Message,
    Reply,
    ToolCall,
    ToolSpec,
    abilities_of,
    reply_as,
)
from kgagents.llm.conversation import Conversation
from kgagents.llm.providers import connect
from kgagents.llm.window import size

pytestmark = pytest.mark.llama
APIS = ["openai/completions", "openai/responses", "anthropic"]
every_way = pytest.mark.parametrize("way", [*APIS, "ollama"], indirect=True)
each_server = pytest.mark.parametrize("way", [APIS[0], "ollama"], indirect=True)
KEY = "test-key"
SEARCH = ToolSpec(
    "search",
    "Search for a name.",
    {
        "type": "object",
        "properties": {"query": {"type": "string"}},
        "required": ["query"],
        "additionalProperties": False,
    },
)


def program(name, variable):
    found = shutil.which(os.environ.get(variable, name))
    return found or pytest.fail(f"Put {name} on PATH, or name it in {variable}.")


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    convert(folder / "model.gguf")
    yield folder / "model.gguf"
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def llamacpp(weights):
    port, template = free_port(), Path(__file__).with_name("llama_tools.jinja")
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} --offline --jinja -c 4096 -t 1 -np 1"
    command = [program("llama-server", "LLAMA_SERVER"), "-m", weights, *options.split()]
    with running([*command, "--chat-template-file", template], port):
        for _ in range(240):
            if httpx2.get(f"http://127.0.0.1:{port}/health").status_code == 200:
                break
            time.sleep(0.5)
        place = {"model_endpoint": f"http://127.0.0.1:{port}/v1", "model_api_key": KEY}
        yield {"model": "llamacpp:smol", **place}


@pytest.fixture(scope="module")
def ollama(weights):
    """It has the model twice: `plain` as it is imported, and `smol` with a template for tools."""
    port, folder, command = free_port(), weights.parent, program("ollama", "OLLAMA")
    own = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_MODELS": str(folder / "models")}
    environment = os.environ | own | {"HOME": str(folder), "OLLAMA_NO_CLOUD": "1"}
    template = Path(__file__).with_name("ollama_tools.gotmpl").read_text()
    with running([command, "serve"], port, env=environment) as server:
        for name, more in [("plain", ""), ("smol", f'TEMPLATE """{template}"""')]:
            recipe = f"FROM {weights}\nPARAMETER num_thread 1\nPARAMETER stop <|im_end|>\n{more}"
            (folder / "Modelfile").write_text(recipe)
            create = [command, "create", name, "-f", folder / "Modelfile"]
            subprocess.run(create, env=environment, check=True, capture_output=True)
        yield {"model": "ollama:smol", "model_endpoint": f"http://127.0.0.1:{port}"}
        server.terminate()  # so that it ends the processes that hold its models
        with suppress(subprocess.TimeoutExpired):
            server.wait(30)


@pytest.fixture
def way(request):
    """The settings that lead to Ollama, or to one of llama-server's APIs."""
    usual = {"max_completion_tokens": 48, "model_kwargs": {"temperature": 0}, "num_retries": 0}
    if request.param == "ollama":
        return usual | request.getfixturevalue("ollama")
    return usual | request.getfixturevalue("llamacpp") | {"model_provider": request.param}


@every_way
def test_a_tool_call_and_its_result(way):
    model, turns = connect(Config(**way)), []
    for number, name in enumerate(["Saturn", "Mars", "Venus"]):
        turns += [
            Message("user", f"Search for {name}."),
            Reply(calls=(ToolCall(f"call_{number}", "search", json.dumps({"query": name})),)),
            Message("tool", f"{name} is a planet.", f"call_{number}"),
        ]
    turns.append(Message("user", "Search for Titan."))
    reply = model.reply(turns, [SEARCH], must_call=True)
    [call] = reply.calls
    assert (call.name, call.values) == ("search", {"query": "Titan"})
    assert reply.usage.output_tokens > 0

    after = model.reply([*turns, reply, Message("tool", "Titan is a moon.", call.id)], [SEARCH])
    assert after.text or after.calls
    assert after.usage.input_tokens > reply.usage.input_tokens


@every_way
def test_a_reply_is_heard_while_it_is_written(way):
    heard = []
    with reading_along(heard.append, interval=0):
        reply = connect(Config(**way)).reply([Message("user", "Tell me about Saturn.")])
    assert len(heard) > 5 and heard[-1]["characters"] == len(reply.text)


@each_server
def test_a_reply_under_a_schema(way):
    schema = SEARCH.parameters | {"properties": {"query": {"enum": ["Io", "Rhea"]}}}
    reply = reply_as(connect(Config(**way)), [Message("user", "Tell me about Saturn.")], schema)
    assert json.loads(reply.text)["query"] in ("Io", "Rhea")


@every_way
def test_the_server_takes_the_agents_tools(way):
    config = Config(fn_set="search_constraints", brief=False, max_steps=1, tool_choice="required")
    graph = open_graph(GraphConfig(source=str(demo_folder() / "missions.ttl")), config)
    model = connect(Config(**way))
    answer = ask_agent([graph], "What orbits Saturn?", config=config, model=model)
    assert answer.trace.model_calls and answer.trace.usage.output_tokens


def test_the_servers_tell_their_abilities(llamacpp, ollama):
    assert abilities_of(connect(Config(**llamacpp))) == Abilities(4096, True, 0.13)
    assert abilities_of(connect(Config(**ollama))) == Abilities(8192, True, 0.13)
    plain = Config(**ollama | {"model": "ollama:plain"}, context_tokens=3000)
    assert abilities_of(connect(plain)) == Abilities(3000, False, 0.13)


@each_server
def test_the_estimate_is_not_below_the_true_size(way):
    rows = (demo_folder() / "missions.ttl").read_text(encoding="utf-8")[-1500:]
    turns = [
        Message("system", "Be brief."),
        Message("user", rows + str(kga.demo().brief("Titan"))[:1500]),
    ]
    used = connect(Config(**way)).reply(turns, [SEARCH]).usage.input_tokens
    assert used <= size(turns, [SEARCH]) < 1.5 * used


@each_server
def test_an_overlong_brief_is_cut_and_the_question_stays(way):
    config, question = Config(**way, context_tokens=1024), "Which planet has rings?"
    turns = [Message("user", f"{'moon ' * 8000}\nQuestion: {question}")]
    talk = Conversation(connect(config), config, Trace([Step("input", "", question)]), turns)
    assert 200 < talk.next_reply([], must_call=False).usage.input_tokens < 1024 - 48
    assert talk.turns[0].text.endswith(question)


@every_way
def test_a_full_window_that_the_estimate_misses_is_still_an_error(way, monkeypatch):
    monkeypatch.setattr("kgagents.llm.providers.size", lambda *_: 0)
    with pytest.raises(ContextOverflow, match="HTTP 400"):
        connect(Config(**way)).reply([Message("user", "moon " * 9000)])


def test_ollama_gets_the_window_that_was_set(ollama):
    connect(Config(**ollama, context_tokens=6000, max_completion_tokens=1)).reply(
        [Message("user", "Hi")]
    )
    loaded = httpx2.get(f"{ollama['model_endpoint']}/api/ps").json()["models"]
    assert {one["name"]: one["context_length"] for one in loaded}["smol:latest"] == 6000


def test_the_doctor_on_ollama(ollama):
    def report(name):
        config = Config(
            **ollama | {"model": name}, max_completion_tokens=48, model_kwargs={"temperature": 0}
        )
        return {check.subject: check for check in model_checks(config)}

    plain = report("ollama:plain")
    assert [check.status for check in plain.values()] == ["ok", "ok", "ok", "note", "note"]
    assert "ollama pull" in report("ollama:absent")["Model"].text


@pytest.mark.parametrize("way", APIS, indirect=True)
def test_a_wrong_key(way):
    with pytest.raises(ModelError, match="refused the key"):
        connect(Config(**way | {"model_api_key": "wrong"})).reply([Message("user", "Hello")])
