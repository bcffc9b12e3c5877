// Joins the session to the panels that draw it, and to the address bar.

import { analysisPanel } from "./analysis.js";
import { ask, watchCompiling } from "./api.js";
import { boardPanel } from "./board.js";
import { controlsPanel, offered } from "./controls.js";
import { byId } from "./dom.js";
import { readLink, writeLink } from "./link.js";
import { movesPanel } from "./moves.js";
import { reviewPanel } from "./review.js";
import { HUMAN, Session } from "./session.js";
import { showProblem, statusPanel } from "./status.js";

function begin({ start, boards }) {
  let compiling = false;
  const session = new Session(draw);
  const panels = [boardPanel, statusPanel, controlsPanel, analysisPanel, reviewPanel, movesPanel];
  const painters = panels.map((panel) => panel(session, boards));

  function draw() {
    for (const paint of painters) paint(compiling);
    if (!session.current) return;
    const { board, position, seats, isHeld, isComputersTurn } = session;
    writeLink({ game: board.name, moves: position.text, seats, paused: isHeld && isComputersTurn });
  }

  function open({ game, moves, seats, paused }, notice = null) {
    const board = boards.find(({ name }) => name === (game ?? start.game));
    if (!board) return open(start, `The link is for ${game}. Start the server with that --game.`);
    const missing = seats.find((key) => key && !offered(board, key));
    if (missing) notice = `The link's player ${missing} is not offered here.`;
    const usual = [HUMAN, board.housePlayer];
    seats = seats.map((key, side) =>
      key ? (offered(board, key) ?? board.housePlayer) : usual[side],
    );
    session.open({ board, seats, moves, paused, notice });
  }

  window.onhashchange = () => open(readLink() ?? start);
  open(readLink() ?? start);
  watchCompiling(
    () => session.isBusy(),
    (now) => {
      if (now === compiling) return;
      compiling = now;
      draw();
    },
  );
}

byId("retry").onclick = () => location.reload();
ask("setup").then(begin, (error) => showProblem(error.message));
