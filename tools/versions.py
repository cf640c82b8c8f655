"""Check that kgagents installs and works with other versions than those in constraints.txt.

    python tools/versions.py [CHECK ...] [-- ARGUMENT OF PYTEST ...]

The checks are wheels, colab, oldest and newest; with none named, all four run. Each environment is
made by uv, outside the checkout. It needs a package index, and Python 3.11 and 3.13.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from configparser import ConfigParser
from itertools import product
from pathlib import Path

from release import ROOT, run

OLDEST_PYTHON, NEWEST_PYTHON = "3.11", "3.13"
PLATFORMS = {
    "Windows": "x86_64-pc-windows-msvc",
    "Apple silicon Macs": "aarch64-apple-darwin",
    "Intel Macs": "x86_64-apple-darwin",
    "Linux": "x86_64-manylinux_2_28",
}
EXTRAS = ("--extra=lab", "--extra=server", "--extra=dask")


def uv(*arguments: object) -> str:
    return run(sys.executable, "-m", "uv", *arguments, folder=ROOT)


def resolved(python: str, *options: str) -> str:
    """Return the versions that an install would choose, in the form of a requirements file."""
    # From a list, since uv reads no project's requirements where it may build nothing.
    settings = ConfigParser()
    settings.read(ROOT / "settings.ini", "utf-8")
    keys = ("requirements", *(f"{one.partition('=')[2]}_requirements" for one in EXTRAS))
    with tempfile.TemporaryDirectory() as folder:
        listed = Path(folder, "requirements.in")
        listed.write_text(
            "\n".join(one for key in keys for one in settings["DEFAULT"][key].split())
        )
        plain = ("--no-annotate", "--no-header", "--python-version", python)
        return uv("pip", "compile", listed, *plain, *options)


def environment(folder: Path, version: str, *requirements: object) -> Path:
    """Return the Python of a new environment, which then comes first on the PATH."""
    uv("venv", "--no-project", "--python", version, folder)
    python = folder / "bin/python"
    uv("pip", "install", "--python", python, *requirements)
    # Jupyter starts the first `python` on the PATH for a kernel.
    os.environ["PATH"] = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
    return python


def tested(python: Path, tests: list[str]) -> None:
    if subprocess.run([python, "-m", "pytest", "-q", *tests], cwd=ROOT).returncode:
        sys.exit("The tests failed.")


def wheels(scratch: Path, tests: list[str]) -> None:
    """Nobody needs a compiler: every package has a wheel for each platform."""
    for (name, platform), python in product(PLATFORMS.items(), (OLDEST_PYTHON, NEWEST_PYTHON)):
        chosen = resolved(python, "--python-platform", platform, "--only-binary", ":all:")
        print(f"  {name}, Python {python}: {len(chosen.splitlines())} wheels", flush=True)


def colab(scratch: Path, tests: list[str]) -> None:
    """pip changes nothing that Colab has, and then the tour and each main job run."""
    python = environment(scratch / "colab", NEWEST_PYTHON, "pip", "-r", ROOT / "tools/colab.txt")
    uv("build", "--out-dir", scratch)
    before = set(uv("pip", "freeze", "--python", python).splitlines())
    run(python, "-m", "pip", "install", "--quiet", *scratch.glob("*.whl"), folder=scratch)
    if replaced := before - set(uv("pip", "freeze", "--python", python).splitlines()):
        sys.exit(f"pip replaced {', '.join(sorted(replaced))}.")
    print(f"  pip left all {len(before)} packages alone", flush=True)
    tour = shutil.copy(ROOT / "nbs/tutorials/01_tour.ipynb", scratch)
    variables = os.environ | {"KGAGENTS_INDEX_DIR": str(scratch / "index")}
    execute = [python, "-I", "-m", "papermill", "--log-level=ERROR", "--no-progress-bar"]
    subprocess.run([*execute, tour, "toured.ipynb"], cwd=scratch, env=variables, check=True)
    if "Traceback" in (scratch / "toured.ipynb").read_text(encoding="utf-8"):
        sys.exit("A display in the tour failed.")  # which IPython shows, but does not raise
    print("  the tour ran", flush=True)
    print(run(python, "-I", ROOT / "tools/release_use.py", folder=scratch), end="", flush=True)


def oldest(scratch: Path, tests: list[str]) -> None:
    """The tests pass with every requirement at its lower bound."""
    bounds = scratch / "bounds.txt"
    bounds.write_text(resolved(OLDEST_PYTHON, "--resolution", "lowest-direct"))
    tested(environment(scratch / "oldest", OLDEST_PYTHON, "-c", bounds, "-e", ".[dev]"), tests)


def newest(scratch: Path, tests: list[str]) -> None:
    """The tests pass on the newest Python, with the newest versions."""
    tested(environment(scratch / "newest", NEWEST_PYTHON, "-e", ".[dev]"), tests)


def main(words: list[str]) -> None:
    checks = {check.__name__: check for check in (wheels, colab, oldest, newest)}
    split = words.index("--") if "--" in words else len(words)
    if unknown := set(words[:split]) - set(checks):
        sys.exit(f"There is no check {min(unknown)}. Choose among {', '.join(checks)}.")
    for name in words[:split] or checks:
        print(f"{name}: {checks[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory(prefix="kgagents-versions-") as scratch:
            checks[name](Path(scratch), words[split + 1 :])


if __name__ == "__main__":
    main(sys.argv[1:])
