"""Execute a notebook's code cells without a kernel. `nbs/conftest.py` says why."""

import linecache
import multiprocessing
import os
import signal
import sys
import traceback
import types
from multiprocessing.connection import Connection
from pathlib import Path

import nbformat

SECONDS = 300
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        __name__, "hypothesis", "kgagents.bench.verbs", "pandas", "pytest", "rdflib.plugins.sparql",
        "scipy.optimize", "scipy.stats",
    ]
)  # fmt: skip


def _execute(path: Path, environment: dict[str, str], report: Connection) -> None:
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(path.parent)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
    sys.stdout = open(os.devnull, "w")
    # As in a kernel, what the cells define is in __main__, where pickle and pydantic look for it.
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    failure = ""
    try:
        for number, cell in enumerate(nbformat.read(path, 4).cells, 1):
            if cell.cell_type == "code":
                name = f"<{path.name}, cell {number}>"
                linecache.cache[name] = (0, None, cell.source.splitlines(keepends=True), name)
                exec(compile(cell.source, name, "exec", dont_inherit=True), vars(main))
    except BaseException:
        failure = traceback.format_exc()
    report.send(failure)


def run_notebook(path: Path) -> str:
    """Return how a notebook failed, or nothing."""
    receiver, sender = _FORKS.Pipe(duplex=False)
    process = _FORKS.Process(target=_execute, args=(path, dict(os.environ), sender))
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(SECONDS) else f"It ran for over {SECONDS} s."
    except EOFError:
        return "Its process died."
    finally:
        process.kill()
        process.join()
