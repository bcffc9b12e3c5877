"""The one error that users are meant to read, and ending a command without a traceback."""

import os
import re
import signal
import sys
import textwrap
import threading
import traceback
from collections.abc import Callable
from typing import Any

_CREDENTIALS = re.compile(
    r"""(?<=://)[^/\s:@]*:(?!\d+[/?])\S+(?=@)  # a user and a password, which may hold any sign
    | (?:(?<=http://)|(?<=https://))[^/\s]+(?=@)  # a token in the user's place
    | (?:(?<=password=)|(?<=token=)|(?<=signature=)|(?<=[?&]sig=))[^&\s'"]+""",
    re.VERBOSE | re.IGNORECASE,
)


class InputError(ValueError):
    """Bad input. Commands print the message alone and exit with status 2."""

    def __str__(self) -> str:
        return redact(super().__str__())  # as it goes into Prefect's and MLflow's records too


def redact(text: str) -> str:
    """Hides the credentials of any URL in the text."""
    return _CREDENTIALS.sub("***", text)


def as_code_block(text: str) -> str:
    """Markdown that shows any text as it is."""
    return textwrap.indent(text, "    ")


def run_command(work: Callable[[], object]) -> None:
    """Runs a whole command, so that a user's slip or Ctrl-C ends it with no traceback."""
    try:
        work()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os._exit(141)
    except OSError as error:  # such as a full disk
        sys.exit(redact(f"error: {error}"))
    except Exception:
        sys.exit(redact(traceback.format_exc()))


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
