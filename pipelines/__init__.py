"""The Prefect flows, each in the module of its name. dvc.yaml runs most of them as its stages."""

import gc
import os
import sys
import time
from pathlib import Path

STARTED = time.time()  # before any code was read that a stage's hash covers

if "DVC_STAGE" in os.environ:
    # A queued or temporary experiment has its own copy of a clone, but the install is the original.
    if Path("src/inarow/__init__.py").is_file() and Path("pipelines/__init__.py").is_file():
        sys.path.insert(0, str(Path("src").resolve()))
        __path__ = [str(Path("pipelines").resolve())]

    from inarow.support.errors import heed_ctrl_c

    heed_ctrl_c()  # now, since importing a stage takes seconds
    # Its libraries make millions of lasting objects, and sweeping them often slows its start.
    gc.set_threshold(200_000)

import inarow  # noqa: E402, F401  (it switches telemetry off, before Prefect loads)
