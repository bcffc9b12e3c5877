"""The page's routes. The page knows no rules, and the server remembers no game."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from inarow.game.board import SIDES, Board, move_name
from inarow.game.notation import format_moves
from inarow.game.rules import GAMES, name_of, rules_of
from inarow.players.casual import Seat, ask, house_player
from inarow.search.solver import solves_games
from inarow.support.errors import InputError
from inarow.support.jit import is_compiling
from inarow.web.analysis import Json, analyze, review
from inarow.web.menu import Menu, project_models
from inarow.web.server import MOST_BYTES, Queue, middleware, require_json

STATIC = Path(__file__).with_name("static")
TITLES = {
    "connect4": "Connect Four",
    "tictactoe": "Tic-tac-toe",
    "five_in_a_row": "Five in a row (gomoku)",
}


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    game: str
    moves: str = ""
    player: str = ""  # a key of the menu's


Answer = Callable[[Board, Menu, str], Json]


def make_app(start: Board, seats: list[Seat], rng: np.random.Generator) -> Starlette:
    """`start` and `seats` are what the page opens with, unless its link says otherwise."""
    models = project_models()
    games = dict.fromkeys([*GAMES, start.game, *(card.game for card in models.values())])
    menus = {name: Menu(rules_of(name), models) for name in games}
    setup = {
        "start": {
            "game": start.game,
            "moves": format_moves(start.rules, start.actions),
            "seats": [menus[start.game].admit(seat) for seat in seats],
        },
        "boards": [board_view(menu) for menu in menus.values()],
    }

    def choice(board: Board, menu: Menu, key: str) -> Json:
        if board.is_over:
            raise InputError("the game is over, so there is no move to choose")
        choices = ask(menu.player(key), board.position, rng)
        return {"move": move_name(board.rules, int(choices.moves[0]))}

    def route(path: str, answer: Answer, queue: Queue) -> Route:
        def work(question: Question) -> Json:
            game = name_of(rules_of(question.game))
            if game not in menus:
                raise InputError(f"{game} is not offered: start the server with --game {game}")
            return answer(Board(question.moves, game), menus[game], question.player)

        async def endpoint(request: Request) -> JSONResponse:
            require_json(request)
            question = _parse(await request.body())
            return JSONResponse(await queue.run(request, lambda: work(question)))

        return Route(path, endpoint, methods=["POST"])

    # Drawing has a queue of its own, so that an undo never waits for a search.
    drawing, thinking = Queue(), Queue()
    routes = [
        Route("/api/setup", lambda _: JSONResponse(setup)),
        Route("/api/status", lambda _: JSONResponse({"compiling": is_compiling()})),
        route("/api/position", lambda board, *_: position_view(board), drawing),
        route("/api/choice", choice, thinking),
        route("/api/analysis", lambda board, menu, key: analyze(board, menu.loader(key)), thinking),
        route("/api/review", lambda board, menu, key: review(board, menu.loader(key)), thinking),
        Mount("/", StaticFiles(directory=STATIC, html=True)),
    ]
    return Starlette(
        routes=routes,
        middleware=middleware(),
        exception_handlers={InputError: _refuse, HTTPException: _refuse},
        max_body_size=MOST_BYTES,
    )


def board_view(menu: Menu) -> Json:
    rules = menu.rules
    return {
        "name": name_of(rules),
        "title": TITLES.get(name_of(rules), f"{rules.k} in a row"),
        "rows": rules.rows,
        "columns": rules.columns,
        "gravity": rules.gravity,
        "solved": solves_games(rules),
        "sides": SIDES,
        "moveNames": [move_name(rules, move) for move in range(rules.moves)],
        "housePlayer": house_player(rules),
        "players": [
            {"key": key, "label": entry.label, "group": entry.group}
            for key, entry in menu.entries.items()
        ],
        "networks": [{"key": key, "label": net.label} for key, net in menu.networks.items()],
    }


def position_view(board: Board) -> Json:
    return {
        "game": board.game,
        "moves": list(map(str, board.moves)),
        "turn": board.turn,
        "over": board.is_over,
        "winner": board.winner,
        "owners": board.owners(),
        "lastCell": next(reversed(board.played_cells()), None),
        "winningCells": board.winning_cells(),
        "landings": {move_name(board.rules, m): cell for m, cell in board.landing_cells().items()},
    }


def _parse(body: bytes) -> Question:
    try:
        return Question.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(": ".join([*map(str, problem["loc"]), problem["msg"]])) from error


def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    return JSONResponse({"error": str(error)}, 400)
