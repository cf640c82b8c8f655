"""Keep the tests away from the user's cache, config and model."""

import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("KGAGENTS_", "OPENAI_", "ANTHROPIC_", "AZURE_OPENAI_")):
            del os.environ[name]
    os.environ["KGAGENTS_INDEX_DIR"] = str(tmp_path_factory.getbasetemp() / "index")
