"""Any graph in a Wikibase's shape, and a mock of Wikidata's query service and search API."""

import json
import re
import time
from bisect import bisect_left
from collections import Counter
from contextlib import contextmanager

import pyoxigraph
from pyoxigraph import Literal, NamedNode
from servers import mock_server

from kgagents.graph.terms import RDFS, SUBCLASS, TYPE, name_from_iri
from kgagents.graph.wikibase import WIKIBASE

BASE = "http://wikibase.test/"
LABEL, START = RDFS + "label", "urn:start:start_time"
CALLED = {TYPE: "instance of", SUBCLASS: "subclass of", START: "start time"}


def labelled(node, text):
    for language, said in (("en", text), ("de", text[::-1]), ("ja", f"{len(text)}番")):
        yield f"<{node}> <{LABEL}> {Literal(said, language=language)}"


def write_wikibase(source, path, qualified=()):
    """Write a file's triples as items and statements, and return the new IRI of each old one.

    The statements of the properties in `qualified` get a start time.
    """
    new, named = {}, set()

    def item(old):
        return new.setdefault(old, f"{BASE}entity/Q{len(new) + 1}").replace("prop/direct", "entity")

    def claim(old):
        return new.setdefault(old, f"{BASE}prop/direct/P{len(new) + 1}")

    def lines():
        for quad in pyoxigraph.parse(path=source):  # an ontology describes its properties too
            if quad.predicate.value != LABEL:
                claim(quad.predicate.value)
        for number, (s, p, o, _) in enumerate(pyoxigraph.parse(path=source)):
            if p.value == LABEL:
                named.add(s.value)
                yield from labelled(item(s.value), o.value)
                continue
            subject, direct, node = (
                item(s.value),
                claim(p.value),
                f"{BASE}entity/statement/S{number}",
            )
            value = f"<{item(o.value)}>" if isinstance(o, NamedNode) else o
            yield f"<{subject}> <{direct}> {value}"
            yield f"<{subject}> <{direct.replace('direct/', '')}> <{node}>"
            yield f"<{node}> <{direct.replace('direct', 'statement')}> {value}"
            yield f"<{node}> <{WIKIBASE}rank> <{WIKIBASE}NormalRank>"
            if p.value in qualified:
                day = f'"{1980 + number % 40}-01-01"^^<http://www.w3.org/2001/XMLSchema#date>'
                yield f"<{node}> <{claim(START).replace('direct', 'qualifier')}> {day}"
        for old, name in list(new.items()):
            entity = name.replace("prop/direct", "entity")
            if old not in named:
                yield from labelled(entity, CALLED.get(old) or name_from_iri(old).lower())
            if entity != name:
                yield f"<{entity}> <{WIKIBASE}directClaim> <{name}>"

    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line} .\n" for line in lines())
    return new


def answered(store, sparql):
    try:
        found = store.query(sparql).serialize(format=pyoxigraph.QueryResultsFormat.JSON)
    except (SyntaxError, RuntimeError, OSError) as error:
        return 400, {}, str(error)
    return 200, {}, found.decode()


class Wikidata:
    """It wants a User-Agent, and gives 60 s of queries and 30 errors a minute.

    A query that would count all of Wikidata gets a timeout at once, and uses up the minute.
    """

    def __init__(self, store):
        self.store, self.spent = store, Counter()
        labels = store.quads_for_pattern(None, NamedNode(LABEL), None)
        self.names = sorted(
            (o.value.lower(), s.value) for s, _, o, _ in labels if o.language == "en"
        )

    def search(self, text, limit):
        start = bisect_left(self.names, (text.lower(),))
        near = self.names[start : start + limit]
        return [one for name, one in near if name.startswith(text.lower()) and "/Q" in one]

    def query(self, sparql):
        if "GROUP BY ?key" in sparql and "void" not in sparql:
            self.spent[time.time() // 60, "seconds"] += 60
            return 500, {}, "java.util.concurrent.TimeoutException"
        if asked := re.search(r'SERVICE <[^>]*#mwapi> {.*search> "(.*?)"[^}]*}', sparql):
            found = " ".join(f"<{one}>" for one in self.search(asked[1], 50))
            sparql = sparql.replace(asked[0], f"VALUES ?s {{ {found} }}")
        sparql = re.sub(r"SERVICE <[^>]*#label> {[^}]*}", "", sparql)
        return answered(self.store, sparql) if "SERVICE" not in sparql else (500, {}, "Not allowed")

    def __call__(self, request):
        fields, started = {key: own[0] for key, own in request.fields.items()}, time.time()
        if not request.headers.get("User-Agent", "").startswith("kgagents/"):
            return 403, {}, "Please set a user-agent and respect our robot policy"
        if request.path.startswith("/w/api.php"):
            assert fields["action"] == "wbsearchentities" and fields["language"]
            found = self.search(fields["search"], min(50, int(fields.get("limit", 7))))
            return 200, {}, json.dumps({"search": [{"concepturi": one} for one in found]})
        minute = started // 60
        if self.spent[minute, "seconds"] >= 60 or self.spent[minute, "errors"] >= 30:
            return 429, {"Retry-After": "60"}, "Too Many Requests - Please retry in 60 seconds."
        reply = self.query(fields["query"])
        self.spent[minute, "seconds"] += time.time() - started
        self.spent[minute, "errors"] += reply[0] != 200
        return reply


@contextmanager
def wikidata(path, folder=None):
    store = pyoxigraph.Store(folder)
    if not next(iter(store), None):
        store.bulk_load(path=path)
    with mock_server(Wikidata(store)) as server:
        server.api = f"http://{server.host}/w/api.php"
        yield server
