"""The runner of the notebooks' tests must be able to fail."""

import nbformat
import pytest

from tools.notebook_runner import run_notebook


@pytest.mark.parametrize(
    ("code", "failure"), [("assert 1 == 2", "cell 2"), ("import os; os._exit(0)", "died")]
)
def test_a_failing_cell_fails_its_notebook(tmp_path, code, failure):
    cells = [nbformat.v4.new_code_cell(source) for source in ("pass", code)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "faulty.ipynb")
    assert failure in run_notebook(tmp_path / "faulty.ipynb")
