import os
import subprocess
import sys

from inarow.support.jit import COMPILING

OURS = """
from inarow.game.bits import lowest, scramble
from inarow.support.jit import is_compiling
scramble(1)
print(lowest(12), is_compiling())
"""
A_USERS_OWN = """
import numba
from inarow.support.jit import is_compiling
print(numba.njit(lambda: 4)(), is_compiling())
"""


def errors_of(script, cache):
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "HOME": str(cache)}
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout == "4 False\n", done.stderr
    return done.stderr.splitlines()


def test_only_the_first_launch_says_that_it_is_compiling(tmp_path):
    assert errors_of(OURS, tmp_path) == [COMPILING]
    assert errors_of(OURS, tmp_path) == []


def test_other_peoples_kernels_are_not_announced(tmp_path):
    assert errors_of(A_USERS_OWN, tmp_path) == []
