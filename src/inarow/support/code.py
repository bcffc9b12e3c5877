"""Which source files a module runs, so that caches can be keyed on code, and the user's plug-ins.

Only `load_plugin` imports the module, as that can take seconds.
"""

import ast
import pkgutil
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from inarow.support.errors import InputError
from inarow.support.files import hash_of_files

PACKAGES = ("inarow", "inarow_pipelines")

# From a top-level name to where it may lie: a package's folders, or a module's file without `.py`.
Homes = Callable[[str], list[Path]]


def installed(package: str) -> list[Path]:
    if not (spec := find_spec(package)):
        return []
    places = spec.submodule_search_locations or filter(None, [spec.origin])
    return [Path(place.removesuffix(".py")) for place in places]


@cache
def _ours(package: str) -> list[Path]:
    return installed(package) if package in PACKAGES else []


def source_files(module: str, homes: Homes = _ours) -> dict[str, Path]:
    """Of the module and all that it imports from those homes, at any depth, late imports too."""
    found, seen, pending = {}, set(), [module]
    while pending:
        if (name := pending.pop()) not in seen:
            seen.add(name)
            if file := _file(name, homes):
                found[name] = file
                pending += _imports(name, file, file.read_bytes())
    return dict(sorted(found.items()))


@cache
def fingerprint(module: str) -> str:
    """A hash that changes when any of our code that the module imports does."""
    return hash_of_files(*source_files(module).values())


def _file(module: str, homes: Homes) -> Path | None:
    package, *parts = module.split(".")
    stems = (home.joinpath(*parts) for home in homes(package))
    files = (file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py")))
    return next((file for file in files if file.is_file()), None)


@cache
def _imports(module: str, file: Path, source: bytes) -> list[str]:
    """With the names that it takes from modules, since those may be modules too."""
    parent = module.rpartition(".")[0]
    package, names = module if file.name == "__init__.py" else parent, [parent or module]
    for node in _statements(ast.parse(source, file)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return names


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)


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
