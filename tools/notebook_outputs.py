"""What a notebook keeps of its examples' outputs, and whether what it has kept is still true."""

import re
import tempfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parent.parent
MOST_CHARACTERS = 4000
_UNSHOWN = re.compile(r"^# ?\| ?(export|hide|default_exp)", re.MULTILINE)
# An object's address, a duration, a moment as run folders write it, or a port that was free.
_PASSING = re.compile(r" at 0x[0-9a-f]+|\b\d+(\.\d+)? m?s\b|\d{8}_\d{6}|127\.0\.0\.1:\d{5}")
Outputs = dict[int, list[NotebookNode]]  # by the cell's position


def _text(outputs: list[NotebookNode]) -> str:
    return "".join(one.get("text") or one.data["text/plain"] + "\n" for one in outputs)


def _plain(cell: NotebookNode, outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Keep what was printed and the last value: as text, and a DataFrame as a table too."""
    if _UNSHOWN.search(cell.source):
        return []
    printed = "".join(one.text for one in outputs if one.get("name") == "stdout")
    kept = [nbformat.v4.new_output("stream", name="stdout", text=printed)] * bool(printed)
    for shown in (one.data for one in outputs if one.output_type == "execute_result"):
        data = {"text/plain": shown["text/plain"]}
        if table := re.search(
            r'<table[^>]* class="dataframe">.*', shown.get("text/html", ""), re.S
        ):
            data["text/html"] = table[0].rpartition("</table>")[0] + "</table>"
        if not any("widget" in kind for kind in shown):  # which would be dead without its kernel
            kept.append(nbformat.v4.new_output("display_data", data=data))
    return kept


def _fault(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        return f"shows over {MOST_CHARACTERS:,} characters"
    places = (tempfile.gettempdir(), str(ROOT), str(Path.home()) + "/")
    if any(place in text for place in places) or _PASSING.search(text):
        return "shows a path, an address or a time"
    return ""


def _gist(outputs: list[NotebookNode]) -> list[str]:
    """Processors round a model's scores differently, so fractions, order and layout don't count."""
    return sorted(re.findall(r"\w+", re.sub(r"\d+\.\d+|\d+%", "", _text(outputs))))


def settle(path: Path, outputs: Outputs, *, refresh: bool) -> str:
    """Compare fresh outputs with the stored ones, or store them. Return what is wrong, if any."""
    notebook, faults, is_changed = nbformat.read(path, 4), [], False
    for position, cell in enumerate(notebook.cells):
        if cell.cell_type != "code":
            continue
        fresh = _plain(cell, outputs.get(position, []))
        if fault := _fault(_text(fresh)):
            faults.append(f"Cell {position + 1} {fault}:\n{_text(fresh)[:400]}")
        elif refresh:
            is_changed |= cell.outputs != fresh
            cell.outputs, cell.execution_count = fresh, None
        elif _gist(fresh) != _gist(cell.outputs):
            faults.append(
                f"Cell {position + 1} is stale; run `make outputs`. It shows:\n{_text(fresh)}"
                f"but it has kept:\n{_text(cell.outputs)}"
            )
    if is_changed:
        nbformat.write(notebook, path)
    return "\n".join(faults)
