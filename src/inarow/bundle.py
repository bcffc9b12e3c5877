"""The repository's own files that come with inarow."""

from pathlib import Path


def bundled(name: str) -> Path:
    """`name` is a path from the repository's root."""
    return Path(__file__).parents[2] / name
