import pickle
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from inarow.data.inputs import programs_of_players
from inarow.game.notation import parse_moves, position_after
from inarow.game.positions import to_boards
from inarow.game.rules import rules_of
from inarow.players import engine
from inarow.players.factory import make_player
from inarow.settings.schema import Settings
from inarow.support import dialogue
from inarow.support.errors import InputError
from inarow.web.menu import Menu

RULES = rules_of("8x6k5_free")
POSITIONS = np.array([position_after(RULES, moves) for moves in ([1], [2, 3], [4])])
SEEDS = np.arange(3)
SCRIPT = """
import os, subprocess, sys, time
child = subprocess.Popen(["sleep", "600"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
log = open(sys.argv[0] + ".log", "a", buffering=1)
print(os.getpid(), child.pid, file=open(sys.argv[0] + ".pids", "a"), flush=True)
restart, drops = "OK", 0
for line in sys.stdin:
    log.write(line)
    word = line.split()[0]
    if drops:
        drops -= 1
    elif word == "END":
        break
    elif word in ("RECTSTART", "RESTART", "ABOUT"):
        print({"RESTART": restart, "ABOUT": "a test"}.get(word, "OK"))
    elif word in ("BEGIN", "TURN", "DONE"):
        exec(sys.argv[1])
"""


@pytest.fixture
def scripted(tmp_path, monkeypatch):
    """Names an engine that has a child, and runs the given code when it is to move."""
    monkeypatch.setattr(dialogue, "SECONDS_TO_END", 0.05)
    (script := tmp_path / "an engine.py").write_text(SCRIPT)
    return lambda code: "engine:command=" + shlex.join([sys.executable, "-ISu", str(script), code])


def assert_all_end(folder):
    for pid in (folder / "an engine.py.pids").read_text().split():
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(int(pid))
            for _ in range(3000):
                if process.status() == psutil.STATUS_ZOMBIE:
                    break
                psutil.wait_procs([process], 0.01)
            assert process.status() == psutil.STATUS_ZOMBIE


def test_our_own_engine_plays_as_its_player_does(random_positions):
    command = shlex.join([str(Path(sys.executable).with_name("inarow")), "engine"])
    player = make_player(RULES, f"engine:command={command} --player fixed")
    positions = random_positions(30, range(30), rules=RULES)
    moves = make_player(RULES, "fixed").choose(positions, np.arange(30)).moves
    np.testing.assert_array_equal(player.choose(positions, np.arange(30)).moves, moves)


def test_what_an_engine_is_told(scripted, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogue, "SECONDS_TO_END", 60)
    code = 'print(2 * (word == "TURN"), 0, sep=",")'
    running = make_player(RULES, scripted(code) + ",nodes=9,ms=70").start()
    assert [running.move([9, 47, 1]), running.move([9, 47, 1, 0, 8]), running.move([])] == [0, 2, 0]
    running.dialogue.close()
    told = (tmp_path / "an engine.py.log").read_text().splitlines()
    assert {"INFO max_node 9", "INFO timeout_turn 70", "INFO rule 0"} < set(told)
    commands = "|".join(line for line in told if not line.startswith(("INFO", "ABOUT")))
    assert commands == "RECTSTART 8,6|BOARD|1,1,2|7,5,1|1,0,2|DONE|TURN 0,1|RESTART|BEGIN|END"


@pytest.mark.parametrize(
    "code",
    [
        r"print('MESSAGE 1,1\r\nDEBUG 2,2\r\n\n7, 5', end='\r')",
        "print('7,5'); drops = 1",
        "print('7,5'); restart = 'UNKNOWN'",
    ],
)
def test_odd_engines_play_from_several_threads_and_after_pickling(code, scripted, tmp_path):
    player = make_player(RULES, scripted(code))
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(player.choose, [POSITIONS] * 2, [SEEDS] * 2))
    answers.append(pickle.loads(pickle.dumps(player)).choose(POSITIONS, SEEDS))
    assert [answer.moves.tolist() for answer in answers] == [[47] * 3] * 3
    del player
    assert_all_end(tmp_path)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("time.sleep(600)", "gave no answer in 0.05"),
        ("sys.exit('no weights')", "ended with status 1; its last line: 'no weights'"),
        ("while True: print('MESSAGE ' * 999)", "printed over"),
        ("while True: sys.stderr.write('x' * 9999)", "printed over"),
        ("print('1,0')", "played 1,0, which is taken"),
        ("print('8,0')", "played 8,0, which is off the board"),
        ("print('0,-1')", "played 0,-1, which is off the board"),
        ("print('7,5'); print('6,5')", "moved out of turn"),
        ("print('ERROR too hard')", "refused a command with 'ERROR too hard'"),
    ],
)
def test_a_bad_engine_gives_an_error_and_leaves_no_process(
    code, message, scripted, tmp_path, monkeypatch
):
    monkeypatch.setattr(engine, "SECONDS_OF_GRACE", 0.05 if "sleep" in code else 60)
    with pytest.raises(InputError, match=message):
        make_player(RULES, scripted(code) + ",ms=1").choose(POSITIONS, SEEDS)
    assert_all_end(tmp_path)


def test_a_hung_engine_ends_when_we_are_killed(scripted, tmp_path):
    words = shlex.split(scripted("print('busy'); time.sleep(600)").partition("=")[2])
    code = (
        "import os, sys, time; from inarow.support.dialogue import Dialogue;"
        "it = Dialogue(sys.argv[1:], 'END'); it.send('BEGIN');"
        "print(it.receive(time.monotonic() + 60), flush=True); os.kill(os.getpid(), 9)"
    )
    ended = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (-9, "busy\n")
    assert_all_end(tmp_path)


def test_a_command_meets_no_shell(scripted, tmp_path):
    player = make_player(RULES, scripted("print(len(sys.argv), 5, sep=chr(44))") + " ; $(a) *")
    assert player.choose(POSITIONS[:1], SEEDS[:1]).moves.tolist() == [5 * 8 + 5]


@pytest.mark.parametrize(
    ("game", "command", "message"),
    [
        ("connect4", "sleep", "five in a row with no gravity"),
        ("gomoku", "./nowhere", "'./nowhere' is not a program"),
        ("gomoku", "a 'b", "cannot read the command"),
    ],
)
def test_what_cannot_play_is_refused_at_once(game, command, message):
    with pytest.raises(InputError, match=message):
        make_player(rules_of(game), f"engine:command={command}")


def test_the_page_cannot_name_an_engine(scripted):
    menu = Menu(RULES, {})
    for name in ("engine", scripted("")):
        with pytest.raises(InputError, match="not among the players offered"):
            menu.player(name)


def test_the_stones_of_a_threat_are_sent_last():
    moves = parse_moves(RULES, "a6 h1 b6 h2 c6 f1 d6 d1 g3")
    board = to_boards(RULES, position_after(RULES, moves)[None]).ravel()
    order = engine.likely_order(RULES, board)
    assert order[0] == moves[-1]
    assert (set(order[::2]), set(order[1::2])) == (set(moves[::2]), set(moves[1::2]))


def test_a_script_among_the_arguments_is_hashed(scripted, tmp_path):
    before = programs_of_players(["random", scripted("")])
    (tmp_path / "an engine.py").write_text("")
    changed = before.items() - programs_of_players([scripted("")]).items()
    assert len(before) == 2 and [Path(name).name for name, _ in changed] == ["an engine.py"]


def test_a_changed_engine_plans_the_stages_that_play_it_anew(tmp_path, monkeypatch):
    from inarow_pipelines.plan import plan_stages

    monkeypatch.chdir(tmp_path)
    name, program = "engine:command=./mine", tmp_path / "mine"
    program.touch(0o755)
    methods = {"taught": {"teacher": name}, "alone": {}}
    settings = Settings(game="8x6k5_free", methods=methods, evaluation={"opponents": [name]})
    before = plan_stages(settings)
    program.write_text("another")
    changed = {stage for stage, plan in plan_stages(settings).items() if plan != before[stage]}
    assert changed == {"train@taught", "evaluate"}
