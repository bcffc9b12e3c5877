"""The one error that users are meant to read."""

import os
import re
import sys
from collections.abc import Callable


class InputError(ValueError):
    """Bad input. Commands print the message alone and exit with status 2."""


def redact(text: str) -> str:
    """Hides the credentials of any URL in the text."""
    return re.sub(r'(?<=://)[^/\s"]+(?=@)|(?<=[?&]password=)[^&\s"]+', "***", text)


def run_command(work: Callable[[], object]) -> None:
    """Runs a whole command, so that a user's slip or Ctrl-C ends it with no traceback."""
    try:
        work()
    except InputError as error:
        print(redact(f"error: {error}"), file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os._exit(141)
    except OSError as error:  # such as a full disk
        sys.exit(redact(f"error: {error}"))
