"""Talking in lines with a program that may hang, crash or flood, and that must not outlive us."""

import os
import select
import shlex
import shutil
import signal
import sys
import time
import weakref
from collections import deque
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import Any, NoReturn

from inarow.support.errors import InputError

MOST_BYTES = 2**22  # that it may print between two of our lines
SECONDS_TO_END = 1
# Leads the program's process group, and kills it when our end of a pipe closes, as it does even
# if we are killed.
_GUARD = "import os; os.read(0, 1); os.killpg(0, 9)"


def split_command(command: str) -> list[str]:
    """Into words, as a shell would split it, with the program's path first. No shell ever runs."""
    try:
        program, *arguments = shlex.split(command)
    except ValueError as error:
        raise InputError(f"cannot read the command {command!r}: {error}") from error
    if not (found := shutil.which(os.path.expanduser(program))):  # noqa: PTH111, which keeps ./
        raise InputError(f"{program!r} is not a program that can be run")
    return [str(Path(found).absolute()), *arguments]


class Dialogue:
    """For one thread at a time. A fault ends the program, and raises an `InputError`."""

    def __init__(self, words: list[str], farewell: str) -> None:
        self.name = Path(words[0]).name
        guard = Popen([sys.executable, "-ISc", _GUARD], stdin=PIPE, stdout=DEVNULL, process_group=0)
        try:
            process: Any = Popen(
                words, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=PIPE, process_group=guard.pid
            )
        except OSError as error:
            guard.communicate()
            raise InputError(f"cannot start {words[0]}: {error.strerror}") from error
        self.process = process
        self.close = weakref.finalize(self, _end, process, guard, farewell)
        os.set_blocking(process.stdin.fileno(), False)
        self._pipes = select.poll()
        for pipe in (process.stdout, process.stderr):
            self._pipes.register(pipe, select.POLLIN)
        self._lines: deque[bytes] = deque()
        self._unfinished, self._last_words, self._bytes = b"", b"", 0

    def send(self, *lines: str) -> None:
        text, self._bytes = "".join(f"{line}\r\n" for line in lines).encode(), 0
        with suppress(BrokenPipeError):  # `receive` will tell how it ended
            if self.process.stdin.write(text) != len(text):
                self.fail("does not read its input")

    def receive(self, deadline: float) -> str | None:
        """The next line that is not empty, or None once `time.monotonic` reaches the deadline."""
        while not self._lines:
            if (left := deadline - time.monotonic()) <= 0:
                return None
            for pipe, _ in self._pipes.poll(1000 * left):
                self._read(pipe)
        return self._lines.popleft().decode(errors="replace")

    def fail(self, fault: str) -> NoReturn:
        self.close()
        said = self._last_words.decode(errors="replace").strip().splitlines()
        quote = f"; its last line: {said[-1]!r}" if said else ""
        raise InputError(f"{self.name} {fault}{quote}")

    def _read(self, pipe: int) -> None:
        chunk = os.read(pipe, 2**16)
        self._last_words = (self._last_words + chunk)[-200:]
        self._bytes += len(chunk)
        if self._bytes > MOST_BYTES:
            self.fail(f"printed over {MOST_BYTES:,} bytes for one answer")
        if pipe == self.process.stderr.fileno():
            if not chunk:
                self._pipes.unregister(pipe)
        elif chunk:
            *lines, self._unfinished = (self._unfinished + chunk).replace(b"\r", b"\n").split(b"\n")
            self._lines += filter(None, map(bytes.strip, lines))
        else:
            os.set_blocking(self.process.stderr.fileno(), False)
            self._last_words += (self.process.stderr.read(2**16) or b"")[-200:]
            self.close()
            self.fail(f"ended with status {self.process.returncode}")


def _end(process: Any, guard: Popen[bytes], farewell: str) -> None:
    with guard, process:  # which closes their pipes, and waits for them
        with suppress(BrokenPipeError, TimeoutExpired):
            process.stdin.write(f"{farewell}\r\n".encode())
            process.wait(SECONDS_TO_END)
        process.kill()  # in case it left the group
        os.killpg(guard.pid, signal.SIGKILL)
