"""Finding the project that a command runs in."""

import os
from pathlib import Path


def project_root() -> Path:
    """Queued and temporary DVC experiments run in a copy, and are told where the original is."""
    if root := os.environ.get("DVC_ROOT"):
        return Path(root)
    here = Path.cwd()
    return next((f for f in (here, *here.parents) if (f / "dvc.yaml").is_file()), here)
