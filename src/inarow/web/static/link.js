// The address bar always holds a link to what is on the board.

export function readLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (!link.has("game") && !link.has("moves")) return null;
  return {
    game: link.get("game"),
    moves: link.get("moves") ?? "",
    seats: [link.get("first"), link.get("second")],
    paused: link.has("paused"),
  };
}

export function writeLink({ game, moves, seats: [first, second], paused }) {
  const link = new URLSearchParams({ game, moves, first, second, ...(paused && { paused: 1 }) });
  if (location.hash !== `#${link}`) history.replaceState(null, "", `#${link}`);
}

/** Lets the browser's Back button return to the game that is about to be left. */
export function keepLink() {
  history.pushState(null, "", location.href);
}
