"""Build the committed state, and use it as someone who has only installed it.

The wheel is built from the sdist, and installed with the newest dependencies. The git URL is
installed with constraints.txt. Each gets an environment of its own, outside the checkout.
It needs git, pip and a package index, and nothing from .venv.
"""

import email
import os
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LICENCES = {"LICENSE", *(f"licenses/{path.name}" for path in (ROOT / "licenses").iterdir())}


def run(*command: object, folder: Path) -> str:
    """Return a command's output, with none of the caller's settings for kgagents or Python."""
    variables = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("KGAGENTS_", "PYTHON", "VIRTUAL_ENV"))
    }
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"Failed: {' '.join(words)}\n{done.stdout}{done.stderr}")
    return done.stdout


def environment(folder: Path, *requirements: object) -> Path:
    """Return the Python of a new environment."""
    venv.create(folder, with_pip=True, symlinks=True)
    python = folder / "bin/python"
    run(python, "-m", "pip", "install", "--quiet", *requirements, folder=folder)
    return python


def faults_of(wheel: Path, clone: Path) -> list[str]:
    """The wheel must hold the tracked package, the demo data and the licences, and no more."""
    tracked = run("git", "ls-files", "-z", "kgagents", "data", folder=clone).split("\0")[:-1]
    expected = {f"kgagents/{name}" if name.startswith("data/") else name for name in tracked}
    expected |= {"kgagents/py.typed", "kgagents/__init__.pyi"}
    about = "-".join(wheel.name.split("-")[:2]) + ".dist-info"
    expected |= {f"{about}/licenses/{name}" for name in LICENCES}
    described = ("METADATA", "RECORD", "WHEEL", "entry_points.txt", "top_level.txt")
    expected |= {f"{about}/{name}" for name in described}
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
        metadata = email.message_from_bytes(archive.read(f"{about}/METADATA"))
    fields = ("Summary", "License-Expression", "Requires-Python", "Requires-Dist", "Classifier")
    return [
        *(f"The wheel lacks {name}." for name in sorted(expected - names)),
        *(f"The wheel has a stray {name}." for name in sorted(names - expected)),
        *(f"The metadata lacks {field}." for field in fields if not metadata[field]),
    ]


def main(scratch: Path) -> None:
    clone = scratch / "clone"
    run("git", "clone", "--quiet", ROOT, clone, folder=scratch)
    print("Commit", run("git", "log", "-1", "--format=%h %s", folder=clone), end="", flush=True)
    run(environment(scratch / "builder", "build"), "-m", "build", folder=clone)
    [wheel] = (clone / "dist").glob("*.whl")
    if faults := faults_of(wheel, clone):
        sys.exit("\n".join(faults))
    print(f"{wheel.name}: {wheel.stat().st_size // 1024:,} KB, complete", flush=True)

    pinned = ["--constraint", clone / "constraints.txt", f"git+{clone.as_uri()}"]
    for name, requirements in {"wheel": [wheel], "git": pinned}.items():
        python, work = environment(scratch / name, *requirements), scratch / f"{name}-work"
        work.mkdir()
        run(python, "-m", "pip", "check", folder=work)
        print(f"\nFrom the {name} install:", flush=True)
        print(run(python, "-I", clone / "tools/release_use.py", folder=work), end="", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="kgagents-release-") as temporary:
        main(Path(temporary))
