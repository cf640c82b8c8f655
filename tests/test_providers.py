"""The three APIs through their real SDKs, against a mock server on loopback."""

import json
import socket
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from servers import mock_server

from kgagents.core.errors import ModelError
from kgagents.core.settings import Config
from kgagents.core.trace import Usage
from kgagents.llm.chat import ContextOverflow, Message, ToolCall, ToolSpec
from kgagents.llm.providers import connect

KEY = "sk-not-for-display"
TURNS = [Message("system", "Be brief."), Message("user", "Find Titan")]
TOOLS = [ToolSpec("search", "Find things.", {"type": "object", "properties": {}})]
FUNCTION = {"name": "search", "arguments": '{"query": "Titan"}'}
REPLIES = {
    "/v1/chat/completions": {
        "choices": [{"message": {"tool_calls": [{"id": "a", "function": FUNCTION}]}}],
        "usage": {
            "prompt_tokens": 9,
            "completion_tokens": 2,
            "prompt_tokens_details": {"cached_tokens": 4},
        },
    },
    "/v1/responses": {
        "output": [{"type": "function_call", "call_id": "a", **FUNCTION}],
        "usage": {
            "input_tokens": 9,
            "output_tokens": 2,
            "input_tokens_details": {"cached_tokens": 4},
        },
    },
    "/v1/messages": {
        "content": [{"type": "tool_use", "id": "a", "name": "search", "input": {"query": "Titan"}}],
        "usage": {"input_tokens": 5, "output_tokens": 2, "cache_read_input_tokens": 4},
    },
}
every_api = pytest.mark.parametrize("api", ["openai/completions", "openai/responses", "anthropic"])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        faults = self.server.faults
        status, reply = (
            faults.pop(0) if faults else (200, REPLIES[self.path[self.path.find("/v1") :]])
        )
        html = isinstance(reply, str) and reply.startswith("<")
        content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if html else "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After-Ms", "1")
        if status == 307:
            self.send_header("Location", self.server.location)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def ask(url, api, **settings):
    settings = {"model_api_key": KEY, "num_retries": 0} | settings
    config = Config(model="small:1b", model_provider=api, model_endpoint=f"{url}/v1", **settings)
    return connect(config).reply(TURNS, TOOLS)


@every_api
def test_a_tool_call_after_a_retry(server, api):
    server.faults.append((429, {}))
    kwargs = {"top_p": 0.5, "tool_choice": None, "extra_body": {"top_k": 3}}
    reply = ask(server.url, api, num_retries=1, model_kwargs=kwargs | {"extra_headers": {"X-A": 1}})
    assert reply.calls == (ToolCall("a", **FUNCTION),) and reply.usage == Usage(9, 2, 4)
    _, headers, body = server.requests[1]
    assert (body["model"], body["top_p"], body["top_k"]) == ("small:1b", 0.5, 3)
    assert "tool_choice" not in body and headers["X-A"] == "1" and KEY in str(headers)


@every_api
@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (401, {"error": {"message": f"Bad key {KEY}"}}, "refused the key.*model_api_key"),
        (404, {"error": {"message": f"No such model for {KEY}"}}, "'small:1b'.*No such model"),
        (502, "<html>Bad gateway</html>", "HTTP 502: an HTML page"),
        (200, "<html>Sign in</html>", "not a reply"),
        (200, '{"cut', "not a reply"),
        (200, {"choices": []}, "not a reply"),
        (200, {"error": {"message": "Upstream is down"}}, "Upstream is down"),
        (400, {"error": {"code": "context_length_exceeded"}}, "too long"),
    ],
)
def test_a_failure_is_one_message_without_the_key(server, api, status, body, message):
    server.faults.append((status, body))
    with pytest.raises(ModelError, match=message) as caught:
        ask(server.url, api)
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert isinstance(caught.value, ContextOverflow) == (status == 400)


@every_api
def test_a_dead_server_and_a_silent_one(api):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{port.getsockname()[1]}"
        with pytest.raises(ModelError, match="Cannot reach"):
            ask(url, api)
        port.listen()
        with pytest.raises(ModelError, match="model_timeout"):
            ask(url, api, model_timeout=0.1)


def test_the_cache_knows_a_request_by_all_but_its_key(server, tmp_path):
    settings = {"url": server.url, "api": "openai/completions", "reply_cache": str(tmp_path)}
    assert ask(**settings) == ask(**settings, model_api_key="another")
    assert len(server.requests) == 1
    ask(**settings, seed=1)
    ask(**settings, model_kwargs={"temperature": 1})
    assert len(server.requests) == 3
    assert all(KEY not in entry.read_text() for entry in tmp_path.iterdir())


@every_api
def test_a_redirect_does_not_take_the_key_elsewhere(server, api):
    with mock_server() as elsewhere:
        server.location = elsewhere.url
        server.faults.append((307, {}))
        with pytest.raises(ModelError, match="redirect"):
            ask(server.url, api)
        assert elsewhere.requests == []


@every_api
def test_a_model_that_cannot_be_forced_to_call_is_asked_without_force(server, api):
    model = connect(Config(model="m", model_provider=api, model_endpoint=f"{server.url}/v1"))
    server.faults.append((400, {"error": {"message": "Not with thinking: tool_choice"}}))
    assert all(model.reply(TURNS, TOOLS, must_call=True).calls for _ in range(2))
    choices = [str(body["tool_choice"]) for _, _, body in server.requests]
    assert ["auto" in choice for choice in choices] == [False, True, True]


def test_a_reply_that_cannot_be_cached_is_still_used(server, tmp_path, caplog):
    (tmp_path / "file").touch()
    assert ask(server.url, "anthropic", reply_cache=str(tmp_path / "file")).calls
    assert "not cached" in caplog.text


def test_a_server_that_cannot_stream_is_asked_for_whole_replies():
    kind, whole = {"Content-Type": "application/json"}, json.dumps(REPLIES["/v1/chat/completions"])

    def served(request):
        is_streamed = json.loads(request.body).get("stream")
        return (501, kind, '{"error": "No streaming."}') if is_streamed else (200, kind, whole)

    with mock_server(served) as mock:
        model = connect(Config(model="m", model_endpoint=f"http://{mock.host}/v1", num_retries=0))
        assert model.reply(TURNS, TOOLS).calls == model.reply(TURNS, TOOLS).calls != ()
    assert len(mock.requests) == 3
