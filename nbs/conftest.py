"""Run each notebook as a test, which also fails if the outputs that it has kept are stale.

A kernel for each of some hundred notebooks would take most of the suite's time, so a library
notebook runs in a process forked from one with the slow imports done. The tutorials that
show displays and widgets get real kernels.
"""

from pathlib import Path

import pytest

from tools.notebook_outputs import settle
from tools.notebook_runner import run_in_kernel, run_notebook

IN_KERNELS = ("01_tour", "02_federation", "03_mapping", "04_linking", "06_your_own_method")


class Cells(pytest.Item):
    def runtest(self):
        has_displays = self.path.parent.name == "tutorials" and self.path.stem in IN_KERNELS
        run = run_in_kernel if has_displays else run_notebook
        failure, outputs = run(self.path)
        refresh = self.config.getoption("--refresh-outputs")
        if failure := failure or settle(self.path, outputs, refresh=refresh):
            pytest.fail(failure, pytrace=False)

    def reportinfo(self):
        return self.path, 0, self.path.name


class Notebook(pytest.File):
    def collect(self):
        yield Cells.from_parent(self, name="cells")


def pytest_collect_file(file_path: Path, parent):
    return Notebook.from_parent(parent, path=file_path) if file_path.suffix == ".ipynb" else None
