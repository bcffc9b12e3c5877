// The line above the board: whose turn it is, what is being waited for, and what went wrong.

import { byId, setText } from "./dom.js";
import { isYou, place, playerName } from "./words.js";

const COMPILING = "Compiling, this once. It takes some seconds…";

export function statusPanel(session) {
  byId("retry").onclick = () => session.retry();

  return (compiling) => {
    const { position, problem, notice } = session;
    showProblem(problem ?? notice);
    setText(byId("retry"), problem ? "Try again" : "OK");
    byId("status").classList.toggle("busy", session.isBusy("move") || session.isBusy("hint"));
    if (compiling && session.isBusy()) return setText(byId("status-text"), COMPILING);
    if (!session.current) return;
    const side = position.over ? position.winner : position.turn;
    Object.assign(byId("status-stone"), { className: `stone side-${side}`, hidden: side === null });
    setText(byId("last-move"), lastMove(session));
    setText(byId("status-text"), position.over ? result(session) : turn(session));
  };
}

export function showProblem(problem) {
  byId("problem").hidden = !problem;
  setText(byId("problem-text"), problem ?? "");
}

function lastMove({ board, position }) {
  const move = position.moves.at(-1);
  return move ? `${board.sides[1 - position.turn]} played ${place(board, move)}.` : "";
}

function result(session) {
  const { winner } = session.position;
  if (winner === null) return "A draw";
  return isYou(session.seats, winner) ? "You win!" : `${playerName(session, winner)} wins`;
}

function turn(session) {
  const { board, seats, hint, position } = session;
  if (session.isBusy("move")) return `${playerName(session, position.turn)} is thinking…`;
  if (session.isBusy("hint")) return "Looking for a good move…";
  if (hint) return `Hint: play ${place(board, hint)}`;
  return isYou(seats, position.turn)
    ? "Your move"
    : `${playerName(session, position.turn)} to move`;
}
