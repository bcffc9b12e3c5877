// How the page speaks of moves, players and outcomes.

import { HUMAN } from "./session.js";

export const outcome = (value) => ["loss", "draw", "win"][value + 1];
export const percent = (share) => `${Math.round(share * 100)}%`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const place = (board, move) => (board.gravity ? `column ${move}` : move);
export const unusable = (answer) =>
  answer?.problem ? `The network is left out: ${answer.problem}.` : "";

/** Whether the side is the only person at the board, and so "you". */
export const isYou = (seats, side) => seats[side] === HUMAN && seats[1 - side] !== HUMAN;

/** A player that has no label. Older links hold only a number for one from the command line. */
export const keyName = (key) =>
  key.startsWith("given:") ? "an unnamed player" : key.replace(/^trained:/, "the model ");

export function playerName(board, seats, side) {
  const [key, colour] = [seats[side], board.sides[side]];
  const label = board.players.find((player) => player.key === key)?.label ?? keyName(key);
  return key === HUMAN ? colour : `${label} (${colour})`;
}
