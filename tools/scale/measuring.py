"""Time whole processes, with the memory of all their children."""

import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

COMMAND = str(Path(sys.executable).with_name("kgagents"))


def python(code: str, *arguments: object) -> list[object]:
    return [sys.executable, "-c", code, *arguments]


def released(folder: Path, code: str, *arguments: object) -> list[object]:
    """Return a command that runs `code` with the package in `folder`, in place of ours."""
    return python(f"import sys; sys.path.insert(0, {str(folder)!r}); {code}", *arguments)


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measured(command: Sequence[object], cache: Path) -> dict[str, float]:
    """Run a command, and return its seconds and the peak memory of its process tree."""
    environment = os.environ | {"KGAGENTS_INDEX_DIR": str(cache)}
    started, used, peak = time.perf_counter(), _cpu_seconds(), 0
    with psutil.Popen([*map(str, command)], env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(one.memory_info().rss for one in tree))
                process.wait(0.25)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return {
        "seconds": time.perf_counter() - started,
        "cpu_seconds": _cpu_seconds() - used,
        "peak_gigabytes": peak / 1e9,
    }


def median_seconds(
    commands: Mapping[str, tuple[Sequence[object], Path]], runs: int = 9
) -> dict[str, float]:
    """Time short commands, each with its cache, in turns. The first turn is not counted."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(runs + 1):
        for name, (command, cache) in commands.items():
            environment = os.environ | {"KGAGENTS_INDEX_DIR": str(cache)}
            started = time.perf_counter()
            subprocess.run([*map(str, command)], env=environment, capture_output=True, check=True)
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(own[1:]) for name, own in times.items()}


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
