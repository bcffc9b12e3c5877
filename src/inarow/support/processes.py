"""Telling whether a process still lives, so that a kill leaves nothing marked as running."""

import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

OWNER = "inarow.process"  # the tag that holds the label of a run's process


def label_of(process: psutil.Process | None = None) -> str:
    """Names a process, by default this one. Ids are reused, so its start is part of the name."""
    process = process or psutil.Process()
    # Counted from boot, the start stays put when the clock is corrected.
    start = process.create_time() - psutil.boot_time()
    return f"{socket.gethostname()} {process.pid} {start:.2f}"


def is_on_this_machine(label: str) -> bool:
    return label.split()[0] == socket.gethostname()


def has_ended(label: str) -> bool:
    """False for another machine's process, about which nothing is known."""
    if not is_on_this_machine(label):
        return False
    try:
        process = psutil.Process(int(label.split()[1]))
        return label_of(process) != label or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:  # another user's, which may be one of inarow
        return False


def end_with(owner: str, end: Callable[[], object] = lambda: os._exit(1)) -> None:
    """Ends this process when the one with that label has ended, however that came about."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(int(owner.split()[1]))
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        end()

    threading.Thread(target=watch, daemon=True).start()
