"""Writes that really fail, and processes that are really killed in the middle of one."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

resource = pytest.importorskip("resource")


@contextmanager
def full_disk(room):
    """Let the system refuse every write that takes a file past `room` bytes."""
    usual, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (usual, hard))


def killed_while_writing(before, statement, room):
    """Run Python, which the system kills when `statement` takes a file past `room` bytes."""
    script = f"""
import resource, signal
import kgagents as kga
{before}
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # a Python handler would let native code tidy up
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, resource.RLIM_INFINITY))
{statement}
"""
    ended = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert ended.returncode == -signal.SIGXFSZ, ended.stderr
