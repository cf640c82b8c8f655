"""Ask RDF knowledge graphs questions in plain language.

The names in `__init__.pyi` are the public interface. Submodules are internal.
"""

from importlib import import_module

import lazy_loader

# Imported on first use, so that a query process or a short command starts quickly.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def load_ipython_extension(shell: object) -> None:
    """Turn on the magics and displays, as using any public name does too."""
    import_module("kgagents.ui.registration").register()


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in __all__:
        import_module("kgagents.ui.registration").register()
    found = _load(name)
    if name in __all__ and not isinstance(found, type):
        found = globals()[name] = import_module("kgagents.core.arguments").explaining(found)
        found.__module__ = __name__  # where pickle finds this very object
    return found
