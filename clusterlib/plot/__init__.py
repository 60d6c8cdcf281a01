"""Figures of results, in the house style."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

__all__ = ["choose_k", "clusters", "compare", "profile", "silhouette"]


class _Figures(ModuleType):
    """Loads each figure's function on first use, from the module of the same name."""

    def __getattr__(self, name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{name}"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing a submodule binds it here, where it would hide its function.
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return __all__


sys.modules[__name__].__class__ = _Figures
