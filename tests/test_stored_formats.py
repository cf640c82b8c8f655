"""What each release wrote must open for ever. Never edit a sample to make these pass.

`make samples` writes those that are missing. Caches need none, since they are rebuilt.
"""

import json
import re
import shutil
from importlib import import_module
from pathlib import Path

import httpx2
import pytest
from servers import mock_server, served
from typer.testing import CliRunner

import kgagents as kga
from kgagents.cli.main import app
from kgagents.grisp.lessons import Lessons
from kgagents.planner.rank.weights import scorer_for, shipped_model

STORED = Path(__file__).with_name("stored")
CACHES = {"reply"}
GRAPH, QUESTION = "shards/bodies.ttl", "Which moons orbit Mars?"
ID = "https://example.org/space/id/"
MOONS = {(f"{ID}Phobos",), (f"{ID}Deimos",)}


@pytest.fixture(autouse=True, params=sorted(path.name for path in STORED.iterdir()))
def release(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED / request.param, tmp_path / "samples"))
    return request.param


def command(*arguments):
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_every_format_has_a_sample():
    """A format is named where it is written, by `stamped`, whose version may be a constant."""
    written = set()
    package = Path(kga.__file__).parent
    for module in package.glob("*/**/*.py"):
        code = module.read_text("utf-8")
        for name, version in re.findall(r"(?<!def )\bstamped\(\s*([^,]+),\s*(\w+)", code):
            if not version.isdigit():
                owner = import_module(
                    ".".join(module.relative_to(package.parent).with_suffix("").parts)
                )
                version = str(getattr(owner, version))
            written.add((name.strip('"'), version))
    stamp = re.compile(r'format"?: "?kgagents\.([\w-]+)"?,?\s+"?version"?: (\d+)')
    texts = (path.read_text("utf-8", "replace") for path in STORED.rglob("*") if path.is_file())
    sampled = {found for text in texts for found in stamp.findall(text)}
    assert ("trace", "1") in written
    assert {one for one in written - sampled if one[0] not in CACHES} == set()


def test_a_trace_and_an_answer():
    trace = kga.Trace.load("answers/trace.json")
    assert (trace.steps[0].text, trace.steps[-1].kind) == (QUESTION, "output")
    assert trace.seconds > 0 and trace.model_calls == 0
    assert command("show", "answers/answer.json") == command("show", "answers/trace.json")


def test_files_of_outputs():
    printed = command("show", "answers/answers.jsonl")
    assert "# moons" in printed and "# music" in printed and "space:orbits id:Mars" in printed
    assert "1 of 2 have an entity" in command("show", "answers/links.jsonl")


def test_generated_questions():
    results = kga.benchmark(GRAPH, "answers/generated.jsonl", out="again")
    assert len(results) == 3 and all(record.gold.size for record in results.records.values())


def test_runs_with_their_verdicts(release):
    planner, scripted = kga.load_results("runs/planner"), kga.load_results("runs/scripted")
    assert planner.counts == {"correct": 1, "no answer": 1}
    assert (planner.system, planner.versions["kgagents"]) == ("planner", release)
    right, loose = planner.records["moons"], scripted.records["moons"]
    assert set(right.predicted.rows) == set(right.gold.rows) == MOONS
    assert right.predicted.labels[f"{ID}Phobos"] == "Phobos"
    assert (loose.status, loose.cause, loose.trace.model_calls) == ("partial", "missing entity", 1)
    assert kga.compare(planner, scripted).loc["accuracy", "difference"] == -0.5
    assert kga.rescore(scripted, GRAPH, out="again").records["moons"].scores == loose.scores

    tally = kga.blind([planner, scripted], out="runs/verdicts.jsonl", judge="ScriptedModel").tally
    assert tally[["wins", "ties", "n"]].values.tolist() == [[0, 1, 2], [0, 1, 2]]
    kga.Report(planner, scripted, verdicts="runs/verdicts.jsonl").save("report.html")
    assert "Verdicts" in Path("report.html").read_text("utf-8")

    again = kga.load_results("rescored/scripted")
    extra = again.records["moons"].predicted.unmatched
    assert extra.size == loose.predicted.size - 2 and not MOONS & set(extra.rows)
    tally = kga.blind([planner, again], out="rescored/verdicts.jsonl", judge="ScriptedModel").tally
    assert list(tally.ties) == [2, 2]


def test_a_search():
    search = kga.load_search("runs/search")
    assert (search.metric, sorted(search.table.entities)) == ("f1", ["fuzzy", "keyword"])
    assert [run.counts for run in search.runs.values()] == [{"correct": 1}] * 2


def test_a_catalogue_and_runs_on_it():
    with kga.federate("shards/catalogue.yaml") as federation:
        members = federation.members.set_index("name")
    assert list(members.index) == ["agencies", "bodies"] and members.error.isna().all()
    assert members.description["bodies"] == "Planets and their moons"
    for source in ("federated/run", "federated/envelope.json"):
        [record] = kga.load_results(source).records.values()
        assert (record.question, record.scores["f1"]) == (QUESTION, 1)
        assert record.scores["discovery_accuracy"] == 1 and "SERVICE" in record.predicted.sparql


def test_taught_examples():
    with kga.open(GRAPH, examples_file="taught/examples.json") as graph:
        answer = kga.ask(graph, "Who keeps the red one company?")
    assert (set(answer.rows), answer.confidence) == (MOONS, 1)


def test_an_adapted_planner():
    with kga.open(GRAPH, examples_file="adapted/examples.json") as graph:
        assert scorer_for(graph._opened) != shipped_model().scorer
        assert set(kga.ask(graph, QUESTION).rows) == MOONS


def test_a_prepared_folder_with_notes_and_examples():
    # The graph has no such name, so a hit shows that the index came from the folder's data.
    data = Path("prepared/entities/data.jsonl")
    data.write_text(data.read_text("utf-8").replace('"Phobos"', '"Stickney"'), "utf-8")
    reply = json.dumps({"choices": [{"message": {"content": "Nothing."}}]})
    with (
        kga.open("prepared") as graph,
        mock_server(lambda _: (200, {"Content-Type": "application/json"}, reply)) as model,
    ):
        assert graph.search("Stickney", index="entities").iri[0] == f"{ID}Phobos"
        assert graph.search("moon", index="classes").label[0] == "moon"
        assert graph.search("radius", index="properties").label[0] == "radius"
        assert graph.search("Titan", index="literals").label[0] == "Titan"
        settings = {"notes_file": "prepared/notes.json", "force_examples": "prepared"}
        kga.ask(graph, "Moons?", model="any", model_endpoint=f"http://{model.host}/v1", **settings)
    told = model.requests[0].body
    assert "Answer with IRIs." in told and "A radius is in kilometres." in told and QUESTION in told


@pytest.mark.parametrize("folder", ["mapped", "remapped"])
def test_a_mapping_run(folder):
    with kga.open(folder) as graph:
        found = graph.query("SELECT ?name { [] rdfs:label 'NASA'; space:country/rdfs:label ?name }")
    assert list(found.name) == ["United States"]
    tables = sorted(Path(folder, "tables").iterdir())
    again = kga.map_tables(tables, mapping=folder, out="again").folder
    stored, made = (Path(run, "knowledge_graph.nt").read_bytes() for run in (folder, again))
    assert sorted(made.splitlines()) == sorted(stored.splitlines())
    assert "Questions: passed" in command("show", folder)


def test_a_shared_link_and_the_log_of_outputs():
    [shared] = Path("served/shares").iterdir()
    with served(Path.cwd(), {"share": "served/shares"}) as (url, _):
        state = httpx2.get(f"{url}/load/{shared.stem}").json()
    assert (state["task"], state["selectedKgs"]) == ("sparql-qa", ["bodies"])
    assert set(map(tuple, state["lastOutput"]["output"]["rows"])) == MOONS
    assert QUESTION in command("show", "served/outputs.jsonl")


def test_a_trained_model():
    """The sample has no weights, so it opens as far as naming the checkpoint that it needs."""
    with kga.open(GRAPH) as graph, pytest.raises(kga.ConfigError, match="step-000001 is missing"):
        kga.ask(graph, QUESTION, model="grisp:trained")
    # Only a resumed training reads these, and that needs the weights.
    lessons = Lessons.load(Path("trained/examples.jsonl"))
    assert {one.task for one in lessons.training} == {"skeleton", "choice"} and lessons.validation
