"""Ask RDF knowledge graphs questions in plain language.

The names below are the public interface. Submodules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kgagents.api.verbs import ask, demo, open
    from kgagents.bench.judging import judge
    from kgagents.bench.loading import compare, load_results
    from kgagents.bench.results import Results
    from kgagents.bench.tuning import Search, load_search, tune
    from kgagents.bench.verbs import benchmark, rescore
    from kgagents.core.errors import (
        ConfigError,
        EndpointError,
        Error,
        GraphError,
        InputError,
        ModelError,
        QueryError,
        QueryTimeout,
    )
    from kgagents.core.trace import Trace
    from kgagents.knowledge.answer import Answer
    from kgagents.knowledge.graph import KnowledgeGraph
    from kgagents.reports.blind import blind
    from kgagents.reports.report import Report

# Imported on first use, so that a query process or a short command starts quickly.
_MODULES = {
    "api.verbs": "ask demo open",
    "bench.judging": "judge",
    "bench.loading": "compare load_results",
    "bench.results": "Results",
    "bench.tuning": "Search load_search tune",
    "bench.verbs": "benchmark rescore",
    "core.errors": "ConfigError EndpointError Error GraphError InputError ModelError QueryError "
    "QueryTimeout",
    "core.trace": "Trace",
    "knowledge.answer": "Answer",
    "knowledge.graph": "KnowledgeGraph",
    "reports.blind": "blind",
    "reports.report": "Report",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

__all__ = [
    "Answer", "ConfigError", "EndpointError", "Error", "GraphError", "InputError",
    "KnowledgeGraph", "ModelError", "QueryError", "QueryTimeout", "Trace", "ask", "demo", "open",
    "Results", "Search", "benchmark", "compare", "judge", "load_results", "load_search", "rescore",
    "tune",
    "Report", "blind",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module 'kgagents' has no attribute {name!r}")
    import_module("kgagents.ui.registration").register()
    return getattr(import_module(f"kgagents.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
