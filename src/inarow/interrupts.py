"""Making Ctrl-C end a command quietly, whatever it is doing."""

import os
import signal
import sys
import threading
from typing import Any


def heed_ctrl_c() -> None:
    sys.excepthook, sys.unraisablehook = _show_unless_ctrl_c, _press_again


def _show_unless_ctrl_c(kind: type[BaseException], error: BaseException, trace: Any) -> None:
    if kind is not KeyboardInterrupt:
        sys.__excepthook__(kind, error, trace)


def _press_again(dropped: Any) -> None:
    """Python drops a Ctrl-C that comes while a finaliser runs."""
    if dropped.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(dropped)
