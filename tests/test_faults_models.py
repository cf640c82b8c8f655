"""Whole runs of the agent through each SDK, against a mock server whose model misbehaves."""

import copy
import json
import pkgutil
from contextlib import contextmanager
from importlib import import_module

import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.lib._pydantic import _ensure_strict_json_schema
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from servers import mock_server

import kgagents as kga
from kgagents.agent.tasks.cea import annotate_table
from kgagents.agent.work.starter_questions import generate
from kgagents.core.settings import Config
from kgagents.knowledge.graph import opened_of
from kgagents.knowledge.proposer import Setting
from kgagents.linking.inputs import Table
from kgagents.llm.scripted import ScriptedModel, calling
from kgagents.llm.tools import Arguments, Tool

QUERY = "SELECT ?s { ?s <urn:visits> <urn:saturn> }"
ANSWER = ("answer", json.dumps({"kg": "probes", "sparql": QUERY, "answer": "Cassini"}))
PARAMETERS = {
    "openai/completions": CompletionCreateParamsNonStreaming,
    "openai/responses": ResponseCreateParamsNonStreaming,
    "anthropic": MessageCreateParamsNonStreaming,
}
every_api = pytest.mark.parametrize("api", PARAMETERS)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    path = tmp_path_factory.mktemp("graph") / "probes.nt"
    notes = "".join(f'<urn:cassini> <urn:note> "{f"{n} " * 60}" .\n' for n in range(10))
    path.write_text(f"<urn:cassini> <urn:visits> <urn:saturn> .\n{notes}")
    return kga.open(path, entities="keyword", properties=None, classes=None, literals=None)


def look(number):
    return "execute", json.dumps(
        {"kg": "probes", "sparql": f"SELECT ?v{number} {{ ?s ?p ?v{number} }}"}
    )


def completion(number, calls, text, ending):
    made = [
        {
            "id": f"call_{number}_{n}",
            "type": "function",
            "function": {"name": name, "arguments": given},
        }
        for n, (name, given) in enumerate(calls)
    ]
    reason = {"cut": "length", "refused": "content_filter"}.get(ending, "stop")
    message = {"content": text, "tool_calls": made, "reasoning_content": f"thought {number}"}
    return {"choices": [{"message": message, "finish_reason": reason}]}


def response(number, calls, text, ending):
    thought = {
        "type": "reasoning",
        "id": "r",
        "summary": [],
        "encrypted_content": f"thought {number}",
    }
    said = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
    }
    made = [
        {"type": "function_call", "call_id": f"call_{number}_{n}", "name": name, "arguments": given}
        for n, (name, given) in enumerate(calls)
    ]
    reason = {"cut": "max_output_tokens", "refused": "content_filter"}.get(ending)
    status = {"status": "incomplete", "incomplete_details": {"reason": reason}} if reason else {}
    return {"output": [thought, *[said] * bool(text), *made], **status}


def message(number, calls, text, ending):
    made = [
        {"type": "tool_use", "id": f"call_{number}_{n}", "name": name}
        | {"input": json.loads(given) if given.endswith("}") else given}
        for n, (name, given) in enumerate(calls)
    ]
    thought = {"type": "thinking", "thinking": "", "signature": f"thought {number}"}
    reason = {"cut": "max_tokens", "refused": "refusal"}.get(ending, "end_turn")
    return {"content": [thought, {"type": "text", "text": text}, *made], "stop_reason": reason}


def says(*calls, text="", ending=None):
    return calls, text, ending


@contextmanager
def model(api, *lines, window=10**9):
    """Yield the settings of a model that plays `lines`, and the requests that it answered."""
    write, answered = dict(zip(PARAMETERS, (completion, response, message), strict=True))[api], []

    def serve(request):
        status, body = 400, {"error": {"message": "prompt is too long"}}
        if len(request.body) <= window:
            status, body = 200, write(len(answered), *lines[len(answered)])
            answered.append(json.loads(request.body))
        return status, {"Content-Type": "application/json"}, json.dumps(body)

    with mock_server(serve) as server:
        place = {"model_provider": api, "model_endpoint": f"http://{server.host}/v1"}
        yield {"model": "m", "brief": False, "know_before_answer": False, **place}, answered


@every_api
def test_reasoning_and_parallel_results_go_back_in_fields_that_the_sdk_knows(graph, api):
    with model(api, says(look(1), look(2)), says(look(3)), says(ANSWER)) as (settings, requests):
        assert kga.ask(graph, "Who visits?", **settings).rows == [("urn:cassini",)]
    last = json.dumps(requests[-1])
    assert "thought 0" in last and "thought 1" in last
    assert [last.count(f"call_0_{n}") for n in (0, 1)] == [2, 2]
    assert requests[-1].keys() <= PARAMETERS[api].__annotations__.keys()


@every_api
@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        (says(("execute", '{"sparql": "SEL')), "not a valid JSON object"),
        (says(("drop_graph", "{}")), "There is no tool 'drop_graph'"),
        (says(), "Your reply was empty"),
        (says(("cancel", '{"explanation": "No"}'), ending="cut"), "cut off at the token limit"),
        (says(look(1), text="half an emoji \ud83d"), "half an emoji ?"),
    ],
)
def test_a_run_recovers_from_a_models_mistake(graph, api, mistake, told):
    with model(api, mistake, says(ANSWER)) as (settings, requests):
        answer = kga.ask(graph, "Who visits?", **settings)
    assert answer.rows == [("urn:cassini",)] and told in json.dumps(requests[1])


@every_api
def test_a_refusal_runs_nothing_and_the_conversation_goes_on(graph, api):
    with model(api, says(ANSWER, ending="refused"), says(ANSWER)) as (settings, requests):
        answer = kga.ask(graph, "Who visits?", **settings)
        assert answer.sparql is None and "refused" in answer.text
        assert answer.follow_up("Please?").rows == [("urn:cassini",)]
    assert "call_0_0" not in json.dumps(requests[1])


@pytest.mark.parametrize("api", ["openai/completions", "openai/responses"])
def test_a_call_without_a_name_is_no_reply(graph, api):
    with model(api, says((None, "{}"))) as (settings, _):
        with pytest.raises(kga.ModelError, match="not a reply"):
            kga.ask(graph, "Who visits?", **settings)


@every_api
def test_an_overflowing_run_is_shortened_and_finishes(graph, api):
    lines = [*(says(look(n)) for n in range(8)), says(ANSWER)]
    with model(api, *lines, window=11_000) as (settings, requests):
        answer = kga.ask(graph, "Who visits?", fn_set="base", **settings)
    assert answer.rows == [("urn:cassini",)]
    assert "Shortened the conversation" in [step.title for step in answer.trace]
    if api == "anthropic":  # A thinking block is valid only after the messages that it answered.
        for request in requests:
            for place, turn in enumerate(request["messages"]):
                if signature := turn["content"][0].get("signature"):
                    assert request["messages"][:place] == requests[int(signature[-1])]["messages"]


def test_every_tool_has_a_schema_that_the_sdk_takes_as_strict():
    def kinds(base):
        return [one for kind in base.__subclasses__() for one in (kind, *kinds(kind))]

    for module in pkgutil.walk_packages(kga.__path__, "kgagents."):
        if module.name.split(".")[1] in ("agent", "api", "bench"):
            import_module(module.name)
    specs = [Tool("tool", kind, print).spec for kind in kinds(Arguments) if kind.__doc__]
    assert len(specs) > 30
    for spec in specs:
        schema = copy.deepcopy(spec.parameters)
        assert _ensure_strict_json_schema(schema, path=(), root=schema) == spec.parameters


def test_work_outlives_a_model_that_goes_down(graph, caplog):
    def failing_after(*lines):
        scripted = ScriptedModel(*lines, calling("stop"), kga.ModelError("Down."))
        return Setting([opened_of(graph)], Config(), scripted, kga.Trace())

    written = calling("add_question", kg="probes", question="Who visits?", sparql=QUERY)
    assert [one.question for one in generate(failing_after(written), 20)] == ["Who visits?"]
    assert "Down. The questions so far are kept." in caplog.text

    search = calling("search_entity", kg="probes", query="cassini")
    link = calling("annotate", kg="probes", row=0, column=0, entity="<urn:cassini>")
    table = Table(header=["name"], data=[[f"Unknown {n}"] for n in range(30)])
    found = annotate_table(failing_after(search, link), table)
    assert found.choices[0, 0].entity == "urn:cassini" and "seen 25 of 30" in found.error
