"""Which of our source files a module runs, so that caches can be keyed on code."""

import ast
import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("inarow", "inarow_pipelines")


def imported_modules(*modules: str) -> list[str]:
    """The given modules and all of ours that they import, at any depth, late imports included."""
    found: set[str] = set()
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in found:
            found.add(module)
            pending += _direct_imports(module)
    return sorted(found)


def fingerprint(*modules: str) -> str:
    """A hash that changes when any code that the modules import does."""
    text = "\0".join(_source(module) for module in imported_modules(*modules))
    return hashlib.sha256(text.encode()).hexdigest()


@cache
def _file(module: str) -> Path | None:
    """Finds a module without importing it, as that can take seconds."""
    package, *parts = module.split(".")
    spec = find_spec(package) if package in PACKAGES else None
    if spec is None or spec.origin is None:
        return None
    path = Path(spec.origin).parent.joinpath(*parts)
    return next((f for f in (path / "__init__.py", path.with_suffix(".py")) if f.is_file()), None)


@cache
def _source(module: str) -> str:
    file = _file(module)
    return file.read_text(encoding="utf-8") if file else ""


@cache
def _direct_imports(module: str) -> list[str]:
    names = [module.rpartition(".")[0]]
    for node in ast.walk(ast.parse(_source(module))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [name for name in names if _file(name)]
