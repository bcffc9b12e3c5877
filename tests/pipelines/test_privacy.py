"""What leaves the machine, and what is written down."""

import re
import shutil

import pytest

pytestmark = pytest.mark.slow

HINTS = re.compile("CI|DO_NOT_TRACK|PYTEST.*|ORT_.*|MLFLOW_.*|PREFECT_SERVER_.*")
COMMANDS = (
    "dvc repro",
    "inarow sweep --trials 2",
    "inarow promote models/self_play --new-line",
    "inarow export models/self_play",
)


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_whole_run_stays_on_loopback_and_copies_no_password(small_project, tmp_path):
    project, log = small_project(), tmp_path / "calls"
    project.replace(promotion={"least_scores": {"random": 0.5}, "most_mistakes": 1.0})
    project.run("git", "remote", "add", "origin", "https://ada:hunter2@git.invalid/project.git")
    # Libraries keep quiet where they see these, and inarow must manage without them.
    for name in list(filter(HINTS.fullmatch, project.env)):
        del project.env[name]

    watch = "strace", "-f", "--seccomp-bpf", "-e", "connect,bind,sendto,sendmsg,sendmmsg", "-o", log
    project.run(*watch, "bash", "-ec", ";".join(COMMANDS))
    addresses = re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"(.*?)"', log.read_text())
    assert set(addresses) - {"::1"} == {"127.0.0.1"}
    assert "htons(53)" not in log.read_text()  # no name was looked up
    found = project.run("grep", "-rl", "hunter2", ".", project.home).stdout
    assert found.split() == ["./.git/config"]
