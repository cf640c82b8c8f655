"""Federations over real servers, with members that fail, and from a shell."""

import base64
import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from servers import free_port, mock_server, oxigraph_server, running

import kgagents as kga
from kgagents.core.files import demo_folder
from kgagents.federation.federation import parts_of
from kgagents.federation.queries.placement import Placer
from kgagents.graph.responses import engine_rows, results_json
from kgagents.graph.terms import Result
from kgagents.query.ir import bound_variables
from kgagents.query.parsing import parse_query

SHARDS = demo_folder() / "shards"
QUESTION = "Which missions visited a moon of Saturn?"
PROGRAM = Path(sys.executable).with_name("kgagents")


@pytest.fixture(scope="module")
def whole():
    return kga.demo()


@pytest.fixture(scope="module")
def expected(whole):
    sparql = "SELECT ?mission { ?mission space:target/space:orbits id:Saturn }"
    return set(whole.query(sparql).mission)


@pytest.fixture(scope="module")
def federation():
    with kga.federate() as opened:
        yield opened


def missions(answer):
    return {row[0] for row in answer.rows}


def serving(name):
    store = pyoxigraph.Store()
    store.load(path=SHARDS / f"{name}.ttl")

    def reply(request):
        outcome = store.query(request.fields["query"][0])
        if isinstance(outcome, pyoxigraph.QueryBoolean):
            return 200, {}, json.dumps(results_json(Result(boolean=bool(outcome))))
        variables, rows = engine_rows(outcome)
        return 200, {}, json.dumps(results_json(Result(variables, tuple(rows))))

    return mock_server(reply)


STAR = ["?m space:target ?b", "?m space:agency ?a", "?m space:rocket ?r", "?m space:mass ?mass"]
BEYOND = ["?b space:orbits ?c", "?b space:radius ?n", "?a space:country ?c", "?r space:height ?n"]
BEYOND += ["?b rdfs:label ?name", "?b space:orbits id:Jupiter", "?r space:country ?c"]
TESTS = ["FILTER(?n > 60)", "FILTER(?mass > ?n)", "FILTER(!BOUND(?c))", "VALUES ?a { id:ESA }"]
FRAMES = ["{} .", "{} .", "OPTIONAL {{ {} }}", "MINUS {{ {} }}", "FILTER NOT EXISTS {{ {} }}"]
FRAMES += ["FILTER EXISTS {{ {} }}", "{{ {} }} UNION {{ ?m space:status 'failed' }}"]
PARTS = st.builds(str.format, st.sampled_from(FRAMES), st.sampled_from(BEYOND))


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(PARTS | st.sampled_from(TESTS), min_size=1, max_size=3))
def test_a_placed_query_gives_the_rows_of_the_merged_graph(whole, federation, parts):
    merged, opened = whole._opened, parts_of(federation)
    where = f"{{ {' . '.join(STAR)} . {' '.join(parts)} }}"
    bound = bound_variables(parse_query(merged.prefixes.declare(f"SELECT * {where}")))
    sparql = f"SELECT ?m {' '.join(f'?{v.name}' for v in bound if v.name in 'cn')} {where}"
    query = parse_query(merged.prefixes.declare(sparql))
    placed = Placer(opened.catalogue, list(opened.catalogue.members)).place(query)
    assert Counter(opened.engine.run(placed).rows) == Counter(merged.run(sparql).rows)


def test_another_engine_runs_the_query_unchanged(tmp_path, federation, expected):
    answer = kga.ask(federation, QUESTION)
    assert {row[0].value for row in pyoxigraph.Store().query(answer.sparql)} == expected
    with oxigraph_server(tmp_path) as url, kga.federate(config={"federation_engine": url}) as other:
        answer = kga.ask(other, QUESTION)
    assert missions(answer) == expected
    assert not {"missions", "bodies"} & {step.title for step in answer.trace}


def test_each_member_gets_its_own_credentials_and_no_other(monkeypatch, expected):
    monkeypatch.setenv("KGAGENTS_BASICAUTH_BODIES_USER", "ada")
    monkeypatch.setenv("KGAGENTS_BASICAUTH_BODIES_PASSWD", "hunter22")
    with serving("missions") as first, serving("bodies") as second:
        keyed = {"url": f"{first.url}?key=hunter33", "headers": {"X-Key": "hunter44"}}
        members = {"missions": keyed, "bodies": second.url}
        answer = kga.ask(kga.federate(members), QUESTION)
        assert missions(answer) == expected
        first.requests.clear()
        kga.federate(members)
        assert first.requests == [], "a cached catalogue opens without asking"
        kga.federate(members).refresh("missions")

    def seen(server):
        return {(r.headers["Authorization"], r.headers["X-Key"]) for r in server.requests}

    assert seen(first) == {(None, "hunter44")}
    assert seen(second) == {("Basic " + base64.b64encode(b"ada:hunter22").decode(), None)}
    assert "hunter" not in answer.sparql + json.dumps(answer.trace.to_dict())


def test_a_slow_or_dead_member_is_named():
    with ExitStack() as stack:
        bodies = stack.enter_context(serving("bodies"))
        members = {"missions": SHARDS / "missions.ttl", "bodies": bodies.url}
        federation = kga.federate(members, config={"sparql_query_timeout": 3})
        bodies.replies = [(200, {}, (time.sleep(0.1) or " " for _ in range(100)))]
        with pytest.raises(kga.QueryTimeout, match="The member bodies"):
            kga.ask(federation, QUESTION)
    with pytest.raises(kga.EndpointError, match="The member bodies"):
        kga.ask(federation, QUESTION)
    with pytest.raises(kga.GraphError, match="bodies cannot be profiled"):
        federation.refresh("bodies")
    assert kga.ask(federation, "Which missions have failed?").endpoints == ["missions"]

    members["bodies"] = f"http://127.0.0.1:{free_port()}/sparql"
    assert "not searched: bodies" in kga.ask(kga.federate(members), QUESTION).text


def test_members_join_by_key_and_by_same_as(tmp_path):
    cities = ["Aveiro", "Bergen", "Cork", "Delft"]
    head = "@prefix : <urn:x:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
    texts = {
        "museums": ':m{n} a :Museum ; :name "Museum {letter}" ; :town "{city}" .',
        "towns": ':t{n} a :Town ; :title "{city}" ; :population {n}000 ; owl:sameAs :h{n} .',
        "harbours": ":h{n} a :Harbour ; :depth {n}5 .",
    }
    for name, text in texts.items():
        rows = [text.format(n=n, city=city, letter="WXYZ"[n]) for n, city in enumerate(cities)]
        (tmp_path / f"{name}.ttl").write_text(head + "\n".join(rows))
    federation = kga.federate(tmp_path)
    assert set(federation.links.kind) == {"key", "sameAs"}
    answer = kga.ask(federation, "Which museums are in a town with a population above 2500?")
    assert answer.rows == [("urn:x:m3",)] and "bridge" not in answer.sparql
    answer = kga.ask(federation, "What is the depth of the harbour of the town Cork?")
    assert answer.rows == [("25",)] and "harbours" in answer.endpoints


@pytest.mark.slow
def test_the_commands(tmp_path, expected):
    def run(*arguments):
        return subprocess.check_output([PROGRAM, *arguments], cwd=tmp_path, text=True)

    assert "missions__Mission.nt" in run("shard", demo_folder() / "missions.ttl", "--out", "shards")
    command = [PROGRAM, "host", tmp_path / "shards", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as host:
        try:
            urls = [host.stdout.readline().strip() for _ in (tmp_path / "shards").iterdir()]
            (tmp_path / "catalogue.json").write_text(json.dumps([{"url": url} for url in urls]))
            assert "missions__CelestialBody" in run("members", "catalogue.json", "--links")
            answer = json.loads(run("ask", "catalogue.json", QUESTION, "--federate", "--json"))
            assert {row[0] for row in answer["rows"]} == expected
            questions = demo_folder() / "questions.jsonl"
            run("bench", "catalogue.json", questions, "--federate", "--limit", "2", "--out", "run")
        finally:
            host.kill()
    run("envelope", "run", "--out", "theirs.json")
    assert kga.load_results(tmp_path / "theirs.json").table.accuracy[0] == 1


VIRTUOSO_SETTINGS = """[Database]
DatabaseFile = virtuoso.db
TransactionFile = virtuoso.trx
ErrorLogFile = virtuoso.log
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
DirsAllowed = .
[HTTPServer]
ServerPort = 127.0.0.1:{http}
[SPARQL]
ResultSetMaxRows = 100
"""


@pytest.mark.virtuoso
def test_oxigraph_and_virtuoso_together(tmp_path, expected):
    program = shutil.which(os.environ.get("VIRTUOSO", "virtuoso-t"))
    assert program, "Put virtuoso-t on the PATH, or name it in VIRTUOSO."
    sql, http = free_port(), free_port()
    (tmp_path / "virtuoso.ini").write_text(VIRTUOSO_SETTINGS.format(sql=sql, http=http))
    shutil.copy(SHARDS / "bodies.ttl", tmp_path)
    load = "exec=DB.DBA.TTLP(file_to_string_output('bodies.ttl'), '', 'urn:bodies');"
    with (
        running([program, "+foreground", "+configfile", "virtuoso.ini"], http, cwd=tmp_path),
        oxigraph_server(tmp_path / "store", SHARDS / "missions.ttl") as oxigraph,
    ):
        virtuoso = f"http://127.0.0.1:{http}/sparql?default-graph-uri=urn:bodies"
        while httpx2.get(virtuoso, params={"query": "ASK {}"}, timeout=120).status_code != 200:
            time.sleep(1)
        client = [min(Path(program).parent.glob("isql*")), f"127.0.0.1:{sql}", "dba", "dba", load]
        subprocess.run(client, check=True, capture_output=True)

        federation = kga.federate({"missions": oxigraph, "bodies": virtuoso})
        sizes = kga.federate().members.set_index("name").triples
        assert federation.members.triples.tolist() == [sizes["missions"], sizes["bodies"]]
        answer = kga.ask(federation, QUESTION)
        assert missions(answer) == expected and sorted(answer.endpoints) == ["bodies", "missions"]
        assert kga.ask(federation, "Does Titan orbit Saturn?").rows == [("true",)]
        assert kga.ask(federation, "Does Titan orbit Mars?").rows == [("false",)]
        every = "SELECT ?b { SERVICE <%s> { ?b ?p ?o } }" % federation.members.url[1]  # noqa: UP031
        assert len(federation.query(every)) == sizes["bodies"] > 100
        far, near = kga.open(virtuoso), kga.open(SHARDS / "bodies.ttl")
        for question in ("What is the average radius of moons?", "What share of moons orbit Mars?"):
            there, here = (float(kga.ask(graph, question).rows[0][0]) for graph in (far, near))
            assert there == pytest.approx(here)
