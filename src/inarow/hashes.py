"""Hashes that identify files, and the settings and code that made them."""

import hashlib
import json
from pathlib import Path
from typing import Any


def hash_of_files(*files: Path) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def key_of(*facts: Any) -> str:
    """A short name for work that depends on just these facts, which must fit into JSON."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:12]
