"""The page's routes. The server remembers no game: each request brings the moves so far."""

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

from inarow.game.board import Board, move_name
from inarow.game.notation import format_moves
from inarow.game.rules import GAMES, name_of, rules_of
from inarow.players.casual import Seat, ask
from inarow.support.errors import InputError
from inarow.support.jit import is_compiling
from inarow.web import guards, insight
from inarow.web.roster import Roster, project_models
from inarow.web.views import Json, board_view, position_view

STATIC = Path(__file__).with_name("static")


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    game: str
    moves: str = ""
    player: str = ""  # a key of the roster's


Answer = Callable[[Board, Roster, str], Json]


def make_app(start: Board, seats: list[Seat], rng: np.random.Generator) -> Starlette:
    """`start` and `seats` are what the page opens with, unless its link says otherwise."""
    game, models = name_of(start.rules), project_models()
    games = dict.fromkeys([*GAMES, game, *(card.game for card in models.values())])
    rosters = {name: Roster(rules_of(name), models) for name in games}
    moves = format_moves(start.rules, start.actions)
    setup = {
        "start": {"game": game, "moves": moves, "seats": rosters[game].admit(seats)},
        "boards": [board_view(roster) for roster in rosters.values()],
    }

    def choice(transcript: Board, roster: Roster, key: str) -> Json:
        if transcript.is_over:
            raise InputError("the game is over, so there is no move to choose")
        choices = ask(roster.player(key), transcript.position, rng)
        return {"move": move_name(transcript.rules, int(choices.moves[0]))}

    def analysis(transcript: Board, roster: Roster, key: str) -> Json:
        return insight.analysis(transcript, roster.model(key) if key else None, rng)

    def review(transcript: Board, roster: Roster, key: str) -> Json:
        return insight.review(transcript, roster.model(key) if key else None, rng)

    # Drawing has a queue of its own, so that an undo never waits for a search.
    drawing, thinking = guards.Queue(), guards.Queue()
    routes = [
        Route("/api/setup", lambda _: JSONResponse(setup)),
        Route("/api/status", lambda _: JSONResponse({"compiling": is_compiling()})),
        _route("/api/position", lambda transcript, *_: position_view(transcript), rosters, drawing),
        _route("/api/choice", choice, rosters, thinking),
        _route("/api/analysis", analysis, rosters, thinking),
        _route("/api/review", review, rosters, thinking),
        Mount("/", StaticFiles(directory=STATIC, html=True)),
    ]
    return Starlette(
        routes=routes,
        middleware=guards.middleware(),
        exception_handlers={InputError: _refuse, HTTPException: _refuse},
        max_body_size=guards.MOST_BYTES,
    )


def _route(path: str, answer: Answer, rosters: dict[str, Roster], queue: guards.Queue) -> Route:
    def work(question: Question) -> Json:
        if question.game not in rosters:
            raise InputError(f"{question.game!r} is not offered: choose from {', '.join(rosters)}")
        roster = rosters[question.game]
        transcript = Board(question.moves, roster.rules)
        return answer(transcript, roster, question.player)

    async def endpoint(request: Request) -> JSONResponse:
        guards.require_json(request)
        question = _parse(await request.body())
        return JSONResponse(await queue.run(request, lambda: work(question)))

    return Route(path, endpoint, methods=["POST"])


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
