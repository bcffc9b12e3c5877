import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import inarow
from inarow.support.code import source_files

CALLEE = """
from inarow.support.jit import inline

@inline
def answer():
    return {}
"""
CALLER = """
from inarow.callee import answer
from inarow.support.jit import kernel

@kernel
def ask():
    return answer()
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the package to edit, with only what caching needs."""
    folder = tmp_path / "inarow"
    folder.mkdir()
    shutil.copy(inarow.__file__, folder)
    shutil.copytree(Path(inarow.__file__).with_name("support"), folder / "support")
    return folder


def output_of(script, package):
    """Runs in a new process, since sources are read once in each."""
    environment = os.environ | {"XDG_CACHE_HOME": str(package.parent / "cache")}
    command = [sys.executable, "-B", "-c", script]
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).strip()


def test_finds_our_imports_at_any_depth_and_no_others():
    modules = source_files("inarow.players.classic")
    assert {"inarow", "inarow.search.minimax", "inarow.game.bits", "inarow.support.jit"} <= set(
        modules
    )
    assert all(module.startswith("inarow") for module in modules)
    assert "inarow.training.loop" not in modules


@pytest.mark.parametrize(
    "statement",
    [
        "import inarow.used",
        "from inarow import used",
        "from inarow.used import VALUE",
        "def late():\n    from inarow.used import VALUE",
    ],
)
def test_a_fingerprint_follows_imported_code_only(statement, package):
    script = "from inarow.support.code import fingerprint; print(fingerprint('inarow.user'))"
    (package / "user.py").write_text(f"{statement}\nraise SystemExit('must not be imported')")
    (package / "used.py").write_text("VALUE = 1")
    before = output_of(script, package)
    (package / "unused.py").write_text("VALUE = 2")
    assert output_of(script, package) == before
    (package / "used.py").write_text("VALUE = 2")
    assert output_of(script, package) != before


def test_a_cached_kernel_sees_an_edit_to_its_callee_in_another_file(package):
    (package / "caller.py").write_text(CALLER)
    for answer in ("1", "2"):
        (package / "callee.py").write_text(CALLEE.format(answer))
        assert output_of("from inarow.caller import ask; print(ask())", package) == answer


def test_a_cached_kernel_outlives_a_type_that_another_version_passed_it(package):
    (package / "callee.py").write_text(CALLEE.replace("answer()", "answer(given)").format(1))
    (package / "gone.py").write_text(
        "import collections, inarow.support.jit\nPair = collections.namedtuple('Pair', 'a b')"
    )
    script = "from inarow.callee import answer; {}"
    with_the_type = script.format("from inarow.gone import Pair; print(answer(Pair(1, 2)))")
    assert output_of(with_the_type, package) == "1"
    (package / "gone.py").unlink()
    assert output_of(script.format("print(answer(0))"), package) == "1"
