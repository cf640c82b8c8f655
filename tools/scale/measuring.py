"""Time whole processes, with the memory of all their children."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

COMMAND = str(Path(sys.executable).with_name("kgagents"))


def python(code: str, *arguments: object) -> list[object]:
    return [sys.executable, "-c", code, *arguments]


def measured(command: Sequence[object], cache: Path) -> dict[str, float]:
    """Run a command, and return its seconds and the peak memory of its process tree."""
    environment = os.environ | {"KGAGENTS_INDEX_DIR": str(cache)}
    started, peak = time.perf_counter(), 0
    with psutil.Popen([*map(str, command)], env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(one.memory_info().rss for one in tree))
                process.wait(0.25)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return {"seconds": time.perf_counter() - started, "peak_gigabytes": peak / 1e9}


def median_seconds(command: Sequence[object], cache: Path, runs: int = 5) -> float:
    """Return the median time of a short command, after one run that is not counted."""
    environment, times = os.environ | {"KGAGENTS_INDEX_DIR": str(cache)}, []
    for _ in range(runs + 1):
        started = time.perf_counter()
        subprocess.run([*map(str, command)], env=environment, capture_output=True, check=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
