"""Run each library notebook in a process of its own, forked from one with the slow imports done.

A kernel for each of some hundred notebooks would take most of the suite's time. The tutorials and
the training do run in real kernels, through nbmake.
"""

from pathlib import Path

import pytest

from tools.notebook_runner import run_notebook

IN_KERNELS = ("training", "tutorials")


class Cells(pytest.Item):
    def runtest(self):
        if failure := run_notebook(self.path):
            pytest.fail(failure, pytrace=False)

    def reportinfo(self):
        return self.path, 0, self.path.name


class Notebook(pytest.File):
    def collect(self):
        yield Cells.from_parent(self, name="cells")


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent):
    collectors = yield
    if file_path.suffix == ".ipynb" and file_path.parent.name not in IN_KERNELS:
        return [Notebook.from_parent(parent, path=file_path)]
    return collectors
