"""Which source files a module runs, so that caches can be keyed on code, and the user's plug-ins.

Only `load_plugin` imports the module, as that can take seconds.
"""

import ast
import hashlib
import pkgutil
import platform
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from inarow.support.errors import InputError

PACKAGES = ("inarow", "inarow_pipelines")
TEMPLATES = ("*.html", "*.css")  # which count as part of the modules beside them


def fingerprint(name: str) -> str:
    """A hash that changes when any of the `source_files` does."""
    files = list(source_files(name).values())
    folders = sorted({file.parent for file in files if _is_ours(file)})
    files += [
        file for folder in folders for kind in TEMPLATES for file in sorted(folder.glob(kind))
    ]
    return hashlib.sha256(b"".join(map(_source, files))).hexdigest()


def source_files(name: str) -> dict[str, Path]:
    """Of a module or `module:function`, and all that it imports, at any depth, late imports too.

    Imports are followed into inarow, and for a plug-in into its package and the current folder.
    """
    module, is_plugin, _ = name.partition(":")

    def homes(package: str) -> list[Path]:
        is_followed = package in (*PACKAGES, module.partition(".")[0])
        return [*(_installed(package) if is_followed else []), *[Path(package)] * bool(is_plugin)]

    found, seen, pending = {}, set(), [module]
    try:
        while pending:
            if (imported := pending.pop()) not in seen:
                seen.add(imported)
                if file := _file(imported, homes(imported.partition(".")[0])):
                    found[imported] = file
                    pending += _imports(imported, file, _source(file))
    except (SyntaxError, ImportError) as error:
        raise InputError(f"cannot import {name}: {error}") from error
    if module not in found:
        raise InputError(f"cannot import {name}: there is no module {module}")
    return dict(sorted(found.items()))


def library_versions(names: Iterable[str]) -> dict[str, str]:
    """Of Python, and of each library that those modules' `source_files` import."""
    files = {module: file for name in names for module, file in source_files(name).items()}
    imports = (_imports(module, file, _source(file)) for module, file in files.items())
    packages = {imported.partition(".")[0] for each in imports for imported in each}
    libraries = sorted(packages - set(files) - sys.stdlib_module_names)
    return {"python": platform.python_version()} | {name: _version(name) for name in libraries}


@cache
def _version(package: str) -> str:
    for name in (package, f"{package}-cpu"):
        with suppress(metadata.PackageNotFoundError):
            return metadata.version(name)
    # This knows every package, but takes half a second.
    return " ".join(map(metadata.version, metadata.packages_distributions().get(package, [])))


def _installed(package: str) -> list[Path]:
    """A package's folders, or a module's file without `.py`."""
    if module := sys.modules.get(package) if package in PACKAGES else None:
        return list(map(Path, module.__path__))
    if not (spec := find_spec(package)):
        return []
    places = spec.submodule_search_locations or filter(None, [spec.origin])
    return [Path(place.removesuffix(".py")) for place in places]


def _is_ours(file: Path) -> bool:
    return str(file).startswith(str(Path(__file__).parents[1]))


def _source(file: Path) -> bytes:
    """Our own files are read once, so that a hash is of the code that this process loaded."""
    return _first_read(file) if _is_ours(file) else file.read_bytes()


_first_read = cache(Path.read_bytes)


def _file(module: str, homes: list[Path]) -> Path | None:
    stems = (home.joinpath(*module.split(".")[1:]) for home in homes)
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
