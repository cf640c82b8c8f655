"""GRISP without torch: a scripted model writes the skeletons, and a stand-in is trained."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

import kgagents as kga
from kgagents.cli.main import app
from kgagents.core.trace import Usage
from kgagents.explorer.session import Session
from kgagents.explorer.sources import source_of
from kgagents.grisp import filling, folders, training
from kgagents.grisp.asking import ask_grisp
from kgagents.knowledge.graph import opened_of
from kgagents.server.app import build_app
from kgagents.server.listening import _prepared

TOWNS = """
@prefix : <https://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:big a :Town ; rdfs:label "Springfield" ; :river :elbe ; :mayor :ann ; :twin :lodz ; :size 9 .
:small a :Town ; rdfs:label "Springfield" ; :mayor :bob ; :size 2 .
:lodz a :Town ; rdfs:label "Łódź" ; :river :ner ; :motto 'Say "no" } now'@en .
:ann a :Person ; :party :greens . :bob a :Person ; :age 50 .
"""
RIVER = "select A begin [ Łódź] [ river] A end"
ASKED = "Which river runs through Łódź?"


class Scripted:
    """Writes the given skeletons, and of the options likes those that hold `likes`."""

    def __init__(self, *skeletons, likes="?"):
        self.skeletons, self.likes = skeletons, likes

    def write(self, prompt, count):
        return [(text, -n) for n, text in enumerate(self.skeletons, 1)], Usage(10, 20)

    def weigh(self, prompt, replies):
        return [0.0 if self.likes in reply else -9.0 for reply in replies], Usage(5, 1)


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grisp")
    (folder / "towns.ttl").write_text(TOWNS, encoding="utf-8")
    kinds = dict.fromkeys(["entities", "properties", "classes", "literals"], "fuzzy")
    listed = {"knowledge_graphs": [{"kg": "towns", "source": str(folder / "towns.ttl"), **kinds}]}
    (folder / "config.json").write_text(json.dumps(listed))
    with kga.open("towns", config=listed) as graph:
        graph.config_file = str(folder / "config.json")
        yield graph


def ask(graph, *skeletons, seconds=None, **liking):
    answer = ask_grisp(opened_of(graph), "Well?", Scripted(*skeletons, **liking), seconds=seconds)
    values = [value.rpartition("/")[2] for row in answer.rows for value in row]
    return SimpleNamespace(values=values, titles=[step.title for step in answer.trace], of=answer)


def test_a_dead_end_leads_back_to_a_namesake(towns):
    found = ask(towns, "select A begin [ Springfield] [ mayor] B . B [ age] A end")
    assert found.values == ["50"]
    assert found.titles.index("Dead end") < found.titles.index("Backtrack")
    assert found.titles.count("Run") == 1  # the graph ruled the first town out before any run


def test_an_empty_result_leads_back_too(towns):
    found = ask(towns, "select A begin [ Springfield] [ size] A filter ( A below 5 ) end")
    assert found.values == ["2"] and found.titles.count("Run") == 2


def test_what_is_filled_restricts_the_search(towns):
    found = ask(towns, "select B begin A [ mayor] [ bob] . A [ size] B end")
    [choice] = [step for step in found.of.trace if step.title == "Choose ‹bob›"]
    assert found.values == ["2"] and "(town)" not in str(choice.data).lower()
    found = ask(towns, "select A begin A [ twin] [ Springfield] end")
    assert "Choose ‹Springfield›" not in found.titles and found.of.sparql is None


def test_bad_and_fruitless_skeletons_give_way(towns):
    found = ask(towns, "select A begin", "drop all", "select A begin [ Łódź] [ age] A end", RIVER)
    assert found.values == ["ner"] and "Skeleton 2" in found.titles
    assert "no valid skeleton" in ask(towns, "select").of.text


def test_the_model_reranks_and_may_refuse(towns):
    about = "select B begin A [ ri] B . A [ size] 9 end"
    assert ask(towns, about).values == ["elbe"]
    assert ask(towns, about.replace("[ ri]", "[ river bank size]"), likes="river").values == [
        "elbe"
    ]
    assert ask(towns, about.replace("[ ri]", "[ river bank size]"), likes="size").values == ["9"]
    refused = ask(towns, about.replace("[ ri]", "[ river bank size]"), likes="none")
    assert refused.of.sparql is None and "No skeleton fits" in refused.of.text


def test_no_and_zero_and_nothing_can_be_right(towns):
    assert ask(towns, "ask begin [ Łódź] [ river] [ elbe] end").values == ["false"]
    assert ask(towns, "ask begin [ Łódź] [ river] [ ner] end").values == ["true"]
    both = "begin A [ river] [ ner] . A [ mayor] [ bob] end"
    assert ask(towns, f"select ( count ( A ) as B ) {both}").values == ["0"]
    empty = ask(towns, f"select A {both}")
    assert "Last resort" in empty.titles and empty.of.sparql and empty.of.findings
    assert empty.values == []


def test_a_text_is_found_and_stays_text(towns):
    found = ask(towns, "select A begin A [ motto] [ say no now] end")
    assert found.values == ["lodz"] and r'"Say \"no\" } now"@en' in found.of.sparql


def test_the_search_is_bounded(towns, monkeypatch):
    assert "max_time" in ask(towns, RIVER, seconds=1e-9).of.text
    monkeypatch.setattr(filling, "MAX_MOVES", 2)
    assert ask(towns, RIVER).of._failure == "limit"
    with pytest.raises(kga.InputError, match="up to 1,000"):
        ask_grisp(opened_of(towns), "x" * 1001, Scripted())


PAIRS = [(f"River {n} of Łódź?", "SELECT ?r { :lodz :river ?r }") for n in range(9)]


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    """Training and loading without torch. The loss is least at step 4."""
    seen = SimpleNamespace(batches=[], fail_at=None, loads=0)

    class Learner:
        hardware, model = "paper", SimpleNamespace(tokens=SimpleNamespace(encode=str.split))

        def __init__(self, source, resumed):
            self.step = int(Path(source, training.OPTIMIZER_FILE).read_text()) if resumed else 0

        def learn(self, texts, rate):
            self.step += 1
            seen.batches.append((self.step, texts, rate))
            return 1.0

        def assess(self, texts):
            return abs(self.step - 4) * len(texts), len(texts), [True] * len(texts)

        def save(self, folder, resumable):
            folder.mkdir()
            if self.step == seen.fail_at:
                raise KeyboardInterrupt
            (folder / "weights").write_text(str(self.step))
            if resumable:
                (folder / training.OPTIMIZER_FILE).write_text(str(self.step))

    def load(folder, max_tokens):
        seen.loads += 1
        assert (folder / "weights").read_text() == "4"
        return Scripted(RIVER)

    monkeypatch.setattr(training, "Learner", Learner)
    monkeypatch.setattr(folders, "Model", load)
    for module in ("grisp.model", "grisp.training", "api.training"):
        monkeypatch.setattr(f"kgagents.{module}.require_extra", bool)
    monkeypatch.chdir(tmp_path)
    return seen


def test_training_resumes_where_it_broke_off(towns, stand_in):
    options = {"steps": 16, "batch_size": 2}
    curve = kga.train_grisp(towns, PAIRS, out="whole", **options)
    unbroken, stand_in.batches, stand_in.fail_at = stand_in.batches, [], 10
    assert list(curve.index) == [*range(2, 17, 2)] and list(curve.index[curve.kept]) == [4]
    with pytest.raises(KeyboardInterrupt):
        kga.train_grisp(towns, PAIRS, out="model", **options)
    with pytest.raises(kga.ConfigError, match="at step 8 of 16"):
        kga.ask(towns, ASKED, model="grisp:model")
    with pytest.raises(kga.ConfigError, match="steps was 16 and is now 20; the pairs changed"):
        kga.train_grisp(towns, PAIRS[1:], out="model", **options | {"steps": 20})
    stand_in.batches, stand_in.fail_at = [], None
    for _ in range(2):
        assert len(kga.train_grisp(towns, PAIRS, out="model", **options)) == 8
    assert stand_in.batches == unbroken[8:]
    assert [path.as_posix() for path in Path().glob("model/*/*")] == ["model/step-000004/weights"]


def test_training_refuses_what_it_cannot_use(towns, stand_in):
    Path("notes.txt").touch()
    with pytest.raises(kga.InputError, match="holds other files"):
        kga.train_grisp(towns, PAIRS, out=".")
    with pytest.raises(kga.Error, match="steps"):
        kga.train_grisp(towns, PAIRS, out="model", steps=0)
    with training._taken(Path("model")), pytest.raises(kga.InputError, match="Another run"):
        kga.train_grisp(towns, PAIRS, out="model")


@pytest.mark.slow
def test_the_command_line_trains_on_generated_questions_and_asks(towns, stand_in, monkeypatch):
    monkeypatch.setattr("kgagents.grisp.lessons._GENERATED", 30)

    def run(*arguments):
        done = CliRunner().invoke(app, [*arguments, "--config", towns.config_file])
        assert done.exit_code == 0, done.exception
        return done.stdout

    assert "Kept step 4" in run("grisp", "train", "towns", "--out", "model", "--steps", "8")
    assert "select A begin [ Łódź] [ river] A end" in str(stand_in.batches)
    assert "ner" in run("ask", "towns", ASKED, "--model", "grisp:model")


@pytest.fixture
def model(towns, stand_in):
    kga.train_grisp(towns, PAIRS, out="model", steps=8)
    return "grisp:model"


def test_ask_and_what_it_cannot_do(towns, model):
    answer = kga.ask(towns, ASKED, model=model)
    assert answer.rows == [("https://example.org/ner",)] and answer.trace.model_calls == 3
    assert kga.ask(towns, ASKED, model=model, planner_threshold=0).trace.model_calls == 0
    with pytest.raises(kga.InputError, match="cannot be followed up"):
        answer.follow_up("And Springfield?")
    for other in (kga.explain, kga.link_text):
        with pytest.raises(kga.ConfigError, match="only turns a question"):
            other(towns, ASKED, model=model)
    members = kga.federate({"towns": opened_of(towns).options.source[0]})
    with pytest.raises(kga.ConfigError, match="on one graph"):
        kga.ask(members, ASKED, model=model)
    for name, problem in {"grisp:": "folder too", "grisp:typo": "holds no GRISP"}.items():
        with pytest.raises(kga.ConfigError, match=problem):
            kga.ask(towns, ASKED, model=name)


def test_bench_loads_once_and_tells_models_apart(towns, model, stand_in):
    distributed = pytest.importorskip("distributed")
    questions = [{"question": question, "sparql": sparql} for question, sparql in PAIRS[:4]]
    run = kga.benchmark(towns, questions, out="threads", model=model, concurrency=2)
    assert (run.system, run.counts) == (model, {"correct": 4}) and run.table.tokens.min() > 0
    with distributed.Client(processes=False, dashboard_address=None) as client:
        spread = kga.benchmark(towns, questions, out="dask", model=model, cluster=client)
    assert spread.counts == run.counts and stand_in.loads == 1
    Path("model").rename("old")
    kga.train_grisp(towns, PAIRS, out="model", steps=4)
    with pytest.raises(kga.ConfigError, match="model was"):
        kga.benchmark(towns, questions, out="threads", model=model)


def test_the_explorer_and_the_server(towns, model):
    told = []
    shown = Session(source_of(towns), "kg", [model], told.append).ask(ASKED, model, None, 1)
    shown = shown["readings"][0]
    assert ":river" in shown["sparql"] and not shown["canFollow"]
    assert "Choose ‹river›" in [message["step"]["title"] for message in told]

    graph = opened_of(towns)
    with pytest.raises(kga.ConfigError, match="holds no GRISP"):
        _prepared([graph], graph.config.model_copy(update={"model": "grisp:typo"}))
    served = build_app(_prepared([graph], graph.config.model_copy(update={"model": model})))
    with TestClient(served, base_url="http://127.0.0.1") as client:
        record = client.post("/run", json={"input": ASKED, "knowledge_graphs": ["towns"]}).json()
        more = {"input": "And Paris?", "knowledge_graphs": ["towns"], "past": record}
        assert "takes no follow-ups" in client.post("/run", json=more).text
    assert ":lodz :river" in record["output"]["sparql"] and "Write skeletons" in str(record)
