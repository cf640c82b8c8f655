"""The three APIs against a real llama-server with SmolLM2-135M: `make test-llama`.

The model is far too small to answer questions. This tests the protocols only.
"""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx2
import pytest
from to_gguf import convert

from kgagents.agent.work.dialogue import ask_agent
from kgagents.core.errors import ModelError
from kgagents.core.files import demo_folder
from kgagents.core.settings import Config, GraphConfig
from kgagents.knowledge.opened import open_graph
from kgagents.llm.chat import ContextOverflow, Message, Reply, ToolCall, ToolSpec
from kgagents.llm.providers import connect

pytestmark = [
    pytest.mark.llama,
    pytest.mark.parametrize("api", ["openai/completions", "openai/responses", "anthropic"]),
]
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


def wait_until_ready(url, process, log):
    for _ in range(240):
        assert process.poll() is None, log.read_text()
        try:
            if httpx2.get(f"{url}/health").status_code == 200:
                return
        except httpx2.TransportError:
            pass
        time.sleep(0.5)
    pytest.fail(f"llama-server did not start:\n{log.read_text()}")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    program = shutil.which(os.environ.get("LLAMA_SERVER", "llama-server"))
    if not program:
        pytest.fail("Put llama.cpp's llama-server on PATH, or name it in LLAMA_SERVER.")
    folder = tmp_path_factory.mktemp("llama")
    model, log = folder / "model.gguf", folder / "server.log"
    convert(model)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    template = Path(__file__).with_name("llama_tools.jinja")
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} --offline --jinja -c 4096 -t 1 -np 1"
    command = [program, "-m", model, "--chat-template-file", template, *options.split()]
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            wait_until_ready(f"http://127.0.0.1:{port}", process, log)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
            model.unlink()


def model_at(url, api, key=KEY):
    settings = {"max_completion_tokens": 48, "model_kwargs": {"temperature": 0}, "num_retries": 0}
    return connect(
        Config(model="smol", model_provider=api, model_endpoint=url, model_api_key=key, **settings)
    )


def test_a_tool_call_and_its_result(url, api):
    model = model_at(url, api)
    turns = [
        Message("user", "Search for Saturn."),
        Reply(calls=(ToolCall("call_1", "search", '{"query": "Saturn"}'),)),
        Message("tool", "Saturn is a planet.", "call_1"),
        Message("user", "Search for Titan."),
    ]
    reply = model.reply(turns, [SEARCH], must_call=True)
    [call] = reply.calls
    assert (call.name, call.values) == ("search", {"query": "Titan"})
    assert reply.usage.output_tokens > 0

    after = model.reply([*turns, reply, Message("tool", "Titan is a moon.", call.id)], [SEARCH])
    assert after.text or after.calls
    assert after.usage.input_tokens > reply.usage.input_tokens


def test_the_server_takes_the_agents_tools(url, api):
    config = Config(fn_set="search_constraints", brief=False, max_steps=1, tool_choice="required")
    graph = open_graph(GraphConfig(source=str(demo_folder() / "missions.ttl")), config)
    answer = ask_agent([graph], "What orbits Saturn?", config=config, model=model_at(url, api))
    assert answer.trace.model_calls and answer.trace.usage.output_tokens


def test_a_full_context_window(url, api):
    with pytest.raises(ContextOverflow):
        model_at(url, api).reply([Message("user", "moon " * 8000)])


def test_a_wrong_key(url, api):
    with pytest.raises(ModelError, match="refused the key"):
        model_at(url, api, "wrong").reply([Message("user", "Hello")])
