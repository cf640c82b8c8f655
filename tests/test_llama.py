"""The three APIs against a real llama-server with SmolLM2-135M: `make test-llama`.

The model is far too small to answer questions. This tests the protocols only.
"""

import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx2
import pytest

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


def describe(writer, folder, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([3 if token in special else 1 for token in tokens])  # control, normal
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def convert(path):
    import gguf
    import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
    from huggingface_hub import snapshot_download
    from safetensors.numpy import load_file

    files = ["config.json", "tokenizer.json", "model.safetensors"]
    folder = Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=files))
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "llama")
    describe(writer, folder, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in load_file(folder / "model.safetensors").items():
        tensor = tensor.astype("float32")
        # llama.cpp interleaves the two halves of each rotary head.
        if heads := rotated.get(name.split(".")[-2]):
            halves = tensor.reshape(heads, 2, -1, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        tensor = tensor.astype("float16") if tensor.ndim == 2 else tensor
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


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
