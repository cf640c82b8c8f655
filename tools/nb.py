"""Work on the notebooks from a shell, as text in jupytext's percent format.

nb.py edit NOTEBOOK    open it in $EDITOR, then save and export it
nb.py show NOTEBOOK    print it
nb.py write NOTEBOOK   replace or create it from standard input, and export it
nb.py check            fail unless the modules are what the notebooks export
"""

import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import jupytext
import nbformat
from jupytext.combine import combine_inputs_with_outputs
from nbdev.export import nb_export

ROOT = Path(__file__).resolve().parent.parent
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
TEXT_FORMAT = {
    "extension": ".py",
    "format_name": "percent",
    "notebook_metadata_filter": "-all",
    "cell_metadata_filter": "tags,-all",
}


def show(path: Path) -> str:
    return jupytext.writes(nbformat.read(path, 4), TEXT_FORMAT)


def export(path: Path) -> None:
    nb_export(path, ROOT / "kgagents")
    folder = ROOT / "kgagents" / Path(os.path.relpath(path.parent, ROOT / "nbs"))
    if path.is_relative_to(ROOT / "nbs") and folder.is_dir():
        (folder / "__init__.py").touch()


def write(path: Path, text: str) -> None:
    notebook = jupytext.reads(text, TEXT_FORMAT)
    for position, cell in enumerate(notebook.cells):
        cell.id = hashlib.sha256(f"{position}{cell.source}".encode()).hexdigest()[:8]
    if path.exists():
        # Keeps outputs and cell ids, which the modules quote, so that diffs stay small.
        notebook = combine_inputs_with_outputs(notebook, nbformat.read(path, 4), TEXT_FORMAT)
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNEL})
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    for command in (["check", "--select", "I", "--fix-only"], ["format"]):
        subprocess.run([sys.executable, "-m", "ruff", *command, "-q", path], check=True)
    export(path)


def edit(path: Path) -> None:
    # Kept after a failure, so that a syntax error does not cost the edit.
    draft = Path(tempfile.mkdtemp()) / f"{path.stem}.py"
    draft.write_text(show(path) if path.exists() else "", encoding="utf-8")
    print(f"Editing {draft}", file=sys.stderr)
    subprocess.run([*shlex.split(os.environ.get("EDITOR", "vi")), draft], check=True)
    write(path, draft.read_text(encoding="utf-8"))
    draft.unlink()
    draft.parent.rmdir()


def generated_modules() -> dict[Path, bytes]:
    modules = {path: path.read_bytes() for path in ROOT.glob("kgagents/*/**/*.py")}
    return {path: code for path, code in modules.items() if path.name != "__init__.py"}


def check() -> None:
    before = generated_modules()
    for path in before:
        path.unlink()  # or a deleted notebook's module would go unnoticed
    for path in sorted(ROOT.glob("nbs/**/*.ipynb")):
        if ".ipynb_checkpoints" not in path.parts:
            export(path)
    stale = {
        str(path.relative_to(ROOT)) for path, _ in before.items() ^ generated_modules().items()
    }
    if stale:
        sys.exit(f"Out of date, and now exported again: {', '.join(sorted(stale))}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["edit", name]:
            edit(Path(name).resolve())
        case ["show", name]:
            print(show(Path(name)), end="")
        case ["write", name]:
            write(Path(name).resolve(), sys.stdin.read())
        case ["check"]:
            check()
        case _:
            sys.exit(__doc__)
