"""Render the README, the manual and the notebooks into _site with Quarto, executing nothing.

nbdev-docs runs each notebook's imports and rewrites the modules, so Quarto gets a copy directly.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
import yaml

ROOT = Path(__file__).resolve().parent.parent
DIRECTIVE = re.compile(r"^# ?\| ?(\w+).*\n?", re.MULTILINE)
COPIED = ("docs", "reports", "licenses", "data/README.md", "LICENSE", "constraints.txt")


def copy_notebook(source: Path, target: Path) -> None:
    """Leave out the hidden cells and nbdev's directives."""
    notebook, shown = nbformat.read(source, 4), []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            is_hidden = "hide" in DIRECTIVE.findall(cell.source)
            cell.source = "" if is_hidden else DIRECTIVE.sub("", cell.source)
        shown += [cell] if cell.source.strip() else []
    notebook.cells = shown
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, target)


def sidebar(copy: Path) -> list[object]:
    """The manual is in the order of the README's links, with any other page last."""

    def listed(pattern: str) -> list[str]:
        return sorted(path.relative_to(copy).as_posix() for path in copy.glob(pattern))

    readme = (copy / "index.md").read_text("utf-8").rpartition("\n## ")[2]
    manual = dict.fromkeys([*re.findall(r"\((docs/[\w-]+\.md)", readme), *listed("docs/*.md")])
    parts = [
        {"section": Path(part).name, "contents": listed(f"{part}/**/*.ipynb")}
        for part in listed("nbs/*")
        if part != "nbs/tutorials"
    ]
    return [
        {"text": "Overview", "href": "index.md"},
        {"section": "Tutorials", "contents": listed("nbs/tutorials/*.ipynb")},
        {"section": "Manual", "contents": list(manual)},
        {"section": "Source", "contents": parts},
    ]


def build(copy: Path) -> None:
    for name in COPIED:
        (copy / name).parent.mkdir(exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, copy / name)
    shutil.copy(ROOT / "README.md", copy / "index.md")
    for path in ROOT.glob("nbs/**/*.ipynb"):
        copy_notebook(path, copy / path.relative_to(ROOT))
    # A repository's host lists a folder's files, and a site does not.
    links = [f"- [{page.stem}]({page.name})" for page in sorted(copy.glob("reports/*.html"))]
    (copy / "reports/index.md").write_text("\n".join(["# Example reports", "", *links]), "utf-8")
    config = yaml.safe_load((ROOT / "tools/site.yml").read_text("utf-8"))
    config["website"]["sidebar"]["contents"] = sidebar(copy)
    (copy / "_quarto.yml").write_text(yaml.safe_dump(config, sort_keys=False), "utf-8")
    subprocess.run(["quarto", "render", "--no-execute"], cwd=copy, check=True)
    shutil.rmtree(ROOT / "_site", ignore_errors=True)
    shutil.move(copy / "_site", ROOT / "_site")


if __name__ == "__main__":
    if not shutil.which("quarto"):
        sys.exit("The site needs quarto on the PATH: from quarto.org, or conda-forge's quarto.")
    with tempfile.TemporaryDirectory(prefix="kgagents-site-") as temporary:
        build(Path(temporary))
    print(ROOT / "_site/index.html")
