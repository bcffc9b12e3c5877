"""./run, in the tests' own environment."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from inarow import QUIET

RUN = Path(__file__).parents[1] / "run"
ENV = {name: value for name, value in os.environ.items() if name not in QUIET} | {
    "UV_PROJECT_ENVIRONMENT": sys.prefix,
    "UV_NO_SYNC": "1",
}


def run(*words, **variables):
    return subprocess.run([RUN, *words], env=ENV | variables, capture_output=True, text=True)


@pytest.mark.parametrize("options", [[], ["--group", "dev", "--quiet"]])
def test_any_command_gets_the_switches_and_the_users_own_win(options):
    lines = run(*options, "env", DO_NOT_TRACK="it's $mine").stdout.splitlines()
    wanted = QUIET | {"DO_NOT_TRACK": "it's $mine"}
    assert {f"{name}={value}" for name, value in wanted.items()} <= set(lines)
    assert run(*options, "sh", "-c", "exit 3").returncode == 3


@pytest.mark.parametrize("options", [[], ["--group=dev"]])
def test_a_kill_leaves_no_child(options):
    command = [RUN, *options, "sh", "-c", "echo $$; exec sleep 600"]
    with subprocess.Popen(command, env=ENV, stdout=subprocess.PIPE) as process:
        assert psutil.pid_exists(int(process.stdout.readline()))
        process.kill()
        process.wait()
        process.communicate(timeout=60)  # the pipe stays open for as long as a child lives


@pytest.mark.parametrize(
    ("system", "version", "works"),
    [
        ("Darwin arm64", "14.0", True),
        ("Darwin arm64", "13.6.1", False),
        ("Darwin x86_64", "15.1", False),
        ("Linux aarch64", "glibc 2.28", True),
        ("Linux x86_64", "glibc 2.17", False),
        ("Linux x86_64", "", False),  # Alpine
        ("Linux armv7l", "glibc 2.36", False),
        ("MINGW64_NT-10.0 x86_64", "", False),
    ],
)
def test_a_system_without_wheels_gets_one_line(system, version, works, tmp_path):
    for name, answer in {"uname": system, "sw_vers": version, "getconf": version}.items():
        (tmp_path / name).write_text(f'#!/bin/sh\n[ -n "{answer}" ] && echo "{answer}"\n')
        (tmp_path / name).chmod(0o755)
    done = run(PATH=f"{tmp_path}{os.pathsep}{ENV['PATH']}")
    (line,) = done.stderr.splitlines()
    assert ("give a command" if works else "libraries exist only for") in line


def test_an_unwritable_home_gets_one_line(tmp_path):
    (tmp_path / "file").touch()
    done = run("true", HOME=str(tmp_path / "file"), XDG_CACHE_HOME="", UV_CACHE_DIR="")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and f"cannot write to {tmp_path}/file/" in line
