"""The cache recovers by itself from a kill, a full disk, damage, and servers that fail."""

import json
import os
import socket
import subprocess
import sys

import pytest
from breaking import full_disk, killed_while_writing
from servers import mock_server

import kgagents as kga
from kgagents.graph.responses import results_json
from kgagents.knowledge.graph import opened_of

PREFIXES = "@prefix : <urn:s:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
FUZZY = dict.fromkeys(("entities", "properties", "classes", "literals"), "fuzzy")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KGAGENTS_INDEX_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def source(tmp_path, cache):
    others = "".join(f':r{n} a :Rocket; rdfs:label "Vega {n}" .\n' for n in range(2000))
    saturn = ':saturn a :Rocket; rdfs:label "Saturn"; :height 110; :maker :boeing .\n'
    (tmp_path / "rockets.ttl").write_text(PREFIXES + saturn + others)
    return str(tmp_path / "rockets.ttl")


def assert_whole(source):
    with kga.open(source, **FUZZY) as graph:
        assert graph.search("vega 1999", index="entities").label[0] == "Vega 1999"
        assert graph.query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }").n[0] == 4004
        assert kga.ask(graph, "What is the height of Saturn?").rows == [("110",)]


def zero_the_middle(cache):
    """Damage every file as a bad disk does, which leaves its size."""
    for path in [path for path in cache.rglob("*") if path.is_file()]:
        if path.name != "files.json" and (size := path.stat().st_size):
            with path.open("r+b") as file:
                file.seek(size // 4)
                file.write(bytes(size // 2))


def test_a_kill_while_loading_and_another_while_indexing(source):
    opening = f"graph = kga.open({source!r}, **{FUZZY!r})"
    killed_while_writing("kga.open", opening, 20_000)
    killed_while_writing(opening, "graph.search('vega', index='entities')", 20_000)
    assert_whole(source)


def test_a_full_disk_while_loading_and_while_indexing(source):
    with full_disk(20_000), pytest.raises(kga.Error, match="(?i)make room"):
        kga.open(source, **FUZZY)
    graph = kga.open(source, **FUZZY)
    with full_disk(20_000), pytest.raises(kga.Error, match="(?i)make room"):
        graph.search("vega", index="entities")
    assert graph.search("saturn", index="entities").label[0] == "Saturn"
    assert_whole(source)


def test_damage_that_keeps_the_sizes(source, cache):
    assert_whole(source)
    zero_the_middle(cache)
    assert_whole(source)


@pytest.mark.parametrize("query", ["SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", "SELECT * { ?s ?p ?o }"])
def test_damage_to_a_store_that_is_open(source, cache, query):
    graph = kga.open(source, **FUZZY)
    graph.close()
    for path in cache.rglob("*.sst"):
        with path.open("r+b") as file:
            file.seek(path.stat().st_size // 4)
            file.write(bytes(200))
    with pytest.raises(kga.QueryError, match="is damaged.*refresh=True"):
        graph.query(query)
    assert len(kga.open(source, **FUZZY).query(query))


def test_damaged_profiles_of_members(tmp_path, cache):
    (tmp_path / "members").mkdir()
    rockets = ':saturn a :Rocket; rdfs:label "Saturn"; :maker :boeing .'
    (tmp_path / "members/rockets.ttl").write_text(PREFIXES + rockets)
    makers = ':boeing a :Maker; rdfs:label "Boeing"; :employees 170000 .'
    (tmp_path / "members/makers.ttl").write_text(PREFIXES + makers)
    for _ in range(2):
        with kga.federate(tmp_path / "members") as federation:
            answer = kga.ask(federation, "How many employees does the maker of Saturn have?")
            assert answer.rows == [("170000",)] and len(answer.endpoints) == 2
        zero_the_middle(cache)


def test_no_index_is_kept_from_an_endpoint_that_broke_off(source):
    local, broken = opened_of(kga.open(source)), [True]

    def answer(request):
        body = json.dumps(results_json(local.run(request.fields["query"][0])))
        return 200, {}, body[:50_000] if broken else body

    with mock_server(answer) as server:
        with pytest.raises(kga.Error, match="cut off"):
            kga.open(server.url, **FUZZY).search("vega", index="entities")
        broken.clear()
        found = kga.open(server.url, **FUZZY).search("vega 1999", index="entities")
    assert found.label[0] == "Vega 1999"


def test_no_network_for_the_embedding_model(source, tmp_path):
    script = f"import kgagents as kga; print(kga.open({source!r}).search('rockit').label[0])"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        hub |= {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": str(tmp_path / "hub")}
        command = [sys.executable, "-c", script]
        ended = subprocess.run(command, env=os.environ | hub, capture_output=True, text=True)
    assert ended.stdout.lower() == "rocket\n"
    assert ended.stderr.count("only spelling is matched") == 1 and "Retrying" not in ended.stderr
