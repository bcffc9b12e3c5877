"""The user's own code, named by an import path such as `my_networks:convolutional`."""

import pkgutil
import sys
from pathlib import Path
from typing import Any

from inarow.errors import InputError
from inarow.hashes import hash_of_files
from inarow.sources import installed, source_files


def load_plugin(path: str) -> Any:
    """Modules in the current folder are found too, as they are by `python -m`."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(path)
    except Exception as error:  # the module may raise anything
        raise InputError(f"cannot import {path}: {type(error).__name__}: {error}") from error


def plugin_hash(path: str) -> str:
    """Covers the module, and what it imports from its own package or from the current folder."""
    module = path.partition(":")[0]

    def homes(package: str) -> list[Path]:
        is_its_own = package == module.partition(".")[0]
        return [*(installed(package) if is_its_own else []), Path(package)]

    try:
        files = source_files(module, homes)
    except (SyntaxError, ImportError) as error:
        raise InputError(f"cannot import {path}: {error}") from error
    if module not in files:
        raise InputError(f"cannot import {path}: there is no module {module}")
    return hash_of_files(*files.values())
