"""Each provider by its name, against a mock that is as strict as the service."""

import json

import pytest
from services import KEY, SERVICES, service

import kgagents as kga
from kgagents.api.doctor import model_checks
from kgagents.core.config import load_config
from kgagents.core.errors import ModelError
from kgagents.core.settings import Config
from kgagents.core.trace import Step, Trace, Usage
from kgagents.core.watching import reading_along
from kgagents.llm.chat import ContextOverflow, Message, abilities_of, reply_as
from kgagents.llm.conversation import Conversation
from kgagents.llm.loop import Goal, pursue
from kgagents.llm.providers import connect
from kgagents.llm.targets import PROVIDERS, resolve
from kgagents.llm.tools import Arguments, Outcome, Tool

every_provider = pytest.mark.parametrize("provider", PROVIDERS)
TELLING = ["ollama", "vllm", "lmstudio", "llamacpp", "mistral", "openrouter"]
QUESTION = "Which moon of Saturn has lakes?"
HELLO = [Message("user", "Hello")]


class Word(Arguments):
    """Take a word."""

    word: str


LOOK = Tool("look", Word, lambda given: Outcome(f"The {given.word} is far away. " * 150))
GOAL = Goal([LOOK, Tool("name", Word, lambda given: Outcome("Ok", output=given.word), stops=True)])


def look(*words):
    return [("look", {"word": word}) for word in words]


def name(word):
    return [("name", {"word": word})]


def conversation(mock, brief="", rules="Be brief.", **settings):
    config = Config(**mock.settings | settings)
    turns = [Message("system", rules), Message("user", f"{brief}\nQuestion: {QUESTION}")]
    return Conversation(connect(config), config, Trace([Step("input", "", QUESTION)]), turns)


@every_provider
def test_a_run_with_parallel_calls_an_empty_reply_and_a_follow_up(provider):
    with service(provider, look("Io", "Rhea"), "", name("Titan"), name("Mimas")) as mock:
        effort = {} if provider == "mistral" else {"reasoning_effort": "low"}
        talk, heard = conversation(mock, seed=1, model_kwargs=effort), []
        with reading_along(heard.append, interval=0):
            assert pursue(GOAL, talk).output == "Titan"
        talk.turns.append(Message("user", "Another?"))
        assert pursue(GOAL, talk).output == "Mimas"
    assert mock.refused == [] and talk.trace.usage == Usage(4 * 9, 4 * 5)
    assert "The Rhea is far" in json.dumps(mock.served[-1])
    assert provider == "ollama" or heard[-1]["latest"].endswith('{"word": "Titan"}')


@pytest.mark.parametrize("provider", TELLING)
def test_no_request_exceeds_the_window_or_loses_the_question(provider):
    lines = [look(f"moon {letter}") for letter in "abcdefgh"]
    with service(provider, *lines, name("Titan"), window=4096) as mock:
        talk = conversation(mock, brief="A class with some properties.\n" * 900)
        assert pursue(GOAL, talk).output == "Titan"
    assert mock.refused == [] and all(QUESTION in json.dumps(one) for one in mock.served)
    assert "Shortened the conversation" in [step.title for step in talk.trace]
    pages = [path for path, _ in mock.asked if path != mock.base + mock.route]
    assert pages and len(pages) == len(set(pages))


@pytest.mark.parametrize(("provider", "window"), [("vllm", 4096), ("ollama", 40_960)])
def test_the_agent_fits_a_server_as_it_comes(provider, window):
    question = "Which agency waited longest between launches?"
    with service(provider, "I cannot tell.", window=window) as mock:
        kga.ask(kga.demo(), question, model_mode="tools", **mock.settings)
    assert mock.refused == [] and question in json.dumps(mock.served[0])


@pytest.mark.parametrize("provider", TELLING)
def test_a_request_that_cannot_fit_is_not_sent(provider):
    with service(provider, window=2048) as mock:
        talk = conversation(mock, rules="A rule. " * 2000)
        with pytest.raises(ContextOverflow, match="window of 2,048, so it was not sent"):
            pursue(GOAL, talk)
        with pytest.raises(ContextOverflow, match="not sent"):
            talk.model.reply(talk.turns)
    assert mock.served == mock.refused == []


@pytest.mark.parametrize("provider", TELLING)
def test_the_server_tells_of_tools_and_the_settings_may_narrow_the_window(provider):
    with service(provider, window=8192, tools=False) as mock:
        for wanted, window in [(3000, 3000), (50_000, 8192)]:
            told = abilities_of(connect(Config(**mock.settings, context_tokens=wanted)))
            assert (told.window, told.calls_tools) == (window, False)


def test_ollama_is_given_a_window_and_its_options():
    with service("ollama", "Hi", "Hi", window=131_072) as mock:
        connect(Config(**mock.settings, model_kwargs={"temperature": 0})).reply(HELLO)
        connect(Config(**mock.settings, context_tokens=120_000)).reply(HELLO)
    usual, wide = (request["options"] for request in mock.served)
    assert (usual["num_ctx"], usual["temperature"], wide["num_ctx"]) == (16_384, 0, 120_000)


@pytest.mark.parametrize("provider", ["vllm", "llamacpp"])
def test_a_server_is_recognised_without_its_name(provider):
    with service(provider, window=4096) as mock:
        config = Config(model="m", model_endpoint=f"{mock.settings['model_endpoint']}/v1")
        assert abilities_of(connect(config)).window == 4096


@every_provider
def test_a_reply_under_a_schema(provider):
    with service(provider, '{"word": "Titan"}') as mock:
        reply = reply_as(connect(Config(**mock.settings)), HELLO, LOOK.spec.parameters)
    assert json.loads(reply.text) == {"word": "Titan"} and not reply.calls
    assert json.dumps(LOOK.spec.parameters) in json.dumps(mock.served[0])


def test_a_field_that_a_model_refuses_is_left_out_and_said(caplog):
    with service("azure", "Hi", "Hi") as mock:
        model = connect(Config(**mock.settings, model_kwargs={"temperature": 0.2}))
        assert model.reply(HELLO).text == model.reply(HELLO).text == "Hi"
    assert len(mock.refused) == 1 and "does not take temperature" in caplog.text


def test_a_model_of_mistral_is_recognised_behind_another_name():
    with service("mistral", name("Titan"), name("Mimas")) as mock:
        talk = conversation(mock, model="llamacpp:m")
        assert pursue(GOAL, talk).output == "Titan"
        talk.turns.append(Message("user", "Another?"))
        assert pursue(GOAL, talk).output == "Mimas"
    assert ["stream_options" in str(one) for one in mock.refused] == [True, False]


def test_the_timeout_is_on_silence_and_not_on_the_whole_reply():
    with service("vllm", "A moon " * 25, pause=0.05) as mock:
        model = connect(Config(**mock.settings | {"num_retries": 2}, model_timeout=1))
        assert model.reply(HELLO).text == "A moon " * 25
    assert len(mock.served) == 1
    with service("vllm", "A moon", pause=5) as mock:
        with pytest.raises(ModelError, match="paused for over 0.3 seconds"):
            connect(Config(**mock.settings, model_timeout=0.3)).reply(HELLO)


@pytest.mark.parametrize("provider", ["ollama", "vllm", "azure", "anthropic"])
def test_half_a_reply_is_asked_again_and_never_used(provider):
    with service(provider, *["A moon of Saturn, with lakes."] * 2) as mock:
        mock.stops_short = True
        with pytest.raises(ModelError, match="broke off"):
            connect(Config(**mock.settings | {"num_retries": 1})).reply(HELLO)
    assert len(mock.served) == 2


@pytest.mark.parametrize("provider", sorted(PROVIDERS.keys() - {"openai"}))
def test_the_openai_key_goes_to_no_other_provider(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-only-for-openai")
    with service(provider, "Hi") as mock:
        assert connect(Config(**mock.settings)).reply(HELLO).text == "Hi"
    assert "sk-only" not in str(mock.asked)


def test_each_name_leads_to_its_address_and_key(monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "https://mine.openai.azure.com/")
    for variable in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(variable, raising=False)
    for provider, (variable, address) in {
        "openai": ("OPENAI_API_KEY", "https://api.openai.com"),
        "azure": ("AZURE_OPENAI_API_KEY", "https://mine.openai.azure.com"),
        "anthropic": ("ANTHROPIC_API_KEY", "https://api.anthropic.com"),
        "gemini": ("GEMINI_API_KEY", "https://generativelanguage.googleapis.com"),
        "mistral": ("MISTRAL_API_KEY", "https://api.mistral.ai"),
        "openrouter": ("OPENROUTER_API_KEY", "https://openrouter.ai"),
        "ollama": ("", "http://localhost:11434"),
        "lmstudio": ("", "http://localhost:1234"),
        "llamacpp": ("", "http://localhost:8080"),
        "vllm": ("", "http://localhost:8000"),
    }.items():
        if variable:
            monkeypatch.setenv(variable, variable)
        target, mock = resolve(Config(model=f"{provider}:m")), SERVICES[provider]
        assert (target.key, target.url) == (variable, address + mock.base)
        assert (target.api == "openai/responses") == (mock.route == "/responses")


def test_a_config_of_grasp_reaches_the_provider_that_it_names(tmp_path):
    with service("anthropic", "Hi") as mock:
        theirs = {
            "model": "anthropic/m",
            "api": None,
            "temperature": 1.0,
            "reasoning_effort": "low",
        }
        (tmp_path / "run.yaml").write_text(json.dumps(mock.settings | theirs))
        assert connect(load_config(tmp_path / "run.yaml")).reply(HELLO).text == "Hi"
    [request] = mock.served
    assert (request["model"], request["output_config"]) == ("m", {"effort": "low"})


def report(mock, **settings):
    checks = model_checks(Config(**mock.settings | settings))
    return {check.subject: f"{check.status}: {check.text}" for check in checks}


@every_provider
def test_the_doctor_finds_a_sound_provider_sound(provider):
    with service(provider, '{"name": "Rhea"}', [("look_up", {"name": "Titan"})], "A moon.") as mock:
        found = report(mock)
    assert all(found[subject].startswith("ok") for subject in ("Model", "JSON", "Tools"))
    assert found["Window"].startswith("ok" if provider in TELLING else "note")


def test_the_doctor_says_what_to_change():
    with service("vllm", '{"name": "Rhea"}', window=4096, tools=False) as mock:
        found = report(mock)
    assert "4,096" in found["Window"] and "--max-model-len" in found["Window"]
    assert "--enable-auto-tool-choice" in found["Tools"]
    with service("gemini") as mock:
        [said] = report(mock, model_api_key="wrong").values()
    assert said.startswith("failed") and "refused the key" in said and KEY not in said
