// Joins the session to the panels that draw it, and to the address bar.

import { analysisPanel } from "./analysis.js";
import { Refusal, ask, watchCompiling } from "./api.js";
import { boardPanel } from "./board.js";
import { controlsPanel } from "./controls.js";
import { listenToKeys } from "./keys.js";
import { readLink, writeLink } from "./link.js";
import { movesPanel } from "./moves.js";
import { reviewPanel } from "./review.js";
import { HUMAN, Session } from "./session.js";
import { showProblem, statusPanel } from "./status.js";

async function begin() {
  const setup = await ask("setup");
  const first = await linkedGame(setup);
  let compiling = false;
  const session = new Session(draw);
  const panels = [boardPanel, statusPanel, controlsPanel, analysisPanel, reviewPanel, movesPanel];
  const painters = panels.map((panel) => panel(session, setup.boards));

  function draw() {
    for (const paint of painters) paint(compiling);
    if (session.current) writeLink(session);
  }

  session.open(first);
  window.onhashchange = () => linkedGame(setup).then((game) => session.open(game), fail);
  listenToKeys(session);
  watchCompiling(
    () => session.isBusy(),
    (now) => {
      if (now === compiling) return;
      compiling = now;
      draw();
    },
  );
}

/** What the address asks for, or else what the server was started with. */
async function linkedGame({ start, boards }) {
  const link = readLink() ?? start;
  const find = (game) => boards.find(({ name }) => name === game);
  const game = link.game ?? start.game;
  try {
    // Only the server knows a board's other names, such as gomoku.
    const board = find(game) ?? find((await ask("position", { game })).game);
    const usual = [HUMAN, board.housePlayer];
    return { ...link, board, seats: link.seats.map((key, side) => key || usual[side]) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const notice = `The link is for ${game}: ${error.message}.`;
    return { ...start, board: find(start.game), notice };
  }
}

function fail(error) {
  showProblem(error.message, "Try again", () => location.reload());
}

begin().catch(fail);
