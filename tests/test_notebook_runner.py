"""The runner of the notebooks' tests must be able to fail."""

import nbformat
import pytest

from tools.notebook_outputs import settle
from tools.notebook_runner import run_notebook


@pytest.mark.parametrize(
    ("code", "failure"), [("assert 1 == 2", "cell 2"), ("import os; os._exit(0)", "died")]
)
def test_a_failing_cell_fails_its_notebook(tmp_path, code, failure):
    cells = [nbformat.v4.new_code_cell(source) for source in ("pass", code)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "faulty.ipynb")
    assert failure in run_notebook(tmp_path / "faulty.ipynb")[0]


def test_a_stale_or_unrepeatable_output_is_noticed(tmp_path):
    path = tmp_path / "shown.ipynb"

    def settled(source, refresh=False):
        notebook = nbformat.read(path, 4)
        notebook.cells[0].source = source
        nbformat.write(notebook, path)
        return settle(path, run_notebook(path)[1], refresh=refresh)

    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()]), path)
    assert settled("{'b', 'a'}", refresh=True) == settled("{'a', 'b'}") == ""
    assert "stale" in settled("{'a', 'c'}")
    assert "an address" in settled("object()", refresh=True)
