// The line above the board: whose turn it is, what is being waited for, and what went wrong.

import { byId, setText } from "./dom.js";
import { isYou, keyName, place, playerName } from "./words.js";

const COMPILING = "Compiling, this once. It takes some seconds…";

export function statusPanel(session) {
  return (compiling) => {
    const { position } = session;
    showProblem(...trouble(session));
    byId("status").classList.toggle("busy", session.isBusy("move") || session.isBusy("hint"));
    if (compiling && session.isBusy()) return setText(byId("status-text"), COMPILING);
    if (!session.current) return;
    const side = position.over ? position.winner : position.turn;
    Object.assign(byId("status-stone"), { className: `stone side-${side}`, hidden: side === null });
    setText(byId("last-move"), lastMove(session));
    setText(byId("status-text"), position.over ? result(session) : turn(session));
  };
}

export function showProblem(problem, remedy, onclick) {
  byId("problem").hidden = !problem;
  setText(byId("problem-text"), problem ?? "");
  setText(Object.assign(byId("retry"), { onclick }), remedy);
}

/** What is wrong, if anything, and the label and action of the button beside it. */
function trouble(session) {
  const { missing, notice, problem } = session;
  if (problem) return [problem, "Try again", () => session.retry()];
  if (notice || !missing.length) return [notice, "OK", () => session.retry()];
  const names = missing.map(keyName).join(" and ");
  return [
    `The link is for ${names}, who ${missing.length > 1 ? "are" : "is"} not offered here.`,
    "Use the default",
    () => session.replaceMissing(),
  ];
}

function lastMove({ board, position }) {
  const move = position.moves.at(-1);
  return move ? `${board.sides[1 - position.turn]} played ${place(board, move)}.` : "";
}

function result({ board, players, position: { winner } }) {
  if (winner === null) return "A draw";
  return isYou(players, winner) ? "You win!" : `${playerName(board, players, winner)} wins`;
}

function turn(session) {
  const { board, seats, hint, position } = session;
  const name = playerName(board, seats, position.turn);
  if (session.isBusy("move")) return `${name} is thinking…`;
  if (session.isBusy("hint")) return "Looking for a good move…";
  if (hint) return `Hint: play ${place(board, hint)}`;
  return isYou(seats, position.turn) ? "Your move" : `${name} to move`;
}
