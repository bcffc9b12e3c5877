import asyncio
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import numpy as np
import pytest

import inarow
from inarow.cli.main import main
from inarow.support.project import bundled
from inarow.web import server


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=300) as client:
        yield client


@pytest.fixture
def ask(client):
    def post(path, moves="", status=200, **more):
        response = client.post(f"api/{path}", json={"game": "connect4", "moves": moves} | more)
        assert response.status_code == status, response.text
        return response.json()

    return post


@pytest.fixture(scope="module")
def setup(client):
    return client.get("api/setup").json()


def test_a_position_has_its_stones_and_where_the_next_would_land(ask):
    position = ask("position", "4, 4 5")
    assert (position["moves"], position["turn"], position["over"]) == (["4", "4", "5"], 1, False)
    stones = {cell: side for cell, side in enumerate(position["owners"]) if side >= 0}
    assert stones == {38: 0, 31: 1, 39: 0}
    assert position["lastCell"] == 39
    assert list(position["landings"].values()) == [35, 36, 37, 24, 32, 40, 41]


def test_endings(ask, drawn_game, game_won_on_the_last_cell):
    five = ask("position", "112244553")
    assert (five["winner"], five["winningCells"], five["landings"]) == (0, [35, 36, 37, 38, 39], {})
    assert [ask("position", drawn_game)[key] for key in ("over", "winner")] == [True, None]
    assert ask("position", game_won_on_the_last_cell)["winner"] == 1


def test_every_offered_player_moves(ask, setup, model_names):
    offered = {player["label"]: player["key"] for player in setup["boards"][0]["players"]}
    assert {"Champion", "Heuristic", "Perfect", *model_names} <= set(offered)
    assert "damaged" not in offered
    assert setup["start"]["seats"] == ["human", "minimax:depth=3"]
    assert (
        "truncated or altered" in ask("choice", "", 400, player=offered.pop("truncated"))["error"]
    )
    for key in offered.values():
        move = ask("choice", "121212", player=key)["move"]
        assert move == "1" or key in ("random", "fixed"), key


@pytest.mark.parametrize("path", ["choice", "analysis", "review"])
def test_a_request_cannot_name_a_model_or_raise_the_work(ask, path):
    folder = str(bundled("champion/connect4"))
    for name in (folder, f"net:model={folder}", "net:sims=1000000", "trained:../models", "human"):
        moves = "1212121" if path == "review" else ""
        assert "is not among" in ask(path, moves, 400, player=name)["error"]


def test_analysis_agrees_with_the_api(ask):
    analysis = ask("analysis", "4453", player="net")
    priors, verdicts, search = (
        inarow.analyze("4453", player)[0] for player in ("net:sims=0", "perfect:exact=false", "net")
    )
    assert [row["prior"] for row in analysis["moves"]] == pytest.approx(priors.scores, abs=1e-3)
    assert [row["verdict"] for row in analysis["moves"]] == verdicts.scores
    assert all(-1 <= row["value"] <= 1 for row in analysis["moves"])
    assert analysis["best"] == str(search.best)


def test_analysis_gives_no_value_to_a_move_that_the_search_skipped(ask):
    values = [row["value"] for row in ask("analysis", "445533", player="net")["moves"]]
    assert values == [None, 1, None, None, None, 1, None]
    forced = ask("analysis", "12121", player="net")["moves"]
    assert [row["move"] for row in forced if row["value"] is not None] == ["1"]
    assert ask("analysis", "1212121", player="net")["moves"] == []


@pytest.mark.parametrize("game", ["12233434744", "12622542312156477334326751436"])
def test_a_review_finds_the_moves_that_change_the_outcome_and_the_best_ones(ask, game):
    solved = inarow.analyze([game[:ply] for ply in range(len(game))], "perfect")
    scores = np.array([at.scores for at in solved], float)
    best = np.nanmax(scores, axis=1)
    played = [scores[ply, int(move) - 1] for ply, move in enumerate(game)]
    wrong = np.flatnonzero(np.sign(played) < np.sign(best)).tolist()
    review = ask("review", game)
    assert [mistake["ply"] for mistake in review["mistakes"]] == wrong
    assert [scores[m["ply"], int(m["better"]) - 1] for m in review["mistakes"]] == [*best[wrong]]
    assert review == ask("review", game)
    assert review["lostAt"] == max(ply for ply in wrong if ply % 2)
    assert (review["exact"], review["values"][0], review["values"][-1]) == (True, 1, 1)


def test_nobody_lost_a_drawn_game(ask, drawn_game):
    assert ask("review", drawn_game)["lostAt"] is None


@pytest.mark.parametrize(
    ("path", "question", "message"),
    [
        ("position", {"moves": "48"}, "move 2 is '8'"),
        ("position", {"moves": "1111111"}, "column 1, which is full"),
        ("position", {"moves": "12121213"}, "move 7 won the game"),
        ("position", {"moves": 44}, "moves: Input should be a valid string"),
        ("position", {"game": "go"}, "unknown game 'go'"),
        ("position", {"game": "9x7"}, "start the server with --game 9x7k4"),
        ("choice", {"player": "net", "sims": 5}, "sims: Extra inputs"),
        ("choice", {"player": "net", "moves": "1212121"}, "the game is over"),
        ("review", {"moves": "44"}, "only a finished game"),
    ],
)
def test_bad_input_gets_a_400_that_says_why(ask, path, question, message):
    assert message in ask(path, status=400, **question)["error"]


def test_bodies_must_be_small_and_json(client):
    def post(content, kind="application/json"):
        return client.post("api/position", content=content, headers={"Content-Type": kind})

    assert "Invalid JSON" in post(b"\xff{").json()["error"]
    assert "application/json" in post('{"game": "connect4"}', "text/plain").json()["error"]
    assert post(b" " * (server.MOST_BYTES + 1)).status_code == 413
    assert post(iter([b" " * server.MOST_BYTES] * 2)).status_code == 413


def test_it_serves_only_this_machine_and_only_its_own_files(client, address):
    assert address.startswith("http://127.0.0.1:")
    assert client.get("", headers={"Host": "example.com"}).status_code == 400
    assert client.get("%2e%2e/app.py").status_code == 404
    assert "default-src 'none'" in client.get("").headers["Content-Security-Policy"]


def test_the_queue_limits_work_and_skips_what_nobody_waits_for():
    go, started = threading.Event(), []

    def request(gone):
        return SimpleNamespace(is_disconnected=lambda: asyncio.sleep(0, gone))

    def work():
        started.append(go.is_set())
        return go.wait()

    async def flood():
        queue = server.Queue()
        gone = [False] * (server.MOST_ADMITTED - 1) + [True, False]
        tasks = [asyncio.create_task(queue.run(request(flag), work)) for flag in gone]
        while len(started) < server.MOST_RUNNING:
            await asyncio.sleep(0.01)
        go.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    *served, skipped, refused = asyncio.run(flood())
    assert served == [True] * (server.MOST_ADMITTED - 1)
    assert (skipped.status_code, refused.status_code) == (408, 503)
    assert started.count(False) == server.MOST_RUNNING


def test_a_taken_port_is_bad_input(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="2"):
        main(["play", "--web", "--port", str(taken.getsockname()[1])])
    assert "Choose another with --port" in capsys.readouterr().err


def test_a_long_search_holds_up_neither_the_board_nor_ctrl_c(run_server, tmp_path):
    with (
        ThreadPoolExecutor() as pool,
        run_server(tmp_path, "--opponent", "perfect:book=false") as (process, address),
    ):

        def post(path, **more):
            question = {"game": "connect4"} | more
            return httpx.post(f"{address}api/{path}", json=question, trust_env=False, timeout=300)

        post("choice", player="perfect", moves="121212")  # so that nothing is left to compile
        search = pool.submit(post, "choice", player="perfect:book=false")
        assert all(post("position").is_success for _ in range(3))
        assert not search.done()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
