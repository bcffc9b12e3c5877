// How the page speaks of moves, players and outcomes.

import { HUMAN } from "./session.js";

export const outcome = (value) => ["loss", "draw", "win"][value + 1];
export const percent = (share) => `${Math.round(share * 100)}%`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const place = (board, move) => (board.gravity ? `column ${move}` : move);

/** Whether the side is the only person at the board, and so "you". */
export const isYou = (seats, side) => seats[side] === HUMAN && seats[1 - side] !== HUMAN;

export function playerName({ board, seats }, side) {
  const player = board.players.find(({ key }) => key === seats[side]);
  return player ? `${player.label} (${board.sides[side]})` : board.sides[side];
}
