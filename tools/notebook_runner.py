"""Execute a notebook, with a kernel or without one. `nbs/conftest.py` says why."""

import ast
import io
import linecache
import multiprocessing
import os
import signal
import sys
import traceback
import types
from contextlib import redirect_stdout
from multiprocessing.connection import Connection
from pathlib import Path

import nbformat
from nbformat.v4 import new_output

from tools.notebook_outputs import Outputs

SECONDS = 300
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        __name__, "hypothesis", "kgagents.bench.verbs", "pandas", "pytest", "rdflib.plugins.sparql",
        "scipy.optimize", "scipy.stats", "IPython.lib.pretty", "kgagents.ui.terminal",
        "tools.warm_process",
    ]
)  # fmt: skip


def _shown(value: object) -> str:
    """Return a value as a kernel would, in plain text."""
    import pandas as pd
    from IPython.lib.pretty import pretty

    from kgagents.knowledge.answer import Answer
    from kgagents.ui.terminal import answer_text

    with pd.option_context("display.width", 110, "display.max_columns", 20):
        return answer_text(value) if isinstance(value, Answer) else pretty(value, max_width=100)


def _run_cell(source: str, name: str, names: dict[str, object]) -> list[nbformat.NotebookNode]:
    linecache.cache[name] = (0, None, source.splitlines(keepends=True), name)
    tree, value = ast.parse(source, name), None
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    with redirect_stdout(io.StringIO()) as printed:
        exec(compile(tree, name, "exec", dont_inherit=True), names)
        if last:
            value = eval(
                compile(ast.Expression(last.value), name, "eval", dont_inherit=True), names
            )
    outputs = [new_output("stream", name="stdout", text=printed.getvalue())]
    if value is not None and not source.rstrip().endswith(";"):
        outputs.append(new_output("execute_result", {"text/plain": _shown(value)}))
    return outputs


def _execute(path: Path, environment: dict[str, str], report: Connection) -> None:
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(path.parent)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
    sys.stdout = open(os.devnull, "w")
    # As in a kernel, what the cells define is in __main__, where pickle and pydantic look for it.
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    failure, outputs = "", {}
    try:
        for position, cell in enumerate(nbformat.read(path, 4).cells):
            if cell.cell_type == "code":
                name = f"<{path.name}, cell {position + 1}>"
                outputs[position] = _run_cell(cell.source, name, vars(main))
    except BaseException:
        failure = traceback.format_exc()
    report.send((failure, outputs))


def run_notebook(path: Path) -> tuple[str, Outputs]:
    """Return how a notebook failed, or nothing, and its outputs."""
    receiver, sender = _FORKS.Pipe(duplex=False)
    process = _FORKS.Process(target=_execute, args=(path, dict(os.environ), sender))
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(SECONDS) else (f"It ran for over {SECONDS} s.", {})
    except EOFError:
        return "Its process died.", {}
    finally:
        process.kill()
        process.join()


def run_in_kernel(path: Path) -> tuple[str, Outputs]:
    """Do the same in a real kernel, where magics and displays work."""
    from nbclient import execute
    from nbclient.exceptions import CellExecutionError

    try:
        cells = execute(nbformat.read(path, 4), cwd=str(path.parent), timeout=SECONDS).cells
    except CellExecutionError as error:
        return str(error), {}
    outputs = {position: cell.get("outputs", []) for position, cell in enumerate(cells)}
    # IPython shows a display that fails, but does not raise it.
    errors = (one for own in outputs.values() for one in own if one.output_type == "error")
    return "\n".join(line for one in errors for line in one.traceback), outputs
