"""Real and mock SPARQL servers on loopback."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from kgagents.core.files import demo_folder


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, port, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet, **options) as server:
        try:
            for _ in range(1200):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                assert server.poll() is None, f"{command[0]} did not start"
                time.sleep(0.1)
            yield server
        finally:
            server.kill()


@contextmanager
def oxigraph_server(store, *files, timeout=30):
    """Yield the query address of an Oxigraph server that holds `files`."""
    program, port = Path(sys.executable).with_name("oxigraph"), free_port()
    for file in files:
        load = [program, "load", "--location", store, "--file", file]
        subprocess.run(load, check=True, capture_output=True)
    serve = ["serve", "--location", store, "--bind", f"127.0.0.1:{port}"]
    with running([program, *serve, "--timeout-s", str(timeout)], port):
        yield f"http://127.0.0.1:{port}/query"


def results(rows):
    bindings = [{"s": {"type": "uri", "value": f"urn:row:{row}"}} for row in rows]
    return json.dumps({"head": {"vars": ["s"]}, "results": {"bindings": bindings}})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path.endswith("/models"):  # A mock model does not describe itself.
            return self.send_error(404)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
        self.body, self.fields = form, parse_qs(f"{urlsplit(self.path).query}&{form}")
        self.server.requests.append(self)
        replies = self.server.replies
        status, headers, body = replies.pop(0) if replies else self.server.usual(self)
        self.send_response(status)
        for name, value in ({"Content-Type": "application/sparql-results+json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for piece in [body] if isinstance(body, str) else body:
                self.wfile.write(piece if isinstance(piece, bytes) else piece.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def mock_server(usual=lambda request: (200, {}, results([1]))):
    """Yield a server that gives its `replies`, then `usual` ones, and keeps its `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies, server.usual = [], [], usual
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}/sparql"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def served(folder, settings, *arguments, **config):
    """Yield the address and the process of `kgagents serve` on the demo graph."""
    graphs = [{"source": str(demo_folder() / "missions.ttl")}, *config.pop("knowledge_graphs", ())]
    config |= {"server": settings, "knowledge_graphs": graphs}
    (folder / "config.json").write_text(json.dumps(config))
    command = [Path(sys.executable).with_name("kgagents"), "serve", *arguments]
    command += ["--port", "0", "--config", folder / "config.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip(), process
        finally:
            process.kill()
