"""Endpoints: a real Oxigraph server, and a mock for what other servers do."""

import base64
import json
import re
import time
from urllib.parse import urlsplit

import pytest
from servers import free_port, mock_server, oxigraph_server, results

import kgagents as kga
from kgagents.core.files import demo_folder
from kgagents.core.settings import Config, GraphConfig
from kgagents.graph.endpoint import Endpoint

EVERYTHING = "SELECT ?s { ?s ?p ?o }"


@pytest.fixture(scope="module")
def oxigraph(tmp_path_factory):
    store = tmp_path_factory.mktemp("store")
    with oxigraph_server(store, demo_folder() / "missions.ttl", timeout=1) as url:
        yield url


@pytest.fixture
def mock():
    with mock_server() as server:
        server.client = lambda **options: Endpoint(server.url, GraphConfig(**options), Config())
        yield server


def test_an_endpoint_works_like_its_file(oxigraph):
    remote, local = kga.open(oxigraph), kga.demo()
    assert remote.search("voyger").equals(local.search("voyger"))
    stable = ["property", "direction", "coverage", "cardinality"]
    assert remote.shape("Mission")[stable].equals(local.shape("Mission")[stable])
    question = "Which missions visited Saturn?"
    assert set(kga.ask(remote, question).rows) == set(kga.ask(local, question).rows) != set()


def test_a_long_query_and_a_construct_reach_a_real_server(oxigraph):
    values = " ".join(map(str, range(3000)))
    assert len(kga.open(oxigraph).query(f"SELECT ?n {{ VALUES ?n {{ {values} }} }}")) == 3000
    assert len(kga.open(oxigraph).query("CONSTRUCT WHERE { ?s ?p ?o } LIMIT 3")) == 3


def test_a_result_that_oxigraph_breaks_off_is_an_error(oxigraph):
    slow = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
    with pytest.raises(kga.EndpointError, match="cut off"):
        kga.open(oxigraph).query(slow)


def test_service_reaches_only_allowed_hosts(oxigraph, mock):
    count = "SELECT (COUNT(*) AS ?n) {{ SERVICE <{}> {{ ?s ?p ?o }} }}"
    graph = kga.open(demo_folder() / "ontology.ttl", allow_hosts=urlsplit(oxigraph).netloc)
    assert graph.query(count.format(oxigraph)).n[0] > 2000
    with pytest.raises(kga.QueryError, match="allow_hosts"):
        graph.query(count.format(mock.url))
    assert mock.requests == []


def test_a_cut_off_service_result_is_an_error(mock):
    mock.replies = [(200, {"X-SQL-State": "S1TAT"}, results([1]))]
    graph = kga.open(demo_folder() / "ontology.ttl", allow_hosts=mock.host)
    with pytest.raises(kga.EndpointError, match="only part"):
        graph.query(f"SELECT ?s {{ SERVICE <{mock.url}> {{ ?s ?p ?o }} }}")


def test_requests_carry_what_was_configured(mock, monkeypatch):
    monkeypatch.setenv("KGAGENTS_BASICAUTH_MY_KG_USER", "ada")
    monkeypatch.setenv("KGAGENTS_BASICAUTH_MY_KG_PASSWD", "secret")
    client = mock.client(kg="my-kg", headers={"X-Key": "k"}, params={"graph": "g"})
    client.run(EVERYTHING)
    client.run(EVERYTHING + " " * 5000)
    assert [request.command for request in mock.requests] == ["GET", "POST"]
    for request in mock.requests:
        assert (
            request.headers["Authorization"] == "Basic " + base64.b64encode(b"ada:secret").decode()
        )
        assert request.headers["User-Agent"].startswith("kgagents/")
        assert request.headers["X-Key"] == "k"
        assert set(request.fields) == {"graph", "query"}


def test_a_query_in_a_copied_address_is_not_sent(mock):
    Endpoint(f"{mock.url}?graph=g&query=ASK+%7B%7D", GraphConfig(), Config()).run(EVERYTHING)
    assert mock.requests[0].fields == {"graph": ["g"], "query": [EVERYTHING]}


def test_virtuoso_answers_an_ask_with_a_table(mock):
    yes, no = (results(rows).replace('"s"', '"__ASK_RETVAL"') for rows in ([1], []))
    mock.replies = [(200, {}, yes), (200, {}, no)]
    assert [mock.client().run("ASK {}").boolean for _ in range(2)] == [True, False]


def test_qlever_is_told_the_timeout(mock):
    mock.client(backend="qlever").run(EVERYTHING, timeout=7)
    assert mock.requests[0].fields["timeout"] == ["7s"]


def test_retry_after_is_obeyed(mock):
    mock.replies = [(429, {"Retry-After": "0"}, ""), (503, {"Retry-After": "0"}, "")]
    assert len(mock.client().run(EVERYTHING).rows) == 1
    mock.replies = [(429, {"Retry-After": "3600"}, "")]
    with pytest.raises(kga.EndpointError, match="asks to wait 3600 s"):
        mock.client().run(EVERYTHING)
    assert len(mock.requests) == 4


def test_an_endpoint_that_stays_busy_is_left_after_three_retries(mock):
    mock.usual = lambda _: (429, {"Retry-After": "0"}, "")
    with pytest.raises(kga.EndpointError, match="HTTP 429. Try again later"):
        mock.client().run(EVERYTHING)
    assert len(mock.requests) == 4


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, {"X-SQL-State": "S1TAT"}, results([1])), "only part"),
        ((403, {}, "Please set a user-agent and respect our robot policy"), "Set contact"),
        ((200, {}, results([1, 2])[:-9]), "cut off"),
        ((200, {"Content-Length": "9999"}, results([1])), "cut off"),
        ((200, {"Content-Type": "text/html"}, "<html>"), "web page"),
        ((200, {"Content-Type": "application/xhtml+xml"}, "<html></html>"), "web page"),
        ((200, {}, "\n<!DOCTYPE html><html>Sign in</html>"), "web page"),
        ((200, {}, '{"error": "Query too costly"}'), "not SPARQL results.*too costly"),
        ((200, {}, '{"boolean": "false"}'), "not SPARQL results"),
        ((429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, ""), "asks to wait"),
        ((401, {}, ""), "KGAGENTS_BASICAUTH_"),
        ((500, {}, "bad key hunter22"), r"bad key \*\*\*"),
        ((302, {"Location": "http://127.0.0.1:{port}/"}, ""), "another host"),
    ],
)
def test_a_bad_reply_is_explained(mock, reply, message):
    status, headers, body = reply
    mock.replies = [(status, {k: v.format(port=free_port()) for k, v in headers.items()}, body)]
    with pytest.raises(kga.EndpointError, match=message):
        mock.client(params={"key": "hunter22"}).run(EVERYTHING)


def test_a_scan_pages_below_the_servers_cap(mock):
    capped = {"X-SPARQL-MaxRows": "2"}
    mock.replies = [(200, capped, results(rows)) for rows in ([1, 2], [1, 2], [3])]
    assert len(set(mock.client().scan(EVERYTHING))) == 3


def test_a_cut_off_result_that_cannot_be_paged_is_an_error(mock):
    mock.replies = [(200, {"X-SPARQL-MaxRows": "2"}, results([1, 2]))]
    with pytest.raises(kga.EndpointError, match="limit of 2 rows"):
        mock.client().run("SELECT ?s FROM <urn:g> { ?s ?p ?o }")


def test_a_sort_that_virtuoso_refuses_is_paged_outside(mock):
    refusal = "Virtuoso 22023 Error SR353: Sorted TOP clause specifies more then 5 rows to sort. "
    mock.replies = [(500, {}, f"{refusal}Only 2 are allowed.")]
    mock.replies += [(200, {}, results(rows)) for rows in ([1], [3, 4], [5])]
    assert len(mock.client().run(f"{EVERYTHING} ORDER BY ?s LIMIT 3 OFFSET 2").rows) == 3
    assert mock.requests[-1].fields["query"][0].endswith("} } LIMIT 1 OFFSET 4")


def test_qlever_is_asked_for_no_longer_than_it_allows(mock):
    refusal = "User submitted timeout was higher than what is currently allowed by this instance"
    mock.replies, client = [(403, {}, f"{refusal} (30s).")], mock.client(backend="qlever")
    assert client.run(EVERYTHING, timeout=90).rows == client.run(EVERYTHING, timeout=90).rows
    assert [one.fields["timeout"][0] for one in mock.requests] == ["90s", "30s", "30s"]


def test_a_query_that_expired_on_qlever_is_not_sent_again(mock):
    mock.replies = [(429, {}, '{"status": "ERROR", "exception": "Operation timed out."}')]
    with pytest.raises(kga.QueryError, match="time limit"):
        mock.client().run(EVERYTHING)
    assert len(mock.requests) == 1


def test_the_user_agent_names_the_product_and_a_contact(mock):
    Endpoint(mock.url, GraphConfig(), Config(contact="me@example.org")).run(EVERYTHING)
    assert re.fullmatch(r"kgagents/\S+ \(me@example.org\)", mock.requests[0].headers["User-Agent"])


def test_data_that_is_all_in_named_graphs_is_found(tmp_path):
    (tmp_path / "all.nq").write_text('<urn:a> <urn:p> "1" <urn:g> .\n<urn:b> <urn:p> "2" <urn:h> .')
    with oxigraph_server(tmp_path / "store", tmp_path / "all.nq") as url:
        graph = kga.open(url)
        assert len(graph.query("SELECT * { ?s ?p ?o }")) == 2
        assert len(graph.query("SELECT * { GRAPH <urn:h> { ?s ?p ?o } }")) == 1


def test_a_trickling_reply_is_stopped(mock):
    mock.replies = [(200, {}, (time.sleep(0.05) or " " for _ in range(1000)))]
    with pytest.raises(kga.QueryTimeout):
        mock.client().run(EVERYTHING, timeout=0.3)


def test_an_update_is_never_sent(mock):
    with pytest.raises(kga.QueryError, match="read-only"):
        mock.client().run("DROP ALL")
    assert mock.requests == []


def test_a_dead_server_is_named():
    with pytest.raises(kga.GraphError, match="Cannot reach"):
        kga.open(f"http://127.0.0.1:{free_port()}/sparql")


def test_a_remote_context_needs_leave(mock, tmp_path):
    path = tmp_path / "juno.jsonld"
    path.write_text(json.dumps({"@context": mock.url, "@id": "urn:juno", "name": "Juno"}))
    with pytest.raises(kga.GraphError, match="allow_hosts"):
        kga.open(path)
    assert mock.requests == []
    context = json.dumps({"@context": {"name": "urn:name"}})
    mock.replies = [(200, {"Content-Type": "application/ld+json"}, context)]
    assert kga.open(path, allow_hosts=mock.host).query('ASK { ?s <urn:name> "Juno" }').answer[0]
