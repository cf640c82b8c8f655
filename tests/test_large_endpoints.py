"""Endpoints that count as too large to copy. Mocks serve the demo graph, in each server's way."""

import re

import pyoxigraph
import pytest
from servers import mock_server
from wikibase import answered, wikidata, write_wikibase

import kgagents as kga
from kgagents.core.files import demo_folder

DEMO = demo_folder() / "missions.ttl"
# What each server's text search looks like, with the words that are searched for.
SEARCHES = {
    "virtuoso": r'\?o <bif:contains> "(.*?)"',
    "fuseki": r'\(\?s \?score \?o\) <[^>]*text#query> \((?=<)\S+ "(.*?)" \d+\)',
    "graphdb": r'\?o <[^>]*ontotext.com/fts> \("(.*?)" "\*"\)',
    "blazegraph": r'\?o <[^>]*search#search> "(.*?)" ; <[^>]*matchAllTerms> "true"',
    "qlever": "(?!)",
    "plain": "(?!)",
}


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    monkeypatch.setattr("kgagents.graph.connection.MAX_COPIED_TRIPLES", 100)


@pytest.fixture(scope="module")
def store():
    store = pyoxigraph.Store()
    store.load(path=DEMO)
    return store


def serving(store, server="plain"):
    def matching(found):
        words = re.findall(r"\w+", found[1].replace(" AND ", " "))
        tests = " && ".join(f'REGEX(?o, "(^| ){word}", "i")' for word in words)
        return f"?s <http://www.w3.org/2000/01/rdf-schema#label> ?o FILTER({tests})"

    return mock_server(
        lambda sent: answered(store, re.sub(SEARCHES[server], matching, sent.fields["query"][0]))
    )


@pytest.mark.parametrize("server", SEARCHES)
def test_names_are_searched_on_the_server(store, server, caplog):
    with serving(store, server) as mock:
        graph = kga.open(mock.url, backend="qlever" if server == "qlever" else "other")
        assert graph.search("mars express", index="entities").label[0] == "Mars Express"
        partly = graph.search("Voyag", index="entities").label.tolist()
        assert ("Voyager 2" in partly) == (server != "plain") != ("no text search" in caplog.text)
        mock.requests.clear()
        again = kga.open(mock.url, backend="qlever" if server == "qlever" else "other")
        assert again.search("Voyag", index="entities").label.tolist() == partly
        assert not any("oyag" in one.fields["query"][0] for one in mock.requests)


def test_the_planner_the_brief_and_linking_need_no_copy(store):
    with serving(store, "virtuoso") as mock:
        graph, local = kga.open(mock.url), kga.demo()
        for question in ("Which missions visited Saturn?", "How many rovers did NASA launch?"):
            mock.requests.clear()
            answer, expected = kga.ask(graph, question), kga.ask(local, question)
            assert set(answer.rows) == set(expected.rows) != set()
        assert len(mock.requests) <= 30
        later = "Only those launched after 2010"
        assert answer.follow_up(later).rows == expected.follow_up(later).rows
        assert "id:Titan" in graph.brief("What does Titan orbit?").replace("/id/", "id:")
        assert kga.link_text(graph, "Cassini flew by Titan.").entity.notna().sum() == 2
        assert len(graph.shape("Rocket")) > 2


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    path = tmp_path_factory.mktemp("wikibase") / "items.nt"
    agency = kga.demo()._opened.prefixes.expand("space:agency")
    return path, write_wikibase(DEMO, path, [agency])


def test_a_wikibase_is_recognised_and_read_in_its_languages(items):
    path, new = items
    with wikidata(path) as mock:
        graph = kga.open(mock.url)
        assert "Voyager 1" in graph.search("Voyag", index="entities").label.tolist()
        assert not any("api.php" in one.path for one in mock.requests)
        assert graph.search("nrutaS", index="entities").empty  # its German name
        question = "Which missions have the target Saturn?"
        expected = {(new[one],) for (one,) in kga.ask(kga.demo(), question).rows}
        assert set(kga.ask(graph, question).rows) == expected
        assert set(kga.ask(kga.open(path), question).rows) == expected
        started = kga.ask(graph, "What is the start time of the agency of Juno?")
        assert "pq:" in started.sparql and "Deprecated" in started.sparql and started.rows
        labelled = 'SERVICE wikibase:label { bd:serviceParam wikibase:language "en" }'
        assert len(graph.query(f"SELECT ?p {{ <{min(expected)[0]}> ?p ?o {labelled} }}")) > 0


def test_a_search_api_is_used_if_it_is_named_and_gets_no_keys(items):
    with wikidata(items[0]) as mock:
        graph = kga.open(mock.url, search_api=mock.api, headers={"X-Key": "secret"})
        assert "Voyager 2" in graph.search("Voyag", index="entities").label.tolist()
        [asked] = [one for one in mock.requests if "api.php" in one.path]
        assert "X-Key" not in asked.headers


def test_the_checker_follows_a_graphs_own_typing(items):
    path, new = items
    names = kga.demo()._opened.prefixes
    typed, mission, rocket, radius = (
        new[names.expand(one)]
        for one in ("rdf:type", "space:Mission", "space:Rocket", "space:radius")
    )
    graph = kga.open(path)
    assert "No " not in str(graph.check(f"SELECT * {{ ?m <{typed}> <{mission}> }}"))
    wrong = f"SELECT * {{ ?r <{typed}> <{rocket}> ; <{radius}> ?n }}"
    assert re.search("No `wd:Q.*` has `wdt:", str(graph.check(wrong)))


def test_only_a_wikibase_may_use_its_services(store):
    with serving(store) as mock, pytest.raises(kga.QueryError, match="is refused"):
        kga.open(mock.url).query("ASK { SERVICE <http://wikiba.se/ontology#label> { ?a ?b ?c } }")
