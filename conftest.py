"""Keep the tests away from the user's cache, config and model, and from each other's."""

import os
import shutil
import tempfile


def pytest_addoption(parser):
    parser.addoption("--refresh-outputs", action="store_true", help="store what notebooks show")


def pytest_configure(config):
    for name in list(os.environ):
        if name.startswith(("KGAGENTS_", "OPENAI_", "ANTHROPIC_", "AZURE_OPENAI_")):
            del os.environ[name]
    scratch = tempfile.mkdtemp(prefix="kgagents-")
    config.add_cleanup(lambda: shutil.rmtree(scratch, ignore_errors=True))
    os.environ["KGAGENTS_INDEX_DIR"] = os.path.join(scratch, "index")
    os.environ["TMPDIR"] = scratch
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the workers already take every core
