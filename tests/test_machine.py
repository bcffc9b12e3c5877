"""Other people's machines: containers, little memory, macOS, and a home that cannot be written."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import inarow
from inarow.game.rules import rules_of
from inarow.settings.boards import check_board_limits
from inarow.settings.memory import check_memory, total_bytes, training_bytes
from inarow.settings.params import merged, read_yaml, settings_of
from inarow.support import machine
from inarow.support.errors import InputError
from inarow.support.jobs import worker_count
from inarow.support.processes import has_ended, label_of
from inarow.sweep.sweep import Sweep
from inarow_pipelines.commands.ui import _free_port
from inarow_pipelines.runtime.server import command_label

PARAMS = read_yaml(Path(__file__).parents[1] / "params.yaml")
GB = 10**9
V1 = "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n0::/"


@pytest.fixture
def laptop(monkeypatch, tmp_path):
    """Has 16 threads and 16 GB, and gives a function that puts us in a container."""
    monkeypatch.delenv("INAROW_WORKERS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=16 * GB))
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")

    def contain(files, own="0::/"):
        for name, text in (files | {"own": own}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return contain


@pytest.mark.parametrize(
    ("own", "files", "cores", "memory"),
    [
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 16, 16),
        ("0::/", {"cpu.max": "150000 100000", "memory.max": 4 * GB}, 2, 4),
        ("0::/", {"cpu.max": "1000 100000", "memory.max": 64 * GB}, 1, 16),
        ("0::/a/b", {"a/cpu.max": "3000 1000", "a/b/cpu.max": "max 1", "a/b/memory.max": GB}, 3, 1),
        (V1, {"cpu/cpu.cfs_quota_us": 200_000, "cpu/cpu.cfs_period_us": 50_000}, 4, 16),
        (V1, {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 50_000}, 16, 16),
        (V1, {"memory/docker/a/memory.limit_in_bytes": 2 * GB}, 16, 2),
        (V1, {"memory/memory.limit_in_bytes": 2**63 - 4096}, 16, 16),
    ],
)
def test_a_containers_limits(laptop, own, files, cores, memory):
    laptop(files, own)
    assert (machine.usable_cores(), machine.usable_memory()) == (cores, memory * GB)


def test_workers_fit_the_memory_unless_the_user_says(laptop, monkeypatch):
    laptop({"memory.max": 4 * GB})
    assert [worker_count(), worker_count(GB, GB), worker_count(9 * GB)] == [8, 3, 1]
    monkeypatch.setenv("INAROW_WORKERS", "12")
    assert worker_count(GB, GB) == 12


def test_a_sweeps_workers_follow_its_largest_trial(laptop, tmp_path):
    def sweep(**space):
        settings = settings_of(merged(PARAMS, {"sweep": {"space": space}}))
        return Sweep(settings, "self_play", tmp_path, None)

    usual, wide = sweep(), sweep(layers=[[32], [4096, 4096]])
    assert 0.5 * GB < usual.worker_bytes(False) < usual.worker_bytes(True) < 1.3 * GB
    assert wide.worker_bytes(False) > usual.worker_bytes(False) + 4 * 4096**2 * 3
    with pytest.raises(InputError, match="lower `layers`"):
        sweep(layers=[[32], [4096] * 32])


@pytest.mark.parametrize("change", [{"layers": [4096] * 32}, {"memory": 10**9}, {"games": 10**6}])
def test_settings_that_cannot_fit_are_refused_by_name(laptop, change):
    laptop({"memory.max": 3 * GB})
    refusal = f"allows 3.0: lower `{next(iter(change))}`"
    with pytest.raises(InputError, match=f"methods.self_play: .*{refusal}"):
        check_board_limits(settings_of(merged(PARAMS, {"methods": {"self_play": change}})))
    with pytest.raises(InputError, match=refusal):
        inarow.train(**change)


@pytest.mark.parametrize("kind", ["", "_free"])
def test_the_default_leaves_one_of_four_gigabytes_for_the_tools_on_every_board(laptop, kind):
    laptop({"memory.max": 3 * GB})
    plain = {key: value for key, value in PARAMS.items() if key != "presets"}
    for columns in range(3, 20):
        for rows in range(3, 20):  # the shortest line gives the most inputs
            settings = settings_of(plain | {"game": f"{columns}x{rows}k3{kind}"})
            for training in settings.methods.values():
                sizes = rules_of(settings.game), training, settings.minimax_games
                check_memory(*sizes)
                assert total_bytes(training_bytes(*sizes)) < 3 * GB


def test_macos_has_no_affinity_and_no_cgroups(laptop, monkeypatch):
    monkeypatch.delattr(os, "sched_getaffinity")
    monkeypatch.setattr(os, "cpu_count", lambda: 10)
    assert worker_count() == 10


def denied(process):
    raise psutil.AccessDenied(process.pid)


@pytest.mark.parametrize("hidden", ["cmdline", "parent"])
def test_macos_hides_the_processes_above_us(hidden, monkeypatch):
    monkeypatch.setenv("DVC_STAGE", "train")
    monkeypatch.setattr(psutil.Process, hidden, denied)
    assert command_label() == label_of()


def test_dvc_is_found_below_a_hidden_process(monkeypatch):
    monkeypatch.setenv("DVC_STAGE", "train")
    dvc = ["/env/bin/python", "/env/bin/dvc", "repro"]
    monkeypatch.setattr(
        psutil.Process, "cmdline", lambda one: dvc if one.pid == os.getppid() else denied(one)
    )
    assert command_label() == label_of(psutil.Process(os.getppid()))


def test_a_hidden_process_is_not_taken_for_dead(monkeypatch):
    monkeypatch.setattr(psutil.Process, "status", denied)
    assert not has_ended(label_of())


@pytest.mark.parametrize("binds_anyway", [False, True], ids=["linux", "macos"])
def test_airplay_holds_the_usual_port(binds_anyway, monkeypatch):
    create = socket.create_server
    with create(("127.0.0.1", 0)) as airplay:
        taken = airplay.getsockname()[1]
        if binds_anyway:
            monkeypatch.setattr(
                socket, "create_server", lambda at: airplay.dup() if at[1] else create(at)
            )
        assert _free_port(None, taken) not in (0, taken)
        with pytest.raises(InputError, match=f"cannot use port {taken}"):
            _free_port(taken, 0)


def python(script, **variables):
    command, env = [sys.executable, "-c", script], os.environ | variables
    return subprocess.run(command, env=env, capture_output=True, text=True)


@pytest.mark.slow
def test_a_processor_whose_features_are_unknown_fits_in_float32():
    script = """
import numba, llvmlite.binding
def unknown(): raise RuntimeError("failed to get host cpu features.")
llvmlite.binding.get_host_cpu_features = unknown
from inarow.network.architecture import FAST_FLOAT
print(FAST_FLOAT)
"""
    assert python(script).stdout == "float32\n"


def test_an_unwritable_home_gets_one_line_and_still_works(tmp_path):
    (tmp_path / "file").touch()
    script = "import inarow.game.bitboards, inarow.game.bits as bits; print(bits.lowest(12))"
    done = python(script, HOME=str(tmp_path / "file/home"), XDG_CACHE_HOME="")
    assert done.stdout == "4\n"
    (line,) = (line for line in done.stderr.splitlines() if "Compiling" not in line)
    assert line.startswith(f"Cannot write to {tmp_path}/file/home/")
