"""A mock of each model service on loopback, which refuses what the real one is known to refuse.

A mock plays its `lines`: a text, or a list of calls as (name, arguments). It always streams, in
small pieces, and keeps the requests that it `served` and the reasons for which it `refused` any.
"""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

KEY = "sk-not-for-display"
COMMON = {"model", "messages", "tools", "tool_choice", "stream", "temperature", "top_p"}


class Refusal(Exception):
    pass


def pieces(text):
    return [text[start : start + 7] for start in range(0, len(text), 7)]


def counted(*parts):
    return len(json.dumps(parts)) * 2 // 7


def is_strict(schema):
    closed = schema.get("additionalProperties") is False
    return closed and set(schema["required"]) == set(schema["properties"])


class Service:
    """Chat Completions, as OpenAI specifies them."""

    base, route, kind, needs_key = "/v1", "/chat/completions", "text/event-stream", False

    def __init__(self, *lines, window=32_768, tools=True, pause=0):
        self.lines, self.window, self.tools, self.pause = list(lines), window, tools, pause
        self.served, self.refused, self.asked, self.stops_short = [], [], [], False

    def refuse(self, message, status=400):
        raise Refusal(status, {"error": {"message": message, "code": status}})

    def page(self, path, body):
        self.refuse("Not found", 404)

    def check(self, body):
        owed = []
        for message in body["messages"]:
            if message["role"] == "tool" and message["tool_call_id"] in owed:
                owed.remove(message["tool_call_id"])
            elif owed or message["role"] == "tool":
                self.refuse("Each tool call must be followed by its result.")
            owed += [call["id"] for call in message.get("tool_calls", ())]
        limit = body.get("max_tokens") or body["max_completion_tokens"]
        if counted(body["messages"], body.get("tools")) + limit > self.window:
            self.refuse(f"This model's maximum context length is {self.window} tokens.")

    def call_id(self, place):
        return f"call{len(self.served):03}{place:02}"

    def deltas(self, line):
        if isinstance(line, str):
            yield from ({"content": piece} for piece in pieces(line))
            return
        for index, (name, arguments) in enumerate(line):
            start = {"id": self.call_id(index), "type": "function", "function": {"name": name}}
            rest = [{"function": {"arguments": one}} for one in pieces(json.dumps(arguments))]
            yield from ({"tool_calls": [{"index": index, **one}]} for one in [start, *rest])

    def events(self, body, line):
        yield from ({"choices": [{"index": 0, "delta": delta}]} for delta in self.deltas(line))
        yield {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}
        if body.get("stream_options", {}).get("include_usage") or isinstance(self, Mistral):
            yield {"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 5}}

    def framed(self, event):
        return f"data: {json.dumps(event)}\n\n"


class Vllm(Service):
    def page(self, path, body):
        if path != "/v1/models":
            super().page(path, body)
        return {"data": [{"id": "m", "owned_by": "vllm", "max_model_len": self.window}]}

    def check(self, body):
        if body.get("tools") and not self.tools:
            self.refuse(
                '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser '
                "to be set"
            )
        super().check(body)


class LlamaCpp(Service):
    def page(self, path, body):
        if path == "/props":
            return {
                "default_generation_settings": {"n_ctx": self.window},
                "chat_template_caps": {"supports_tool_calls": self.tools},
            }
        return {"data": [{"id": "m.gguf", "owned_by": "llamacpp", "meta": {"n_params": 8e9}}]}


class LmStudio(Service):
    is_loaded = False

    def page(self, path, body):
        if path != "/api/v1/models":
            super().page(path, body)
        instances = [{"id": "m", "config": {"context_length": self.window}}] * self.is_loaded
        model = {"key": "m", "max_context_length": 262_144, "loaded_instances": instances}
        return {"models": [model | {"capabilities": {"trained_for_tool_use": self.tools}}]}

    def check(self, body):
        self.is_loaded = True
        super().check(body)


class Mistral(Service):
    needs_key = True
    fields = COMMON | {"max_tokens", "random_seed", "parallel_tool_calls", "response_format"}

    def page(self, path, body):
        able = {"function_calling": self.tools}
        return {"data": [{"id": "m", "max_context_length": self.window, "capabilities": able}]}

    def check(self, body):
        known = {"role", "content", "tool_calls", "tool_call_id"}
        extra = (body.keys() - self.fields).union(*(one.keys() - known for one in body["messages"]))
        if extra:
            detail = [
                {"loc": ["body", key], "msg": "Extra inputs are not permitted"} for key in extra
            ]
            raise Refusal(422, {"object": "error", "message": {"detail": detail}})
        if "tool user" in " ".join(message["role"] for message in body["messages"]):
            self.refuse("Unexpected role 'user' after role 'tool'")
        if not all(one["content"] or one.get("tool_calls") for one in body["messages"]):
            self.refuse("Assistant message must have either content or tool_calls, but not none.")
        super().check(body)


class Gemini(Service):
    """It signs the first call of a reply, and numbers none."""

    base, needs_key = "/v1beta/openai", True
    fields = COMMON | {"max_tokens", "stream_options", "response_format", "reasoning_effort"}

    def refuse(self, message, status=400):
        raise Refusal(status, [{"error": {"code": status, "message": message}}])

    def check(self, body):
        for key in body.keys() - self.fields:
            self.refuse(f'Invalid JSON payload received. Unknown name "{key}": Cannot find field.')
        for message in body["messages"]:
            for call in message.get("tool_calls", ())[:1]:
                if call.get("extra_content") != {"google": {"thought_signature": call["id"]}}:
                    self.refuse(
                        "Function call is missing a thought_signature in functionCall parts."
                    )
        super().check(body)

    def deltas(self, line):
        for delta in super().deltas(line):
            for call in delta.get("tool_calls", ()):
                if call.pop("index") == 0 and "id" in call:
                    call["extra_content"] = {"google": {"thought_signature": call["id"]}}
            yield delta


class OpenRouter(Service):
    base, needs_key = "/api/v1", True
    thought = {"type": "reasoning.text", "index": 0, "text": "Hm, well.", "signature": "signed"}

    def page(self, path, body):
        takes = ["tools"] * self.tools
        return {"data": [{"id": "m", "context_length": self.window, "supported_parameters": takes}]}

    def check(self, body):
        for message in body["messages"]:
            if "tool_calls" in message and message.get("reasoning_details") != [self.thought]:
                self.refuse("Invalid `signature` in `thinking` block")
        super().check(body)

    def deltas(self, line):
        for part in ({"text": "Hm, "}, {"text": "well."}, {"signature": "signed"}):
            yield {"reasoning_details": [{"type": "reasoning.text", "index": 0, **part}]}
        yield from super().deltas(line)

    def framed(self, event):
        return f": OPENROUTER PROCESSING\n\n{super().framed(event)}"


class OpenAI(Service):
    """A reasoning model, which speaks only Responses."""

    route, needs_key, always_encrypts = "/responses", True, True

    def check(self, body):
        for key in body.keys() & {"temperature", "top_p", "max_tokens", "reasoning_effort", "seed"}:
            self.refuse(f"Unsupported parameter: '{key}' is not supported with this model.")
        held = body.get("text", {}).get("format", {}).get("schema")
        schemas = [tool["parameters"] for tool in body.get("tools", ())] + [held] * bool(held)
        if not all(map(is_strict, schemas)):
            self.refuse("Invalid schema: 'additionalProperties' is required to be false.")
        kinds = " ".join(item.get("type", "message") for item in body["input"])
        if "function_call " in kinds and "reasoning function_call " not in kinds:
            self.refuse("Item of type 'function_call' was provided without its 'reasoning' item.")

    def events(self, body, line):
        thought = {"type": "reasoning", "id": "r", "summary": []}
        if self.always_encrypts or "reasoning.encrypted_content" in body.get("include", ()):
            thought["encrypted_content"] = "opaque"
        if isinstance(line, str):
            yield from ({"type": "response.output_text.delta", "delta": x} for x in pieces(line))
            said = [{"type": "output_text", "text": line}]
            items = [{"type": "message", "role": "assistant", "content": said}]
        else:
            items = [
                {"type": "function_call", "call_id": self.call_id(place), "name": name}
                | {"arguments": json.dumps(arguments)}
                for place, (name, arguments) in enumerate(line)
            ]
            for item in items:
                yield {"type": "response.function_call_arguments.delta", "delta": item["arguments"]}
        usage = {"input_tokens": 9, "output_tokens": 5}
        response = {"output": [thought, *items], "usage": usage, "error": None}
        yield {"type": "response.completed", "response": response}

    def framed(self, event):
        return f"event: {event['type']}\n{super().framed(event)}"


class Azure(OpenAI):
    base, always_encrypts = "/openai/v1", False


class Anthropic(OpenAI):
    base, route = "", "/v1/messages"
    fields = COMMON | {"system", "max_tokens", "cache_control", "output_config"}
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "signed"}

    def check(self, body):
        for key in body.keys() - self.fields:
            self.refuse(f"{key}: Extra inputs are not permitted")
        for message in body["messages"]:
            for block in message["content"]:
                if block["type"] == "tool_use" and not isinstance(block["input"], dict):
                    self.refuse("tool_use.input: Input should be a valid dictionary")
                if block["type"] == "thinking" and block != self.thought:
                    self.refuse("Invalid `signature` in `thinking` block")

    def events(self, body, line):
        blocks = [({"type": "thinking"}, [{"thinking": "Hm."}, {"signature": "signed"}])]
        if line and isinstance(line, str) and body.get("tool_choice", {}).get("type") == "any":
            line = [(body["tools"][0]["name"], json.loads(line))]
        if isinstance(line, str):
            blocks.append(({"type": "text", "text": ""}, [{"text": x} for x in pieces(line)]))
        for place, (name, arguments) in enumerate([] if isinstance(line, str) else line):
            use = {"type": "tool_use", "id": self.call_id(place), "name": name, "input": {}}
            blocks.append((use, [{"partial_json": x} for x in pieces(json.dumps(arguments))]))
        yield {"type": "message_start", "message": {"content": [], "usage": {"input_tokens": 9}}}
        for index, (block, deltas) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield from ({"type": "content_block_delta", "index": index, "delta": x} for x in deltas)
        usage = {"input_tokens": None, "output_tokens": 5}
        yield {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage}


class Ollama(Service):
    """`window` is what the model was trained for. The mock refuses what Ollama would drop."""

    base, route, kind = "", "/api/chat", "application/x-ndjson"

    def refuse(self, message, status=400):
        raise Refusal(status, {"error": message})

    def page(self, path, body):
        facts = {"general.architecture": "q", "q.context_length": self.window}
        shown = {"model_info": facts, "capabilities": ["completion", *["tools"] * self.tools]}
        return {"/api/show": shown, "/api/ps": {"models": []}}[path]

    def check(self, body):
        for key in body.keys() & {"temperature", "seed", "max_tokens", "reasoning_effort"}:
            self.refuse(f"{key} has no effect outside options")
        if body.get("tools") and not self.tools:
            self.refuse("registry.ollama.ai/library/m:latest does not support tools")
        for message in body["messages"]:
            for call in message.get("tool_calls", ()):
                if not isinstance(call["function"]["arguments"], dict):
                    self.refuse("cannot unmarshal string into Go struct field arguments")
        window = min(body["options"].get("num_ctx", 4096), self.window)
        if counted(body["messages"], body.get("tools")) + body["options"]["num_predict"] > window:
            self.refuse("the input length exceeds the context length")

    def events(self, body, line):
        if isinstance(line, str):
            yield from ({"message": {"content": piece}, "done": False} for piece in pieces(line))
        for place, (name, arguments) in enumerate([] if isinstance(line, str) else line):
            call = {"id": self.call_id(place), "function": {"name": name, "arguments": arguments}}
            yield {"message": {"content": "", "tool_calls": [call]}, "done": False}
        yield {"message": {"content": ""}, "done": True, "prompt_eval_count": 9, "eval_count": 5}

    def framed(self, event):
        return f"{json.dumps(event)}\n"


SERVICES = {
    "ollama": Ollama, "vllm": Vllm, "lmstudio": LmStudio, "llamacpp": LlamaCpp, "openai": OpenAI,
    "azure": Azure, "anthropic": Anthropic, "gemini": Gemini, "mistral": Mistral,
    "openrouter": OpenRouter,
}  # fmt: skip


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        service, path = self.server.service, urlsplit(self.path).path
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        service.asked.append((path, dict(self.headers)))
        try:
            if service.needs_key and KEY not in str(self.headers):
                service.refuse("Incorrect API key provided", 401)
            if path != service.base + service.route:
                return self.send(200, "application/json", [json.dumps(service.page(path, body))])
            service.check(body)
        except Refusal as refusal:
            service.refused += [refusal.args[1]] * (path == service.base + service.route)
            return self.send(refusal.args[0], "application/json", [json.dumps(refusal.args[1])])
        if body.get("max_tokens") == 1:  # Only asked whether it takes tools.
            return self.send(200, "application/json", ["{}"])
        assert body["stream"]
        service.served.append(body)
        events = list(service.events(body, service.lines.pop(0)))
        events = events[: len(events) // 2] if service.stops_short else events
        self.send(200, service.kind, map(service.framed, events), service.pause)

    do_POST = do_GET

    def send(self, status, kind, texts, pause=0):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        with suppress(OSError):
            for text in texts:
                self.wfile.write(text.encode())
                time.sleep(pause)

    def log_message(self, *_):
        pass


@contextmanager
def service(provider, *lines, **options):
    """Yield a provider's mock. Its `settings` name its model `m`, and point to the mock."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        mock = server.service = SERVICES[provider](*lines, **options)
        url = f"http://127.0.0.1:{server.server_port}"
        mock.settings = {"model": f"{provider}:m", "model_endpoint": url, "num_retries": 0}
        if mock.needs_key:
            mock.settings["model_api_key"] = KEY
        if provider == "openai":  # as at its own address
            mock.settings |= {"model_provider": "openai/responses", "model_endpoint": f"{url}/v1"}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield mock
        finally:
            server.shutdown()
