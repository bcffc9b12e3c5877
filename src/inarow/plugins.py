"""The user's own code, named by an import path such as `my_networks:convolutional`."""

import ast
import hashlib
import pkgutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from inarow.errors import InputError


def load_plugin(path: str) -> Any:
    """Modules in the current folder are found too, as they are by `python -m`."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(path)
    except Exception as error:  # the module may raise anything
        raise InputError(f"cannot import {path}: {type(error).__name__}: {error}") from error


def plugin_hash(path: str) -> str:
    """Covers the module, and what it imports from its own package or from the current folder.

    It runs none of them, since importing Keras takes seconds.
    """
    module = path.partition(":")[0]
    package = module.partition(".")[0]
    spec = find_spec(package)
    homes = list(spec.submodule_search_locations or filter(None, [spec.origin])) if spec else []
    sources: dict[str, bytes] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        roots = [Path(home).parent for home in homes if name.partition(".")[0] == package]
        if name not in sources and (file := _file(name, [*roots, Path.cwd()])):
            sources[name] = file.read_bytes()
            pending += _imports(name, file)
    if module not in sources:
        raise InputError(f"cannot import {path}: there is no module {module}")
    return hashlib.sha256(b"\0".join(sources[name] for name in sorted(sources))).hexdigest()


def _file(module: str, roots: list[Path]) -> Path | None:
    stems = (root.joinpath(*module.split(".")) for root in roots if module)
    files = (file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py")))
    return next((file for file in files if file.is_file()), None)


def _imports(module: str, file: Path) -> Iterator[str]:
    parent = module.rpartition(".")[0]
    yield parent
    try:
        for node in ast.walk(ast.parse(file.read_bytes(), file)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = module if file.name == "__init__.py" else parent
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
    except (SyntaxError, ImportError) as error:
        raise InputError(f"cannot import {module}: {error}") from error
