"""RDF as it is published: packed, on the web, in RDF 1.2, and with files beside it."""

import shutil

import pytest
from servers import mock_server
from xopen import xopen

import kgagents as kga

MOONS = """@prefix : <https://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:titan a :Moon ; rdfs:label "Titan" ; :radius 2575 . :pan a :Moon ; rdfs:label "Pan" ; :radius 14 .
"""
TURTLE = {"Content-Type": "text/turtle"}


def radii(graph):
    return sorted(graph.query("SELECT ?r { ?s <https://example.org/radius> ?r }").r)


@pytest.mark.parametrize("packing", ["gz", "bz2", "xz", "zst"])
def test_packed_files_are_read_unless_cut_off(tmp_path, packing):
    path = tmp_path / f"moons.ttl.{packing}"
    with xopen(path, "w", threads=0) as file:
        file.write(MOONS)
    assert radii(kga.open(path)) == radii(kga.open(tmp_path)) == [14, 2575]
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(kga.GraphError, match="cut off or damaged"):
        kga.open(path)


def test_a_zip_archive_gives_all_its_graphs(tmp_path):
    (tmp_path / "data" / "more").mkdir(parents=True)
    (tmp_path / "data" / "a.ttl").write_text(MOONS)
    (tmp_path / "data" / "more" / "b.nt").write_text("<urn:io> <https://example.org/radius> 1822 .")
    (tmp_path / "data" / "README.txt").write_text("Moons")
    archive = shutil.make_archive(tmp_path / "moons", "zip", tmp_path / "data")
    assert radii(kga.open(archive)) == [14, 1822, 2575]
    (tmp_path / "moons.zip").write_bytes(b"PK")
    with pytest.raises(kga.GraphError, match="Cannot unpack"):
        kga.open(archive)


def test_a_file_on_the_web_is_fetched_when_it_changes(caplog):
    with mock_server(lambda sent: (304, {}, "")) as server:
        url = f"http://{server.host}/data/moons.ttl?key=secret"
        server.replies += [(200, {"ETag": '"1"'}, f"{MOONS} <io> :radius 1822 .")]
        graph = kga.open(url)
        assert graph.name == "moons" and radii(graph) == [14, 1822, 2575]
        assert len(graph.query(f"SELECT * {{ <http://{server.host}/data/io> ?p ?o }}")) == 1
        assert radii(kga.open(url)) == [14, 1822, 2575]
        assert server.requests[-1].headers["If-None-Match"] == '"1"'
        server.replies += [(200, {}, MOONS), (404, {}, "")]
        assert radii(kga.open(url)) == [14, 2575]
        with pytest.raises(kga.GraphError, match="moons.ttl answered HTTP 404"):
            kga.open(url)
    assert radii(kga.open(url)) == [14, 2575]
    assert "copy in the cache" in caplog.text and "secret" not in caplog.text


def test_an_address_without_an_extension_may_be_a_file_but_no_service_description():
    with mock_server(lambda sent: (200, TURTLE, MOONS)) as home:
        with mock_server(lambda sent: (302, {"Location": home.url}, "")) as door:
            assert radii(kga.open(f"http://{door.host}/moons")) == [14, 2575]
            home.requests.clear()
            with pytest.raises(kga.GraphError, match="redirects to another host"):
                kga.open(f"http://{door.host}/moons", headers={"X-Key": "secret"})
            assert not home.requests
    described = "[] a <http://www.w3.org/ns/sparql-service-description#Service> ."
    with mock_server(lambda sent: (200, TURTLE, described)) as server:
        with pytest.raises(kga.GraphError, match="broken"):
            kga.open(server.url)


def test_rdf_1_2_is_loaded_asked_and_queried(tmp_path):
    noted = ":titan :radius 2575 {| :source :cassini |} ."
    (tmp_path / "moons.ttl").write_text(f'VERSION "1.2"\n{MOONS}{noted}')
    graph = kga.open(tmp_path / "moons.ttl")
    for pattern in ("?moon :radius ?r {| :source ?by |}", "?n :source ?by ; ?p <<( ?s ?v ?o )>>"):
        query = f'VERSION "1.2" PREFIX : <https://example.org/> SELECT ?by {{ {pattern} }}'
        assert list(graph.query(query).by) == ["https://example.org/cassini"]
        assert "yntax" not in str(graph.check(query))
    assert kga.ask(graph, "What is the radius of Titan?").rows == [("2575",)]


def test_a_context_beside_the_data_is_followed_when_it_changes(tmp_path):
    (tmp_path / "a.jsonld").write_text('{"@context": "terms.json", "@id": "urn:pan", "size": 14}')
    for meaning, expected in (("https://example.org/radius", [14]), ("urn:other", [])):
        (tmp_path / "terms.json").write_text(f'{{"@context": {{"size": "{meaning}"}}}}')
        assert radii(kga.open(tmp_path / "a.jsonld")) == expected


def test_imports_are_followed_or_said_to_be_missing(tmp_path, caplog):
    imports = "<http://www.w3.org/2002/07/owl#imports>"
    (tmp_path / "top.ttl").write_text(f"<urn:top> {imports} <https://example.org/v1/middle.ttl> .")
    assert radii(kga.open(tmp_path / "top.ttl")) == [] and "middle.ttl. To use one" in caplog.text
    caplog.clear()
    (tmp_path / "imports").mkdir()
    (tmp_path / "imports" / "middle.ttl").write_text(f"<urn:middle> {imports} <moons.ttl> .")
    (tmp_path / "imports" / "moons.ttl").write_text(f"{MOONS} :moons {imports} <../top.ttl> .")
    assert radii(kga.open(tmp_path / "top.ttl")) == [14, 2575] and not caplog.text


@pytest.mark.parametrize("value", ['"泰坦"@zh-classical', '"two\nlines"', r'"\uD83D\uDE00"'])
def test_whatever_lenient_gets_past_says_so(tmp_path, value):
    (tmp_path / "a.ttl").write_text(f"{MOONS}:titan rdfs:label {value} .", encoding="utf-8")
    with pytest.raises(kga.GraphError, match="line 4.*lenient=True"):
        kga.open(tmp_path / "a.ttl")
    graph = kga.open(tmp_path / "a.ttl", lenient=True)
    assert kga.ask(graph, "What is the radius of Titan?").rows == [("2575",)]
    (tmp_path / "a.ttl").write_text(f"{MOONS}:titan :radius .")
    with pytest.raises(kga.GraphError, match="Correct it"):
        kga.open(tmp_path / "a.ttl")


OWL_XML = """<?xml version="1.0"?><Ontology xmlns="http://www.w3.org/2002/07/owl#"
xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" ontologyIRI="urn:moons">
<Declaration><Class IRI="#Moon"/></Declaration></Ontology>"""


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.owl", OWL_XML, "OWL/XML.*robot convert"),
        ("a.owx", OWL_XML, "OWL/XML.*robot convert"),
        ("a.owl", "Prefix(:=<urn:>)\nOntology(<urn:moons>)", "functional.*robot convert"),
        ("a.hdt", "$HDT", "HDT.*hdt2rdf"),
        ("a.nt", "$HDT", "HDT.*hdt2rdf"),
    ],
)
def test_other_formats_are_named_with_a_converter(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(kga.GraphError, match=message):
        kga.open(tmp_path / name)
