"""Compiling with Numba: the GIL released, and machine code cached safely on disk."""

import hashlib
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, event

from inarow.support.code import fingerprint
from inarow.support.files import cache_root, key_of

# Numba's integers mix freely with Python's and NumPy's, which a type checker cannot follow.
Kernel = Callable[..., Any]

COMPILING = "Compiling for this machine. That takes some seconds, and only the first time."


def kernel(function: Kernel) -> Kernel:
    """Compiles a function that Python or another kernel calls."""
    return _compile(function)


def inline(function: Kernel) -> Kernel:
    """Compiles a step of a hot loop. It may not allocate, and so skips reference counting."""
    return _compile(function, _nrt=False, forceinline=True)


def is_compiling() -> bool:
    """Whether any thread is compiling a kernel, as opposed to loading it from the cache."""
    return _watcher.depth > 0


def _compile(function: Kernel, **options: Any) -> Kernel:
    config: Any = numba.config
    users_own = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    config.CACHE_DIR = _cache_folder(function.__module__)
    config.CACHE_LOCATOR_CLASSES = f"{__name__}._AnyCopy,InTreeCacheLocator"
    try:
        return numba.njit(nogil=True, cache=True, error_model="numpy", **options)(function)
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = users_own


@cache
def _cache_folder(module: str) -> str:
    # Numba watches a kernel's own file only, and would run stale code after an edit to a callee.
    return str(cache_root() / "kernels" / key_of(fingerprint(module), _hash_of_all_kernels()))


@cache
def _hash_of_all_kernels() -> str:
    """A kernel's cache also names its callers' types, and cannot be read where one is missing."""
    sources = (file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256(b"".join(text for text in sources if b"support.jit" in text)).hexdigest()


class _AnyCopy(caching.UserProvidedCacheLocator):
    """Leaves the source's path out of the key, so that copies of the same code share kernels."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return Path(py_file).parent.name


class _Watcher(event.Listener):
    """Explains the first wait. Numba calls it under its own lock, and only on a cache miss."""

    depth = 0  # kernels compile their callees
    has_spoken = False

    def on_start(self, compilation: event.Event) -> None:
        self.depth += 1
        is_ours = str(compilation.data["dispatcher"].py_func.__module__).startswith("inarow.")
        if is_ours and not self.has_spoken:
            self.has_spoken = True
            logging.getLogger(__name__).warning(COMPILING)  # to standard error, by default

    def on_end(self, compilation: event.Event) -> None:
        self.depth -= 1


_watcher = _Watcher()
event.register("numba:compile", _watcher)
